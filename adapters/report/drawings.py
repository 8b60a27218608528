"""Structures as coordinates and bonds, which take far less room than finished pictures."""

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem import rdDepictor

from elute.adapters.report.content import Json
from elute.arrays import Ints
from elute.chem import graphs
from elute.chem.structures import Structures

_BOND_LENGTH = 30
_CARBON = 6
_TABLE = Chem.GetPeriodicTable()


def drawings(structures: Structures) -> list[Json | None]:
    """Of the standardised structures; None where there is no graph."""
    distinct, places = structures.distinct()
    with rdBase.BlockLogs():
        drawn = [*map(_drawing, distinct.graphs), None]
    return [drawn[place] for place in places.tolist()]


def _drawing(graph: Ints) -> Json:
    molecule = graphs.to_molecule(graph)
    rdDepictor.Compute2DCoords(molecule, bondLength=_BOND_LENGTH, useRingTemplates=True)
    rdDepictor.StraightenDepiction(molecule)
    rings = molecule.GetRingInfo().AtomRings()
    Chem.KekulizeIfPossible(molecule)
    orders = np.triu(Chem.GetAdjacencyMatrix(molecule, useBO=True)).astype(int)
    ends = np.nonzero(orders)
    atoms = graph[:, [graphs.ELEMENT, graphs.HYDROGENS, graphs.CHARGE]].tolist()
    return {
        "points": molecule.GetConformer().GetPositions()[:, :2].round().astype(int).tolist(),
        "bonds": np.column_stack([*ends, orders[ends]]).tolist(),
        "rings": rings,
        "labels": [
            (at, _TABLE.GetElementSymbol(element), hydrogens, charge)
            for at, (element, hydrogens, charge) in enumerate(atoms)
            if element != _CARBON or charge or len(atoms) == 1
        ],
    }
