"""The models that ship."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from elute.chem.adducts import adduct_named
from elute.chem.collisions import parse_collision
from elute.chem.formulas import parse_formula
from elute.chem.structures import Structures
from elute.io.methods import read_method
from elute.models.atoms import atom_inputs
from elute.models.bundle import Bundle, shipped
from elute.models.retention.predictor import GraphRetention
from elute.models.runtime import Network
from elute.models.spectra.conditions import collision_features
from elute.models.spectra.features import Room, spectrum_inputs
from elute.models.spectra.precursors import Precursors
from elute.models.spectra.predictor import GraphSpectra
from elute.models.spectra.vocabulary import Vocabulary
from elute.models.training.retention import recipe as retention_recipe
from elute.models.training.spectra import recipe as spectra_recipe

PROTONATED, DEPROTONATED = adduct_named("[M+H]+"), adduct_named("[M-H]-")
ENERGIES = [parse_collision(text, "orbitrap") for text in ("15 NCE", "45 NCE", "120 NCE", "15/45/120 NCE")]


@pytest.fixture(scope="module")
def retention():
    return GraphRetention(Bundle.read("retention"))


@pytest.fixture(scope="module")
def spectra():
    return GraphSpectra(Bundle.read("spectra"))


def in_pytorch(network, inputs):
    with torch.no_grad():
        return network({name: torch.from_numpy(array) for name, array in inputs.items()}).numpy()


def test_retention_in_onnx_equals_pytorch(retention, structures, method):
    bundle = Bundle.read("retention")
    inputs = atom_inputs(structures, np.arange(len(structures)), 80) | retention.method_inputs(method)
    expected = in_pytorch(retention_recipe.network_of(bundle), inputs)
    np.testing.assert_allclose(Network(bundle.network)(inputs), expected, atol=2e-4)


def test_spectra_in_onnx_equal_pytorch(structures):
    bundle, rows = Bundle.read("spectra"), np.arange(30)
    precursors = Precursors.of(structures, [PROTONATED] * len(structures))
    vocabulary, room = Vocabulary.from_arrays(bundle.arrays), Room(*bundle.description["room"])
    inputs = spectrum_inputs(structures, precursors, rows, 80, vocabulary, room)[0]
    inputs["collisions"] = np.tile([collision_features(one) for one in ENERGIES], (len(rows), 1, 1))
    expected = in_pytorch(spectra_recipe.network_of(bundle), inputs)
    np.testing.assert_allclose(Network(bundle.network)(inputs), expected, atol=2e-4)


def test_a_batch_of_indices_equals_single_calls(retention, structures, method):
    singles = [retention.predict(structures.take([row]), method).roi[0] for row in range(len(structures))]
    assert retention.predict(structures, method).roi == pytest.approx(singles, abs=1e-5)


def test_a_batch_of_spectra_equals_single_calls(spectra, structures):
    adducts = [(PROTONATED, DEPROTONATED)[row % 2] for row in range(len(structures))]
    batch = spectra.predict(structures, adducts, [ENERGIES] * len(structures))
    for row in range(len(structures)):
        single, own = spectra.predict(structures.take([row]), [adducts[row]], [ENERGIES]), slice(*batch.start[row:][:2])
        np.testing.assert_allclose(batch.mz[own], single.mz, rtol=1e-12)
        np.testing.assert_allclose(batch.intensity[own], single.intensity, atol=1e-4)


def test_longer_chains_elute_later_on_c18(retention, method):
    acids = Structures.parse("C" * carbons + "(=O)O" for carbons in range(4, 22, 2))
    assert (np.diff(retention.predict(acids, method).roi) > 0).all()


def test_ph_moves_acids_and_bases_in_opposite_directions(retention, method):
    ibuprofen_and_imipramine = Structures.parse(["CC(C)Cc1ccc(C(C)C(=O)O)cc1", "CN(C)CCCN1c2ccccc2CCc2ccccc21"])
    eluents = {"A": {"h2o": 100, "nh4oh": "0.1%"}, "B": {"acn": 100}}
    basic = read_method({"column": method.column.name, "eluent": eluents})
    acid, base = retention.predict(ibuprofen_and_imipramine, replace(basic, gradient=())).roi - (
        retention.predict(ibuprofen_and_imipramine, replace(method, gradient=())).roi
    )
    assert acid < -0.05
    assert base > 0.05


def test_hilic_reverses_sugar_and_drug(retention, method):
    sucrose_and_diazepam = Structures.parse(
        ["OCC1OC(OC2(CO)OC(CO)C(O)C2O)C(O)C(O)C1O", "CN1C(=O)CN=C(c2ccccc2)c2cc(Cl)ccc21"]
    )
    hilic = read_method(
        {"column": "BEH Amide", "eluent": {"A": {"acn": 95, "h2o": 5}, "B": {"h2o": 100, "nh4form": "10 mM"}}}
    )
    assert np.diff(retention.predict(sucrose_and_diazepam, method).roi) > 0.2
    assert np.diff(retention.predict(sucrose_and_diazepam, hilic).roi) < -0.1


def test_energy_breaks_the_precursor_and_steps_are_pooled(spectra):
    deet = spectra.predict(Structures.parse(["CCN(CC)C(=O)c1cccc(C)c1"]), [PROTONATED], [ENERGIES])
    assert deet.intensity[deet.intensity[:, 0].argmax(), :3].tolist() == sorted(deet.intensity[0, :3], reverse=True)
    assert deet.formulas[1 + deet.intensity[1:, 1].argmax()].tolist() == parse_formula("C8H7O").tolist()
    np.testing.assert_allclose(deet.intensity[:, 3], deet.intensity[:, :3].mean(1), atol=1e-6)


def test_the_models_are_small_and_name_no_path():
    files = [path for kind in ("retention", "spectra") for path in shipped(kind).iterdir()]
    assert sum(path.stat().st_size for path in files) < 40e6
    assert not any(b"site-packages" in path.read_bytes() for path in files)
