from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import elute
from elute.adapters.cli import main


def test_every_row_comes_back_with_a_status(timed_flags):
    smiles = ["CCCCO", "not a structure", "CCCN.Cl", "C" * 220, "[Fe+2].c1cc[cH-]c1.c1cc[cH-]c1", "", "OCCCC"]
    given = pd.DataFrame({"id": [f"00{n}" for n in range(7)], "smiles": smiles})
    given.to_csv("in.csv", index=False)
    assert main(["predict-rt", "in.csv", *timed_flags, "--out", "out.tsv"]) == 0
    out = pd.read_csv("out.tsv", sep="\t", dtype={"id": str})
    assert list(out) == ["id", "smiles", "roi", "rt_pred", "rt_low", "rt_high", "status"]
    assert out["id"].tolist() == given["id"].tolist()
    assert out.rt_pred[[0, 2, 6]].tolist() == [4, 3, 4]
    assert out.rt_pred[[1, 5]].isna().all()
    assert (out.status == "ok").tolist() == [True, False, False, False, False, False, True]


def test_a_frame_keeps_its_index_types_and_clashing_columns(timed):
    given = pd.DataFrame({"Molecule 1": ["CCO", "CCCO"], "n": [1, 2], "status": ["a", "b"]}, index=[7, 7])
    out = elute.predict_rt(given, column={"smiles": "Molecule 1"}, **timed)
    pd.testing.assert_frame_equal(out.iloc[:, :3], given.rename(columns={"status": "input_status"}))
    assert out.rt_pred.tolist() == [2, 3]


def test_any_collection_of_structures_will_do(timed):
    out = elute.predict_rt(pd.Series(["CCO", None], index=["a", "b"]), **timed)
    assert (out.rt_pred["a"], out.status["b"]) == (2, "no structure given")
    for given in (("CCO",), np.array(["CCO"])):
        assert elute.predict_rt(given, **timed).rt_pred.tolist() == [2]
    with pytest.raises(elute.InputError, match="not a dict"):
        elute.predict_rt({"smiles": ["CCO"]}, **timed)


def test_an_empty_table_gives_an_empty_table(timed):
    Path("in.tsv").write_text("smiles\n")
    assert elute.predict_rt("in.tsv", out="out.tsv", **timed).empty
    assert Path("out.tsv").read_text() == "smiles\troi\trt_pred\trt_low\trt_high\tstatus\n"


def test_without_gradient_or_anchors_there_is_only_the_order(timed):
    del timed["method"]["gradient"]
    (row,) = elute.predict_rt(["CCO"], **timed).itertuples()
    assert (row.roi, row.status) == (2, "no time without anchors")
    assert np.isnan(row.rt_pred)


def test_a_method_is_needed():
    with pytest.raises(elute.InputError, match="--method or --calibration"):
        elute.predict_rt(["CCO"])


def test_a_loose_column_name_reaches_the_predictor_as_its_own(timed, caplog):
    timed["method"]["column"]["name"] = "beh phenyl"
    assert elute.predict_rt(["CCO"], **timed).roi.tolist() == [5]
    assert "is taken to be Waters ACQUITY UPLC BEH Phenyl" in caplog.text


def test_results_depend_on_neither_cores_nor_row_order(many, timed):
    given = pd.read_csv(many, sep="\t")
    shuffled = elute.predict_rt(given.sample(frac=1, random_state=0), jobs=3, **timed)
    pd.testing.assert_frame_equal(
        shuffled.sort_index(), elute.predict_rt(given, jobs=1, **timed), check_index_type=False
    )
