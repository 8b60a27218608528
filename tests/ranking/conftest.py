"""Toy models, and a study simulated from them, so that these tests do not depend on the trained weights."""

import zlib
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from rdkit import Chem
from rdkit.Chem import Crippen

import elute
from elute import registry
from elute.chem.adducts import adduct_named
from elute.chem.collisions import Collision
from elute.chem.formulas import ELEMENTS, HYDROGEN, ion_mz
from elute.chem.structures import Structures
from elute.errors import InputError
from elute.hooks import Provider, hookimpl
from elute.records.retention import RetentionOrder, RetentionTimes
from elute.records.spectra import PredictedSpectra, Spectrum

TOYS = {"spectrum_predictor": "cleaving", "roi_predictor": "crippen", "calibrator": "memory", "jobs": 1}


class Cleaving:
    """Breaks each bond of a chain. Higher energies favour lighter pieces."""

    def predict(self, structures, adducts, collisions, most_peaks=None):
        formulas, intensities, charges, remarks = [], [], [], []
        for molecule, whole, adduct, grid in zip(
            structures.molecules(), structures.formulas, adducts, collisions, strict=True
        ):
            pieces = sorted({*self._pieces(molecule), tuple(adduct.formula(whole))}) if adduct.molecules == 1 else []
            counts = np.array(pieces, int).reshape(-1, len(ELEMENTS))
            taste = np.array([1 + zlib.crc32(repr(list(map(int, piece))).encode()) % 5 for piece in pieces])
            energy = np.array([np.mean(collision.energies) for collision in grid])
            height = taste[:, None] * np.exp(-np.outer(counts[:, 0], energy - 20) / 60)
            formulas.append(counts)
            intensities.append(height / height.sum(0))
            charges += [adduct.charge] * len(counts)
            remarks.append("" if pieces else "dimers are not predicted")
        counts = np.concatenate(formulas)
        start = np.cumsum([0, *map(len, formulas)])
        return PredictedSpectra(start, ion_mz(counts, np.array(charges)), np.concatenate(intensities), counts, remarks)

    def _pieces(self, molecule):
        for bond in molecule.GetBonds():
            cut = Chem.RWMol(molecule)
            cut.RemoveBond(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx())
            for side in Chem.GetMolFrags(cut):
                counts = np.zeros(len(ELEMENTS), int)
                for atom in map(molecule.GetAtomWithIdx, side):
                    counts[ELEMENTS.index(atom.GetSymbol())] += 1
                    counts[HYDROGEN] += atom.GetNumExplicitHs()
                if 2 < len(side) < molecule.GetNumAtoms():
                    yield tuple(counts)


class LogP:
    def predict(self, structures, method):
        return RetentionOrder(np.array([Crippen.MolLogP(Chem.MolFromSmiles(text)) for text in structures.smiles()]))

    def known_columns(self):
        return []


@dataclass
class Line:
    """A straight line, except that it remembers each anchor's own time: a feature that supports itself shows."""

    slope: np.ndarray = None
    known: dict = None
    trust: np.ndarray = None

    def fit(self, anchors, order, method):
        if len(anchors.rt_min) < 4:
            raise InputError("a line needs four anchors")
        known = dict(zip(anchors.structures.keys, anchors.rt_min, strict=True))
        return Line(np.polyfit(order.roi, anchors.rt_min, 1), known, np.ones(len(order.roi)))

    def predict(self, structures, order):
        line = np.polyval(self.slope, order.roi)
        median = np.array([self.known.get(key, time) for key, time in zip(structures.keys, line, strict=True)])
        return RetentionTimes(median, median - 0.5, median + 0.5, [""] * len(median))


class Toys:
    @hookimpl
    def elute_spectrum_predictors(self):
        return [Provider("cleaving", "", lambda setup: Cleaving())]

    @hookimpl
    def elute_roi_predictors(self):
        return [Provider("crippen", "", lambda setup: LogP())]

    @hookimpl
    def elute_calibrators(self):
        return [Provider("memory", "", lambda setup: Line())]


@pytest.fixture(autouse=True)
def toys():
    plugin = Toys()
    registry.manager().register(plugin)
    yield TOYS
    registry.manager().unregister(plugin)


def isomers(carbons):
    """Amino ethers and amino alcohols, all of one formula."""
    return [
        "C" * left + bridge + "C" * (carbons - left - 2) + end
        for left in range(2, carbons - 3)
        for bridge, end in (("OCC", "N"), ("NCC", "O"), ("C(O)C", "N"))
    ]


def simulated_spectrum(name, smiles, adduct="[M+H]+", energy=35.0, offset_ppm=0.0, width_ppm=2.0):
    random, structures, ion = (
        np.random.default_rng(zlib.crc32(name.encode())),
        Structures.parse([smiles]),
        adduct_named(adduct),
    )
    predicted = Cleaving().predict(structures, [ion], [[Collision((energy,), "NCE")]])
    mz = predicted.mz * (1 + 1e-6 * offset_ppm) + 2e-4 * width_ppm * random.normal(size=len(predicted.mz))
    order = np.argsort(mz)
    rt_min = 4 + 1.5 * LogP().predict(structures, None).roi[0] + 0.1 * random.normal()
    precursor_mz = ion.mz(structures.masses_da[0]) * (1 + 1e-6 * offset_ppm)
    collision = Collision((35.0,), "NCE")
    return Spectrum(name, mz[order], predicted.intensity[order, 0], precursor_mz, ion.polarity, rt_min, "", collision)


@dataclass
class Simulated:
    candidates: pd.DataFrame  # with the column `right`
    spectra: list

    def rerank(self, candidates=None, **options):
        given = self.candidates if candidates is None else candidates
        return elute.rerank(given, **{"spectra": self.spectra, **TOYS, **options})

    def without_fragments(self):
        bare = [replace(one, mz=np.array([one.precursor_mz]), intensity=np.ones(1)) for one in self.spectra]
        return replace(self, spectra=bare)


def simulated_study(features=24, **conditions):
    rows, spectra = [], []
    for at in range(features):
        options = isomers(8 + at % 12)
        answer = options[(5 * at + at // 12) % len(options)]
        spectra.append(simulated_spectrum(f"F{at}", answer, **conditions))
        rows += [(f"F{at}", smiles, smiles == answer) for smiles in options]
    return Simulated(pd.DataFrame(rows, columns=["feature_id", "smiles", "right"]), spectra)


@pytest.fixture
def study():
    return simulated_study()


@pytest.fixture
def simulate():
    return simulated_study


@pytest.fixture
def spectrum_of():
    return simulated_spectrum


@pytest.fixture
def rerank():
    return partial(elute.rerank, **TOYS)
