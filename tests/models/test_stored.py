"""Models that users stored keep opening, and keep their answers."""

import json
import shutil
from pathlib import Path

import pytest

import elute
from elute.models.bundle import shipped

FORMAT_1 = Path(__file__).parent / "format-1"
DEET = "CCN(CC)C(=O)c1cccc(C)c1"


def test_a_retention_model_of_format_1(method):
    times = elute.predict_rt([DEET, "OC(=O)CCl"], method=method, retention_model=FORMAT_1 / "retention")
    assert times.roi.tolist() == pytest.approx([0.2524, 0.2576], abs=2e-4)


def test_a_spectrum_model_of_format_1():
    (spectrum,) = elute.predict_spectra([DEET], collision_energy="35 NCE", spectrum_model=FORMAT_1 / "spectra").spectra
    assert spectrum.mz @ spectrum.intensity / spectrum.intensity.sum() == pytest.approx(97.931, abs=0.01)
    assert spectrum.intensity.sum() == pytest.approx(51_799, abs=10)


def test_a_wrong_later_or_broken_model_is_refused(tmp_path):
    def refused(folder, reason):
        with pytest.raises(elute.InputError, match=reason):
            elute.predict_spectra([DEET], spectrum_model=folder)

    refused(FORMAT_1 / "retention", "not of spectra")
    later, broken = (shutil.copytree(FORMAT_1 / "spectra", tmp_path / name) for name in ("later", "broken"))
    (later / "model.json").write_text(json.dumps({"format_version": 99}))
    refused(later, "later release")
    (broken / "arrays.npz").unlink()
    refused(broken, "not a whole model")


@pytest.mark.parametrize("kind", ["retention", "spectra"])
def test_a_shipped_model_has_a_card_with_an_open_licence_and_its_command(kind):
    card = (shipped(kind) / "CARD.md").read_text("utf-8")
    assert "CC BY-SA 4.0" in card
    assert f"elute train {kind}" in card
