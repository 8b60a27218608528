"""Training, on simulated data made from the examples."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import elute
from elute.chem.structures import Structures
from elute.models.training import loop

EXAMPLES = Path(__file__).parents[2] / "examples"
METHOD = EXAMPLES / "method.yaml"
COMPOUNDS = pd.read_csv(EXAMPLES / "structures.tsv", sep="\t").head(40)


@pytest.fixture(scope="module")
def times_min():
    """In this laboratory, each nitrogen retains more than the model expects."""
    return elute.predict_rt(COMPOUNDS, method=METHOD).rt_pred + 0.5 * COMPOUNDS.smiles.str.upper().str.count("N")


@pytest.fixture(scope="module")
def given(tmp_path_factory, times_min):
    """By kind of model: the function that trains it, and its data."""
    folder = tmp_path_factory.mktemp("given")
    (folder / "sets" / "own").mkdir(parents=True)
    shutil.copy(METHOD, folder / "sets/own/own_metadata.yaml")
    COMPOUNDS.assign(rt=times_min).to_csv(folder / "sets/own/own_rtdata.tsv", sep="\t", index=False)
    records = [
        f"NAME: simulated\nSMILES: {smiles}\nPRECURSORMZ: {mz}\nPRECURSORTYPE: [M+H]+\nCOLLISION_ENERGY: 35 NCE\n"
        f"Num Peaks: 2\n{mz - 15.02348} 100\n{mz} 5\n\n"  # in this one, everything loses methyl
        for smiles, mz in zip(COMPOUNDS.smiles, Structures.parse(COMPOUNDS.smiles).masses_da + 1.00728, strict=True)
    ]
    (folder / "own.msp").write_text("".join(records))
    return {"retention": (elute.train_retention, folder / "sets"), "spectra": (elute.train_spectra, folder / "own.msp")}


def train(given, kind, out, **options):
    function, data = given[kind]
    return function(data, out=out, **options)


@pytest.mark.parametrize("kind", ["retention", "spectra"])
def test_a_stopped_training_resumes_to_the_model_of_an_unbroken_one(given, kind, tmp_path, monkeypatch):
    options = {"steps": 4, "teachers": 2, "teacher_steps": 1, "seed": 3}
    whole = train(given, kind, tmp_path / "a" / "model", **options)
    advance, taken = loop.Run.advance, []

    def stopping(run):
        taken.append(run.done)
        if taken.count(2) == 1 and run.done == 2:
            raise KeyboardInterrupt
        advance(run)

    monkeypatch.setattr(loop.Run, "advance", stopping)
    monkeypatch.setattr(loop, "_SECONDS_BETWEEN_CHECKPOINTS", -1)
    monkeypatch.setattr(loop, "_STEPS_IN_A_ROUND", 1)
    with pytest.raises(KeyboardInterrupt):
        train(given, kind, tmp_path / "b" / "model", **options)
    with pytest.raises(elute.InputError, match="other data or options"):
        train(given, kind, tmp_path / "b" / "model", **options | {"seed": 4})
    resumed = train(given, kind, tmp_path / "b" / "model", **options)
    assert taken == [0, 0, 0, 1, 2, 2, 3]
    assert (resumed / "network.onnx").read_bytes() == (whole / "network.onnx").read_bytes()
    assert f"elute train {kind}" in (resumed / "CARD.md").read_text()
    with pytest.raises(elute.InputError, match="holds files already"):
        train(given, kind, resumed, **options)


def test_fine_tuning_learns_a_laboratorys_order(given, times_min, tmp_path):
    model = train(given, "retention", tmp_path / "model", fine_tune=True, steps=100)
    before, after = (elute.predict_rt(COMPOUNDS, method=METHOD, retention_model=one).roi for one in (None, model))
    assert 1 - after.corr(times_min, "spearman") < 0.6 * (1 - before.corr(times_min, "spearman"))
    assert len(elute.columns(retention_model=model)) == len(elute.columns())


def test_fine_tuning_learns_a_librarys_habit(given, tmp_path):
    def share_losing_methyl(model):
        spectra = elute.predict_spectra(COMPOUNDS, collision_energy="35 NCE", spectrum_model=model).spectra
        return np.mean([abs(one.precursor_mz - one.mz[one.intensity.argmax()] - 15.023) < 0.01 for one in spectra])

    assert share_losing_methyl(None) < 0.2
    assert share_losing_methyl(train(given, "spectra", tmp_path / "model", fine_tune=True, steps=40)) > 0.6


def test_data_that_teaches_nothing_is_refused(tmp_path):
    with pytest.raises(elute.InputError, match="no spectrum can be trained on"):
        elute.train_spectra(EXAMPLES / "spectra.mgf", out=tmp_path / "spectra")
    with pytest.raises(elute.InputError, match="holds no data set"):
        elute.train_retention(EXAMPLES, out=tmp_path / "retention")
