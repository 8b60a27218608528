import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import elute
from elute.adapters.cli import main
from elute.io.methods import read_method
from elute.library_search import search_library
from elute.records.spectra import Spectrum
from elute.retention.naps import naps_smiles
from elute.retention.saved import SavedCalibration, read_calibration, write_calibration

CARBONS = np.arange(2, 14)
STANDARDS = pd.DataFrame(
    {"name": [f"C{n}" for n in CARBONS], "smiles": ["C" * n + "O" for n in CARBONS], "rt": 1.1 * CARBONS}
)


def butanol_min(**options):
    return elute.predict_rt(["CCCCO"], **options).rt_pred[0]


def test_standards_calibrate_and_unusable_ones_are_named(timed, caplog):
    extra = pd.DataFrame({"name": ["odd", "lost"], "smiles": ["??", "CCN"], "rt": [3, None]})
    assert butanol_min(anchors=pd.concat([STANDARDS, extra]), **timed) == 4.4
    assert "2 of 14 anchors are left out: odd (" in caplog.text
    assert "lost (no time)" in caplog.text


def test_anchors_in_seconds_are_caught(timed):
    in_seconds = STANDARDS.assign(rt=STANDARDS.rt * 60)
    for anchors in (in_seconds, in_seconds[:1]):
        with pytest.raises(elute.InputError, match="--anchors-rt-unit s"):
            butanol_min(anchors=anchors, **timed)
    assert butanol_min(anchors=in_seconds, anchors_rt_unit="s", **timed) == 4.4
    assert butanol_min(anchors=in_seconds.rename(columns={"rt": "RT (s)"}), **timed) == 4.4


def test_anchors_from_another_mode_are_refused(timed):
    with pytest.raises(elute.InputError, match="opposite order"):
        butanol_min(anchors=STANDARDS.assign(rt=16 - STANDARDS.rt), **timed)


@pytest.mark.parametrize(
    ("rt_min", "doubt"),
    [
        (STANDARDS.rt * 2.2, "after the gradient's end"),
        (STANDARDS.rt / 3, "much earlier"),
        ([5, 9, 2, 7] * 3, "hardly follow"),
    ],
)
def test_anchors_from_another_gradient_are_doubted(rt_min, doubt, timed, caplog):
    butanol_min(anchors=STANDARDS, **timed)
    assert "another method" not in caplog.text
    butanol_min(anchors=STANDARDS.assign(rt=rt_min), **timed)
    assert doubt in caplog.text


def test_the_message_for_a_missing_column_names_the_anchors_option(timed):
    anchors = STANDARDS.rename(columns={"rt": "Apex"})
    with pytest.raises(elute.InputError, match="--anchors-column rt=HEADER"):
        butanol_min(anchors=anchors, **timed)
    assert butanol_min(anchors=anchors, anchors_column="rt=Apex", **timed) == 4.4


@pytest.mark.parametrize("name", ["NAPS 4", "naps_C4", "C4-NAPS", "NAPS 400", "N-butylpyridinium-3-sulfonate"])
def test_naps_are_known_by_name(name, timed):
    assert naps_smiles(name) == "CCCC[n+]1cccc(S(=O)(=O)[O-])c1"
    assert butanol_min(anchors=pd.DataFrame({"name": [name], "rt": [4.5]}), **timed) == 2


def test_other_names_are_not_naps():
    assert not any(map(naps_smiles, ["NAPS 21", "NAPS 0", "naproxen", "N-isobutylpyridinium-3-sulfonate"]))


def random_spectra(count, seed=0, **fields):
    """With no peak so weak that matchms would drop it as noise."""
    random = np.random.default_rng(seed)
    return [
        Spectrum(str(n), np.sort(random.uniform(50, 50.6, 30)), 0.1 + random.exponential(1, 30), 200.0, **fields)
        for n in range(count)
    ]


def test_the_library_search_agrees_with_matchms():
    import matchms
    from matchms.similarity import CosineGreedy

    def converted(spectrum):
        return matchms.Spectrum(spectrum.mz, spectrum.intensity, {"precursor_mz": 200.0})

    queries, library = random_spectra(5), random_spectra(6, 1, structure="C")
    matches = search_library(queries, library)
    assert len(matches.cosine) == 30
    for query, reference, cosine, count in zip(
        matches.query, matches.reference, matches.cosine, matches.matched_peaks, strict=True
    ):
        theirs = CosineGreedy(tolerance=0.01, intensity_power=0.5).pair(
            converted(queries[query]), converted(library[reference])
        )
        assert (cosine, count) == (pytest.approx(float(theirs["score"])), theirs["matches"])


def test_a_runs_best_library_hits_are_anchors(timed):
    def spectrum(n, peaks=8, strongest=1.0, shift=0.0, **fields):
        return Spectrum(
            str(n), 50.0 + np.arange(peaks), np.append(np.ones(peaks - 1), strongest), 100.0 + n + shift, **fields
        )

    library = [spectrum(n, 5 if n == 5 else 8, structure="C" * n + "O", polarity=1) for n in range(1, 9)]
    run = [
        spectrum(1, rt_min=1.0),
        spectrum(2, rt_min=2.0, strongest=3),
        spectrum(3, rt_min=3.0, strongest=2),
        spectrum(4, rt_min=4.0, strongest=200),
        spectrum(5, 5, rt_min=5.0),
        spectrum(6, rt_min=6.0, polarity=-1),
        spectrum(7, rt_min=7.0, shift=0.05),
        spectrum(8),
    ]
    assert elute.calibrate(spectra=run, library=library, **timed).anchors.rt.tolist() == [1, 2, 3]
    assert elute.calibrate(spectra=run, library=library, most_hits=2, **timed).anchors.rt.tolist() == [1, 3]


def test_a_table_of_hits_gives_anchors(timed, data):
    path = data / "formats" / "gnps" / "gnps_output_example_sub.tsv"
    hits, anchors = pd.read_csv(path, sep="\t").set_index("#Scan#"), elute.calibrate(hits=path, **timed).anchors
    used = hits.loc[anchors["name"].str.removeprefix("feature ").astype(int)]
    assert 3 < len(used) <= 30
    assert used.MQScore.min() > 0.85
    assert used.SharedPeaks.min() >= 6
    assert anchors.rt.tolist() == pytest.approx((used.RT_Query / 60).tolist(), abs=1e-3)


def test_a_plain_table_of_hits_needs_no_ids_and_is_not_told_about_reranking(timed, caplog):
    hits = STANDARDS.assign(fit=[0.99, 0.5] * 6)
    assert elute.calibrate(hits=hits, anchors_column="score=fit", **timed).anchors.roi.tolist() == [2, 4, 6, 8, 10, 12]
    assert "rerank" not in caplog.text
    with pytest.raises(elute.InputError, match="scores from 0 to 1"):
        elute.calibrate(hits=hits.assign(score=95), **timed)


@pytest.mark.parametrize(
    ("header", "scale"), [("Weighted dot product", 1), ("Dot product", 100), ("Dot product", 1000)]
)
def test_msdial_hits_are_judged_by_their_spectra_alone(header, scale, timed):
    hits = pd.DataFrame(
        {
            "Alignment ID": range(4),
            "Average Rt(min)": [2, 3, 4, 5],
            "Average Mz": 100,
            "Metabolite name": ["good", "w/o MS2:guess", "poor", "few peaks"],
            "SMILES": STANDARDS.smiles[:4],
            "Total score": 1.9,
            header: scale * np.array([0.9, 0.95, 0.6, 0.9]),
            "Matched peaks count": [9, 9, 9, 2],
        }
    )
    assert elute.calibrate(hits=hits, **timed).anchors.rt.tolist() == [2]


def test_calibrate_reports_and_saves(timed_flags, capsys):
    pd.concat([STANDARDS, STANDARDS[:1].assign(name="doublet", rt=9.0)]).to_csv("standards.csv", index=False)
    assert main(["calibrate", *timed_flags, "--anchors", "standards.csv", "--out", "c.json", "--fit", "fit.tsv"]) == 0
    shown = capsys.readouterr().out
    assert "Leave-one-out error: median 0.00 min, mean 0.52 min" in shown
    assert "Distrusted: 1\n  doublet: measured 9.00 min, expected 2.20" in shown
    assert pd.read_csv("fit.tsv", sep="\t").distrusted.sum() == 1
    assert butanol_min(calibration="c.json", roi_predictor="carbons") == 4.4
    with pytest.raises(elute.InputError, match="leave out --anchors"):
        butanol_min(calibration="c.json", anchors=STANDARDS)


def test_calibrate_needs_anchors(timed):
    with pytest.raises(elute.InputError, match="needs anchors"):
        elute.calibrate(**timed)


STORED = Path(__file__).with_name("calibration-v1.json")


def test_a_version_1_calibration_still_opens():
    assert butanol_min(calibration=STORED, roi_predictor="carbons") == 4.4
    method = read_calibration(STORED).method
    assert (method.column.length_mm, method.ph, method.gradient[-1].shares) == (100, 2.68, (0.05, 0.95))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "upgrade"),
        ({"format": "other"}, "not a file from"),
        ({"method": 3}, "damaged"),
        ({"anchors": [{"name": "x", "structure": "C", "rt_min": "soon"}]}, "damaged"),
    ],
)
def test_other_json_is_refused(change, message):
    Path("c.json").write_text(json.dumps(json.loads(STORED.read_text()) | change))
    with pytest.raises(elute.InputError, match=message):
        read_calibration(Path("c.json"))


def test_saving_changes_no_repo_rt_method(data):
    def numbers(method):
        amounts = [value for one in method.eluents for value in (*one.solvents.values(), *one.additives_mm.values())]
        steps = [value for step in method.gradient for value in (step.time_min, step.flow_ml_min, *step.shares)]
        return [method.ph, method.flow_ml_min, method.dead_time_min, *amounts, *steps]

    for folder in sorted(path.parent for path in data.glob("report/processed_data/*/*.yaml"))[::4]:
        method = read_method(folder / f"{folder.name}_metadata.yaml", folder / f"{folder.name}_gradient.tsv")
        write_calibration(Path("c.json"), SavedCalibration(method, [], "line"))
        loaded = read_calibration(Path("c.json")).method
        assert (loaded.mode, loaded.column, loaded.assumptions) == (method.mode, method.column, method.assumptions)
        assert numbers(loaded) == pytest.approx(numbers(method))
