"""The molecular graph that both networks read: an int8 array with a row for each heavy atom, in canonical order."""

from typing import Any

import numpy as np
from rdkit import Chem

from elute.arrays import Ints

MOST_ATOMS = 128
MOST_NEIGHBOURS = 6

# Columns. UNSATURATION counts pi bonds; RING is the size of the smallest ring, 0 for none.
ELEMENT, HYDROGENS, CHARGE, DEGREE, UNSATURATION, RING, AROMATIC, LABELLED = range(8)
# Each of these starts a block with a column for each neighbour.
NEIGHBOURS = 8
BONDS = NEIGHBOURS + MOST_NEIGHBOURS
BOND_RINGS = BONDS + MOST_NEIGHBOURS
WIDTH = BOND_RINGS + MOST_NEIGHBOURS

# A bond is its order, or this where Kekulé structures disagree about it.
DELOCALISED = 4

NO_GRAPH = np.zeros((0, WIDTH), np.int8)


def to_molecule(graph: Ints) -> Any:
    kinds = (None, Chem.BondType.SINGLE, Chem.BondType.DOUBLE, Chem.BondType.TRIPLE, Chem.BondType.AROMATIC)
    molecule, rows = Chem.RWMol(), graph.tolist()
    for row in rows:
        atom = Chem.Atom(row[ELEMENT])
        atom.SetNumExplicitHs(row[HYDROGENS])
        atom.SetFormalCharge(row[CHARGE])
        atom.SetNoImplicit(True)
        molecule.AddAtom(atom)
    for at, row in enumerate(rows):
        for slot in range(row[DEGREE]):
            if row[NEIGHBOURS + slot] > at:
                molecule.AddBond(at, row[NEIGHBOURS + slot], kinds[row[BONDS + slot]])
    Chem.SanitizeMol(molecule, catchErrors=True)
    return molecule.GetMol()
