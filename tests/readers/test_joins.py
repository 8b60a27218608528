import math

import numpy as np
import pandas as pd
import pytest

from elute.errors import InputError
from elute.notes import listening
from elute.records.spectra import Spectrum
from elute.studies import features_of, load_study

CAFFEINE, CAFFEINE_H = "Cn1cnc2c1c(=O)n(C)c(=O)n2C", 195.0877


def spectrum(name, mz, rt_min=math.nan, **more):
    return Spectrum(name, np.array([50.0]), np.array([1.0]), mz, rt_min=rt_min, **more)


def scan(name, mz, rt_min, polarity=1):
    return spectrum(name, mz, rt_min, polarity=polarity, fields={"native_id": name})


def frame(*rows, **more):
    return pd.DataFrame(rows, columns=["feature_id", "mz", "rt (min)"][: len(rows[0])]).assign(smiles=CAFFEINE, **more)


def joined(candidates, spectra):
    features = load_study(candidates, spectra).features
    return {feature.id: [one.id for one in feature.spectra] for feature in features if len(feature.rows)}


def test_long_ids_stay_exact_and_the_frame_comes_back_untouched():
    given = frame([589266962313865030, 200.01], [589266962313865031, 200.01], [589266962313865030, 200.01])
    study = load_study(given, [spectrum("e_589266962313865031", 200.01), spectrum("589266962313865030", 200.01)])
    assert study.candidates.table is given
    assert [(one.id, one.rows.tolist(), one.spectra[0].id, one.remark) for one in study.features] == [
        ("589266962313865030", [0, 2], "589266962313865030", ""),
        ("589266962313865031", [1], "e_589266962313865031", ""),
    ]


def test_an_id_with_another_precursor_falls_back_to_mass_and_time():
    spectra = [spectrum("1", 300.01, 2), spectrum("8", 200.012, 2.01), spectrum("9", 200.01, 2.15)]
    feature = load_study(frame(["1", 200.01, 2]), spectra).features[0]
    assert [one.id for one in feature.spectra] == ["8"]
    assert "another precursor (300.0100)" in feature.remark
    assert "by m/z and time" in feature.remark


def test_without_a_stated_mz_the_candidates_masses_confirm_the_join():
    spectra = [spectrum("a", CAFFEINE_H), spectrum("b", 217.0696), spectrum("c", 301.07)]
    assert joined(frame(["a"], ["b"], ["c"]), spectra) == {"a": ["a"], "b": ["b"], "c": []}


def test_a_list_without_ids_or_mz_finds_its_spectrum_by_mass():
    assert joined(frame(["results"]), [spectrum("x", 301.07), spectrum("y", CAFFEINE_H)]) == {"results": ["y"]}


def test_a_join_that_cannot_be_confirmed_says_so():
    feature = load_study(frame(["a", 200.01]), [spectrum("a", math.nan)]).features[0]
    assert feature.spectra and feature.precursor_mz == 200.01 and "id alone" in feature.remark


def test_scans_numbers_serve_as_ids():
    spectra = [spectrum("e_77", 200.01, fields={"scans": "1"}), spectrum("1", 300.01), spectrum("e_78", 200.01)]
    assert joined(frame(["1", 200.01]), spectra) == {"1": ["e_77"]}


@pytest.mark.parametrize(
    ("rows", "times"),
    [([["a", 200.01, 2]], [1.95, 2.06]), ([["a", 200.01]], [1, 5]), ([["a", 200.01], ["b", 200.01]], [1])],
)
def test_ambiguous_features_get_no_spectrum(rows, times):
    spectra = [spectrum(str(at), 200.01, rt_min) for at, rt_min in enumerate(times)]
    for feature in load_study(frame(*rows), spectra).features[: len(rows)]:
        assert not feature.spectra and "ambiguous" in feature.remark


def test_where_ids_agree_a_missing_spectrum_is_not_replaced_by_an_isomers():
    spectra = [spectrum("1", 100.01), spectrum("2", 150.01), spectrum("4", 200.01)]
    assert joined(frame(["1", 100.01], ["2", 150.01], ["3", 200.01]), spectra)["3"] == []


def test_every_feature_of_either_file_is_accounted_for():
    with listening() as said:
        features = load_study(
            frame(["1", 100.01], ["2", 150.01]), [spectrum("1", 100.01), spectrum("3", 9.01)]
        ).features
    assert [(feature.id, feature.remark) for feature in features] == [
        ("1", ""),
        ("2", "no spectrum has its id, or its m/z and time"),
        ("3", "it has no candidates"),
    ]
    assert "1 of 2 features were joined to no spectrum (id 2)" in " ".join(said)


def test_raw_scans_go_to_the_nearest_feature_of_their_polarity():
    scans = [scan("s1", 200.012, 1.98), scan("s2", 200.01, 2.03), scan("s3", 200.01, 2.14), scan("s4", 200.01, 3)]
    candidates = frame(["a", 200.01, 2], ["b", 200.01, 2.15], adduct="[M+H]+")
    assert joined(candidates, [*scans, scan("s5", 200.01, 2, -1)]) == {"a": ["s1", "s2"], "b": ["s3"]}


def test_a_feature_without_a_time_takes_the_only_peak_at_its_mass():
    scans = [scan("s1", 200.01, 2), scan("s2", 200.01, 2.1), scan("s3", 300.01, 2), scan("s4", 300.01, 5)]
    assert joined(frame(["a", 200.01], ["b", 300.01]), scans) == {"a": ["s1", "s2"], "b": []}


def test_spectra_that_share_a_name_but_not_a_precursor_are_separate_features():
    spectra = [spectrum("Unknown", 200.01), spectrum("Unknown", 100.01), spectrum("Unknown", 200.011)]
    assert [(one.id, len(one.spectra)) for one in features_of(spectra)] == [("Unknown", 2), ("Unknown (2)", 1)]


@pytest.mark.parametrize("stated", [{"adduct": "[M-H]-"}, {"ion_mode": "negative"}, {}])
def test_a_negative_run_exported_with_positive_charges(stated):
    feature = load_study(frame(["a"], **stated), [spectrum("a", 193.0731, polarity=1)]).features[0]
    assert (feature.polarity, feature.spectra[0].polarity) == (-1, -1)
    assert "charge disagrees" in feature.remark


def test_times_that_differ_sixtyfold_are_refused():
    with pytest.raises(InputError, match="60 times"):
        load_study(frame(["a", 200.01, 90]), [spectrum("a", 200.01, 1.5)])


def test_times_beyond_the_gradient_are_refused():
    with pytest.raises(InputError, match="--rt-unit s"):
        load_study(frame(["a", 200.01, 90]), run_min=10)
    with pytest.raises(InputError, match="--spectra-rt-unit s"):
        features_of([spectrum("a", 200.01, 90)], run_min=10)


def test_without_ids_mz_and_time_make_the_features():
    given = frame(["", 200.01, 2], ["", 200.01, 3], ["", 200.01, 2]).drop(columns="feature_id")
    assert [feature.rows.tolist() for feature in load_study(given).features] == [[0, 2], [1]]


def test_ids_that_a_spreadsheet_rounded_never_merge_features():
    given = frame(["5.89267E+17", 200.01, 2], ["5.89267E+17", 300.01, 3])
    assert len(load_study(given).features) == 2
    with pytest.raises(InputError, match="were rounded"):
        load_study(given[["feature_id", "smiles"]])


def test_bad_rows_are_kept_with_a_remark():
    study = load_study(frame(["a"], [""], [None], score=["high", "1", "2"]))
    assert study.candidates.remarks == [
        "score 'high' is not a number",
        *["it names no feature, and is ranked alone"] * 2,
    ]
    assert len(study.features) == 3


def test_a_likely_column_is_used_or_named_but_never_passed_over():
    given = pd.DataFrame(
        {"feature_id": "1", "smiles": ["CCO", "CCN"], "Precursor m/z (Da)": "47,049", "MetFragScore": 1}
    ).assign(**{"Expected RT": 2, "adduct": "NA", "polarity": "negative"})
    with listening() as said:
        (feature,) = load_study(given).features
    assert (feature.precursor_mz, feature.polarity) == (47.049, -1)
    assert "'MetFragScore' is that, give --column score=" in said[0]
    assert "'Expected RT' is that, give --column rt=" in said[1]
