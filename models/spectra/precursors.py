"""How the network sees an adduct: as one of a few kinds, with a singly charged core that does the fragmenting."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from elute.arrays import Array, Floats, Ints
from elute.chem.adducts import Adduct, adduct_named
from elute.chem.formulas import ELEMENTS, HYDROGEN, MASSES_DA, ion_mz
from elute.chem.structures import Structures

KINDS = range(7)
PROTONATED, RADICAL_CATION, METAL, POSITIVE_CLUSTER, IN_SOURCE_LOSS, DEPROTONATED, NEGATIVE_CLUSTER = KINDS
SHIFTS = 8

_METALS = [ELEMENTS.index("Na"), ELEMENTS.index("K")]


class Precursors(NamedTuple):
    """One for each structure."""

    kinds: Ints
    polarities: Ints
    formulas: Array  # of the whole ion
    mz: Floats
    cores: Array  # what is left once ammonia, an acid, a second molecule or a second proton has gone
    shifts: Array  # [structure, shift, element]: the atoms that a fragment may gain as it becomes an ion

    @classmethod
    def of(cls, structures: Structures, adducts: Sequence[Adduct]) -> Self:
        places: dict[tuple[Adduct, int], int] = {}
        place = [
            places.setdefault(pair, len(places)) for pair in zip(adducts, structures.charges.tolist(), strict=True)
        ]
        kinds, molecules, changes, charges, core_changes, shifts = (
            np.array(column)[place] for column in zip(*(_view(*pair) for pair in places), strict=True)
        )
        formulas = molecules[:, None] * structures.formulas + changes
        cores = structures.formulas + core_changes
        mz = ion_mz(formulas, charges)
        return cls(kinds, np.sign(charges), formulas.astype(np.int16), mz, cores.astype(np.int16), shifts)

    @property
    def are_possible(self) -> Array:
        """False where the molecule lacks what its adduct removes."""
        return np.minimum(self.formulas, self.cores).min(axis=1) >= 0


@lru_cache(maxsize=1024)
def _view(adduct: Adduct, own_charge: int) -> tuple[int, int, tuple[int, ...], int, Ints, Array]:
    ion = adduct.for_charge(own_charge)
    plain = np.array(adduct_named("[M+H]+" if ion.charge > 0 else "[M-H]-").for_charge(own_charge).change)
    change = np.array(ion.change)
    metal = np.zeros(len(ELEMENTS), int)
    if ion.charge > 0 and change[_METALS].any():
        metal[_METALS[int(np.argmax(change[_METALS]))]] = 1
    is_cluster = ion.molecules > 1 or abs(ion.charge) > 1 or (change - plain) @ MASSES_DA > 2
    hydrogens = np.arange(SHIFTS) - (4 if ion.charge > 0 else 5)
    if metal.any():
        kind, core, hydrogens = METAL, plain + metal, np.array([-2, -1, 0, 1, -1, 0, 1, 2])
        core[HYDROGEN] -= 1
    elif is_cluster:
        kind, core = POSITIVE_CLUSTER if ion.charge > 0 else NEGATIVE_CLUSTER, plain
    elif ion.charge < 0:
        kind, core = DEPROTONATED, change
    else:
        kind = PROTONATED if (change == plain).all() else IN_SOURCE_LOSS if change.any() else RADICAL_CATION
        core = change
    shifts = np.zeros((SHIFTS, len(ELEMENTS)), np.int16)
    shifts[: SHIFTS // 2] = metal
    shifts[:, HYDROGEN] = hydrogens
    return kind, ion.molecules, ion.change, ion.charge, core, shifts
