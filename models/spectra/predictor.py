"""Fragment spectra from the graph network."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from elute.arrays import Array, Flags, Floats
from elute.chem.adducts import Adduct
from elute.chem.collisions import Collision
from elute.chem.formulas import ELEMENTS
from elute.chem.structures import Structures
from elute.models.atoms import batches_by_size
from elute.models.bundle import Bundle
from elute.models.runtime import Network
from elute.models.spectra.conditions import COLLISION_FEATURES, collision_features, steps
from elute.models.spectra.features import Room, spectrum_inputs
from elute.models.spectra.precursors import Precursors
from elute.models.spectra.vocabulary import Vocabulary
from elute.records.spectra import PredictedSpectra

HEAVIEST_DA = 1500
_ATOMS_AT_ONCE = 256
_FEW_STRUCTURES = 300  # of an adduct, in the training data


class GraphSpectra:
    def __init__(self, bundle: Bundle, device: str = "cpu") -> None:
        self._network = Network(bundle.network, device)
        self._vocabulary, self._room = Vocabulary.from_arrays(bundle.arrays), Room(*bundle.description["room"])
        self._structures_by_adduct: dict[str, int] = bundle.description["adducts"]

    def predict(
        self,
        structures: Structures,
        adducts: Sequence[Adduct],
        collisions: Sequence[Sequence[Collision]],
        most_peaks: int | None = None,
    ) -> PredictedSpectra:
        count = len(collisions[0]) if len(structures) else 0
        parts: list[tuple[Array, ...]] = [
            (np.empty(0, int), np.empty(0), np.empty((0, count), np.float32), np.empty((0, len(ELEMENTS)), "i2"))
        ]
        remarks: list[str] = []
        if len(structures):
            precursors = Precursors.of(structures, adducts)
            is_predicted = precursors.are_possible & (structures.masses_da <= HEAVIEST_DA)
            energies, mixing = _as_single_energies(collisions)
            for rows, size in batches_by_size(structures, _ATOMS_AT_ONCE, is_predicted):
                inputs, ions = spectrum_inputs(structures, precursors, rows, size, self._vocabulary, self._room)
                intensity = mixing[rows] @ self._network(inputs | {"collisions": energies[rows]})
                is_peak = (ions.mz > 0) & _are_strongest(intensity.max(axis=1), most_peaks)
                peaks = (_where(is_peak, x) for x in (ions.mz, intensity.transpose(0, 2, 1), ions.formulas))
                parts.append((rows.repeat(is_peak.sum(1)), *peaks))
            remarks = self._remarks(structures, adducts, is_predicted.tolist())
        owners, mz, intensity, formulas = map(np.concatenate, zip(*parts, strict=True))
        order = np.argsort(owners, kind="stable")
        start = np.searchsorted(owners[order], np.arange(len(structures) + 1))
        return PredictedSpectra(start, mz[order], intensity.take(order, 0), formulas.take(order, 0), remarks)

    def _remarks(self, structures: Structures, adducts: Sequence[Adduct], is_predicted: list[bool]) -> list[str]:
        masses_da, charges, remarks = structures.masses_da.tolist(), structures.charges.tolist(), []
        for adduct, mass_da, charge, has_peaks in zip(adducts, masses_da, charges, is_predicted, strict=True):
            name = adduct.for_charge(charge).name
            if has_peaks:
                is_thin = self._structures_by_adduct.get(name, 0) < _FEW_STRUCTURES
                remarks.append(f"few training spectra are of {name}" if is_thin else "")
            elif mass_da <= HEAVIEST_DA:
                remarks.append(f"the structure cannot form {name}")
            else:
                why = f"above {HEAVIEST_DA:,} Da" if mass_da > HEAVIEST_DA else "for a labelled structure"
                remarks.append(f"no spectrum is predicted {why}")
        return remarks


def _where(is_kept: Flags, values: Array) -> Array:
    """`values[is_kept]`, several times faster."""
    return values.reshape(is_kept.size, *values.shape[2:]).compress(is_kept.ravel(), 0)


def _are_strongest(intensity: Floats, most: int | None) -> Flags | bool:
    if most is None or most >= intensity.shape[1]:
        return True
    return intensity > np.partition(intensity, -most - 1, axis=1)[:, -most - 1, None]


def _as_single_energies(collisions: Sequence[Sequence[Collision]]) -> tuple[Floats, Floats]:
    """The features [structure, energy, feature], and the shares [structure, collision, energy] that mix them."""
    places: dict[tuple[Collision, ...], int] = {}
    place = [places.setdefault(tuple(group), len(places)) for group in collisions]
    split = [[_single_energies(collision) for collision in group] for group in places]
    most = max(sum(map(len, group)) for group in split)
    features = np.zeros((len(split), most, COLLISION_FEATURES), np.float32)
    mixing = np.zeros((len(split), len(split[0]), most), np.float32)
    for row, group in enumerate(split):
        first = 0
        for collision, singles in enumerate(group):
            features[row, first : first + len(singles)] = singles
            mixing[row, collision, first : first + len(singles)] = 1 / len(singles)
            first += len(singles)
    return features[place], mixing[place]


@lru_cache(maxsize=4096)
def _single_energies(collision: Collision) -> Floats:
    """An instrument pools the ions of a stepped or ramped collision, so its spectrum is the mean of theirs."""
    singles = [replace(collision, energies=(energy,), is_ramp=False) for energy in steps(collision)]
    return np.array([collision_features(single) for single in singles or [collision]])
