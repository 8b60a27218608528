"""From a molecule as it was written to its standard graph."""

import numpy as np

from elute.arrays import Floats, Ints
from elute.chem.graphs import (
    AROMATIC,
    BOND_RINGS,
    BONDS,
    CHARGE,
    DEGREE,
    ELEMENT,
    HYDROGENS,
    MOST_NEIGHBOURS,
    NEIGHBOURS,
    UNSATURATION,
    WIDTH,
)
from elute.chem.tautomers import settle_hydrogens
from elute.chem.topology import canonical_order, flat_rings, mark_delocalised, mark_ring_sizes, set_bond, sort_by
from elute.kernels import kernel


@kernel
def _neutralise(graph: Ints) -> None:
    """Add and remove protons. Charges that balance across a bond stay (nitro), or become a double bond (sulfoxide)."""
    is_paired = np.zeros(len(graph), np.bool_)
    for atom in range(len(graph)):
        for slot in range(graph[atom, DEGREE] if graph[atom, CHARGE] > 0 else 0):
            other = graph[atom, NEIGHBOURS + slot]
            if graph[other, CHARGE] < 0 and graph[atom, CHARGE] > 0:
                if graph[atom, ELEMENT] > 10 and graph[atom, BONDS + slot] == 1:
                    set_bond(graph, BONDS, atom, other, 2)
                    graph[atom, CHARGE] -= 1
                    graph[other, CHARGE] += 1
                elif not is_paired[atom] and not is_paired[other]:
                    is_paired[atom] = is_paired[other] = True
    for atom in range(len(graph)):
        element, charge = graph[atom, ELEMENT], graph[atom, CHARGE]
        is_protonated = charge > 0 and graph[atom, HYDROGENS] >= charge and element != 6
        is_deprotonated = charge < 0 and element != 5 and graph[atom, DEGREE] <= 3
        if not is_paired[atom] and (is_protonated or is_deprotonated):
            graph[atom, HYDROGENS] -= charge
            graph[atom, CHARGE] = 0


@kernel
def _reordered(graph: Ints) -> Ints:
    size = len(graph)
    hydrogens, place = np.empty(size, np.int64), np.empty(size, np.int64)
    for atom in range(size):
        hydrogens[atom] = graph[atom, HYDROGENS]
    for at, atom in enumerate(canonical_order(graph, hydrogens)):
        place[atom] = at
    result, slots = np.zeros((size, WIDTH), np.int8), np.empty(MOST_NEIGHBOURS, np.int64)
    neighbours = np.empty(MOST_NEIGHBOURS, np.uint64)
    for atom in range(size):
        for column in range(NEIGHBOURS):
            result[place[atom], column] = graph[atom, column]
        for slot in range(graph[atom, DEGREE]):
            slots[slot], neighbours[slot] = slot, place[graph[atom, NEIGHBOURS + slot]]
        sort_by(neighbours, slots[: graph[atom, DEGREE]])
        for at in range(graph[atom, DEGREE]):
            result[place[atom], NEIGHBOURS + at] = neighbours[slots[at]]
            result[place[atom], BONDS + at] = graph[atom, BONDS + slots[at]]
            result[place[atom], BOND_RINGS + at] = graph[atom, BOND_RINGS + slots[at]]
    return result


@kernel
def standard_graph(atoms: Ints, bond_orders: Floats) -> Ints:
    """From rows of element, hydrogens and charge, and a Kekulé structure's matrix of bond orders.

    The graph is empty if an atom has too many neighbours.
    """
    graph = np.zeros((len(atoms), WIDTH), np.int64)
    for atom in range(len(atoms)):
        graph[atom, ELEMENT], graph[atom, HYDROGENS], graph[atom, CHARGE] = (
            atoms[atom, 0],
            atoms[atom, 1],
            atoms[atom, 2],
        )
        for other in range(len(atoms)):
            if bond_orders[atom, other] or bond_orders[other, atom]:
                slot = graph[atom, DEGREE]
                if slot == MOST_NEIGHBOURS:
                    return np.zeros((0, WIDTH), np.int8)
                graph[atom, NEIGHBOURS + slot] = other
                graph[atom, BONDS + slot] = min(max(int(bond_orders[atom, other]), 1), 3)
                graph[atom, DEGREE] += 1
    _neutralise(graph)
    for atom in range(len(graph)):
        for slot in range(graph[atom, DEGREE]):
            graph[atom, UNSATURATION] += graph[atom, BONDS + slot] - 1
    mark_ring_sizes(graph)
    rings = flat_rings(graph)
    for ring in range(len(rings)):
        for atom in rings[ring]:
            if atom >= 0:
                graph[atom, AROMATIC] = 1
    settle_hydrogens(graph, rings)
    mark_delocalised(graph)
    return _reordered(graph)
