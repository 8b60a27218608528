"""Descriptors that elute can compute from a structure."""

from collections.abc import Sequence

import numpy as np
from rdkit.Chem import rdMolDescriptors as rdkit

from elute.arrays import Floats
from elute.chem.structures import Structures

COMPUTED = {
    "logp": lambda molecule: rdkit.CalcCrippenDescriptors(molecule)[0],
    "mr": lambda molecule: rdkit.CalcCrippenDescriptors(molecule)[1],
    "mass": rdkit.CalcExactMolWt,
    "tpsa": rdkit.CalcTPSA,
    "donors": rdkit.CalcNumHBD,
    "acceptors": rdkit.CalcNumHBA,
    "rotatable_bonds": rdkit.CalcNumRotatableBonds,
    "aromatic_rings": rdkit.CalcNumAromaticRings,
    "sp3_fraction": rdkit.CalcFractionCSP3,
}


def computed(names: Sequence[str], structures: Structures) -> Floats:
    """[structure, descriptor]; NaN where the structure is not usable."""
    values = np.full((len(structures), len(names)), np.nan)
    for row, molecule in enumerate(structures.molecules()):
        if molecule:
            values[row] = [COMPUTED[name](molecule) for name in names]
    return values
