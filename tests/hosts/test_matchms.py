"""`.ci/hosts` runs these under matchms 1.0 and again under 0.33."""

from importlib import import_module
from pathlib import Path

import matchms
import numpy as np
import pandas as pd
import pytest
import yaml
from matchms.importing import load_from_mgf, load_from_msp

import elute
from elute import InputError
from elute.adapters import matchms as adapter
from elute.adapters.matchms import (
    RetentionAgreement,
    SpectrumLikelihood,
    add_predicted_retention,
    require_plausible_retention,
)
from elute.retention.timing import Retention

IS_NEW = hasattr(matchms, "SpectraCollection")
KEYS = {"roi": "roi", "rt_pred_minutes": "rt_pred", "rt_low_minutes": "rt_low", "rt_high_minutes": "rt_high"}
LATE = "CCCCCCCCCCCCCCCC(=O)OC"
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


def _spectrum(**metadata):
    return matchms.Spectrum(np.array([100.0]), np.array([1.0]), {"precursor_mz": 200.0, **metadata})


def _processed(filters, spectra):
    if IS_NEW:
        return matchms.SpectraProcessor(filters).process_spectra(spectra, progress_bar=False)
    processor = import_module("matchms.filtering.SpectrumProcessor").SpectrumProcessor(filters)
    return processor.process_spectra(spectra, progress_bar=False, create_report=True)[0]


def _dense(scores):
    if isinstance(scores, np.ndarray):
        return scores
    return scores.to_array() if IS_NEW else scores.to_array(scores.score_names[-1])


@pytest.fixture
def timed(examples):
    return {"method": str(examples / "method.yaml"), "anchors": str(examples / "standards.tsv")}


@pytest.fixture
def predicted(examples, timed):
    return elute.predict_rt(examples / "mixture.tsv", **timed)


@pytest.fixture
def punctual(predicted):
    """Simulated spectra that elute 3 s after their predicted times."""
    return [_spectrum(smiles=row.smiles, retention_time=60 * row.rt_pred + 3) for row in predicted.itertuples()]


def test_every_way_of_filtering_gives_the_commands_times(timed, predicted, punctual):
    options = timed | {"spectra_rt_unit": "s"}
    ways = [_processed([(add_predicted_retention, options)], punctual)]
    ways.append(add_predicted_retention(iter(punctual), **options, jobs=1))  # other options, so nothing is remembered
    if IS_NEW:
        processor = matchms.SpectraProcessor([(add_predicted_retention, options)])
        ways.append(processor.process_collection(matchms.SpectraCollection(punctual)))
    for spectra in ways:
        added = pd.DataFrame([dict(spectrum.metadata) for spectrum in spectra])
        assert added[list(KEYS)].to_numpy() == pytest.approx(predicted[list(KEYS.values())].to_numpy(), abs=1.1e-3)
        assert added["rt_error_minutes"].tolist() == pytest.approx([0.05] * len(added), abs=1.1e-3)
        assert added["elute_status"].tolist() == predicted["status"].tolist()
    assert not any("roi" in spectrum.metadata for spectrum in punctual)


def test_only_spectra_that_disagree_are_dropped(timed, punctual):
    options = timed | {"spectra_rt_unit": "s"}
    unjudged = [_spectrum(smiles=LATE), _spectrum(retention_time=60), _spectrum(smiles="C(", retention_time=60)]
    kept, wrong = [*punctual, *unjudged], _spectrum(smiles=LATE, retention_time=60)
    assert _processed([(require_plausible_retention, options)], [wrong, *kept]) == kept
    assert require_plausible_retention([wrong, None, *kept], **options) == kept
    assert require_plausible_retention(wrong, least_agreement=0, **options) is wrong
    if IS_NEW:
        assert len(require_plausible_retention(matchms.SpectraCollection([wrong, *kept]), **options)) == len(kept)
        assert require_plausible_retention(matchms.SpectraCollection([wrong]), **options) is None


def test_a_bad_structure_gets_a_status_and_loses_its_old_time(timed):
    spectrum = add_predicted_retention(_spectrum(smiles="C(", rt_pred_minutes=3.0), **timed)
    assert "rt_pred_minutes" not in spectrum.metadata and spectrum.get("elute_status") != "ok"
    assert add_predicted_retention(None, **timed) is None and add_predicted_retention([], **timed) == []


def test_no_unit_is_guessed_and_a_wrong_one_drops_nothing(timed, punctual, caplog):
    with pytest.raises(InputError, match="spectra_rt_unit"):
        require_plausible_retention(punctual[0], **timed)
    with pytest.raises(InputError, match="do not fit"):
        require_plausible_retention(punctual, spectra_rt_unit="min", **timed)
    assert _processed([(require_plausible_retention, timed | {"spectra_rt_unit": "min"})], punctual) == punctual
    assert caplog.text.count("check spectra_rt_unit") == 1
    stated = add_predicted_retention(_spectrum(smiles=LATE, RTINMINUTES="12"), **timed)
    assert stated.get("rt_error_minutes") == pytest.approx(12 - stated.get("rt_pred_minutes"))


def test_it_calibrates_once_and_again_when_the_anchors_change(examples, punctual, monkeypatch):
    timers, make_timer = [], Retention.timer
    monkeypatch.setattr(Retention, "timer", lambda self: timers.append(self) or make_timer(self))
    anchors = pd.read_csv(examples / "standards.tsv", sep="\t")
    method = yaml.safe_load((examples / "method.yaml").read_text())
    options = {"method": method, "anchors": "anchors.csv", "spectra_rt_unit": "s"}
    anchors.to_csv("anchors.csv", index=False)
    before = _processed([(add_predicted_retention, options), (require_plausible_retention, options)], punctual)
    assert len(timers) == 1
    anchors.assign(**{"rt (min)": anchors["rt (min)"] * 1.2}).to_csv("anchors.csv", index=False)
    assert add_predicted_retention(punctual[-1], **options).get("rt_pred_minutes") > before[-1].get("rt_pred_minutes")


def test_retention_agreement(timed, predicted, punctual):
    score = RetentionAgreement(spectra_rt_unit="s", **timed)
    known = [_spectrum(smiles=smiles) for smiles in [*predicted["smiles"], "C("]]
    measured = [_spectrum(retention_time=one.get("retention_time")) for one in punctual] + [_spectrum()] * 2
    matrix = _dense(matchms.calculate_scores(known, measured, score))
    added = add_predicted_retention(punctual, spectra_rt_unit="s", **timed)
    assert matrix.diagonal()[:-1] == pytest.approx([one.get("rt_agreement") for one in added], abs=1e-6)
    assert matrix.max() <= 1 and not matrix[-1].any() and not matrix[:, -1].any()
    assert score.pair(known[2], measured[5]) == pytest.approx(matrix[2, 5])
    assert _dense(score.matrix(measured, known)) == pytest.approx(matrix.T)
    row = predicted.loc[predicted["rt_pred"].idxmax()]
    at_the_edge = score.pair(_spectrum(smiles=row.smiles), _spectrum(retention_time=60 * row.rt_low))
    assert at_the_edge == pytest.approx(0.15, abs=0.005)  # as the manual says


def test_spectrum_likelihood_is_the_commands_evidence(examples):
    database = pd.read_csv(examples / "structures.tsv", sep="\t").rename_axis("place").reset_index()
    ranking = elute.annotate(examples / "spectra.mgf", database=database)
    measured = list(load_from_mgf(str(examples / "spectra.mgf")))
    known = [_spectrum(smiles=smiles) for smiles in database["smiles"]]
    matrix = _dense(SpectrumLikelihood().matrix(known, measured))
    table = ranking.study.candidates.table
    columns = pd.Index([one.get("feature_id") for one in measured]).get_indexer(table["feature_id"])
    assert np.count_nonzero(matrix) == len(table) > 100
    assert np.log(matrix[table["place"].astype(int), columns]) == pytest.approx(
        ranking.findings["spectrum"].log_ratio, abs=1e-3
    )
    row, column = np.unravel_index(matrix.argmax(), matrix.shape)
    assert SpectrumLikelihood().pair(known[row], measured[column]) > 0
    assert [SpectrumLikelihood().pair(_spectrum(smiles=text), measured[0]) for text in (LATE, "C(", "")] == [0, 0, 0]


def test_predicted_spectra_equal_the_commands_library(examples, timed, caplog):
    options = timed | {"adduct": ["[M+H]+", "[M-H]-"], "collision_energy": "35 NCE"}
    elute.predict_spectra(examples / "mixture.tsv", out="library.msp", **options)
    spectra = adapter.predict_spectra(examples / "mixture.tsv", **options)
    for ours, loaded in zip(spectra, load_from_msp("library.msp"), strict=True):
        assert ours.mz == pytest.approx(loaded.mz, abs=1e-5)
        assert ours.intensities == pytest.approx(loaded.intensities, abs=0.051)
        for key in ("compound_name", "smiles", "formula", "adduct", "ionmode", "collision_energy", "precursor_mz"):
            assert ours.get(key) == pytest.approx(loaded.get(key))
        assert ours.get("retention_time") == pytest.approx(loaded.get("retention_time"), abs=0.05)
        assert len(ours.peak_comments) == len(ours.mz) and ours.clone() == ours
    assert [one.get("row") for one in adapter.predict_spectra(["C(", "CCCCN"])] == [1]
    assert "1 of 2 rows have no spectrum (row 0: " in caplog.text


def test_a_yaml_workflow_runs_the_filters_and_the_scores(examples, timed):
    options = timed | {"spectra_rt_unit": "s"}
    elute.predict_spectra(examples / "structures.tsv", out="library.mgf", **timed)
    with Path("library.mgf").open("a") as library:
        library.write(f"BEGIN IONS\nPEPMASS=271.2632\nSMILES={LATE}\nRTINSECONDS=60\n100 1\nEND IONS\n")
    filters = ["normalize_intensities", ["add_predicted_retention", options], ["require_plausible_retention", options]]
    mask = ["mask", {"operation": ">", "value": 0}] if IS_NEW else ["filter_by_range", {"low": 0}]
    of_library, of_run = (
        ("spectra_1_filters", "spectra_2_filters") if IS_NEW else ("reference_filters", "query_filters")
    )
    scores = [["spectrumlikelihood", {"ppm": 10}], mask, ["retentionagreement", options]]
    Path("workflow.yaml").write_text(yaml.safe_dump({of_library: filters, of_run: [], "score_computations": scores}))

    adapter.register()
    workflow = import_module("matchms.yaml_file_functions").load_workflow_from_yaml_file("workflow.yaml")
    pipeline = import_module("matchms.pipeline" if IS_NEW else "matchms.Pipeline").Pipeline(
        workflow, progress_bar=False
    )
    files = ["library.mgf", str(examples / "spectra.mgf")]
    pipeline.run(*(files if IS_NEW else files[::-1]))

    known, measured = (
        (pipeline.spectra_1, pipeline.spectra_2) if IS_NEW else (pipeline.spectra_references, pipeline.spectra_queries)
    )
    assert len(known) == Path("library.mgf").read_text().count("BEGIN IONS") - 1
    assert all(one.get("rt_error_minutes") == pytest.approx(0, abs=2e-3) for one in known)
    fits = _dense(SpectrumLikelihood().matrix(known, measured)) > 0
    assert fits.sum() > 100
    assert _dense(pipeline.scores) == pytest.approx(
        fits * _dense(RetentionAgreement(**options).matrix(known, measured))
    )
