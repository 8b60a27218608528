"""What both networks read of a structure's atoms, as arrays padded to one size."""

from collections.abc import Iterator

import numpy as np

from elute.arrays import Array, Flags, Floats, Ints
from elute.chem.fingerprints import environments
from elute.chem.graphs import (
    AROMATIC,
    BOND_RINGS,
    BONDS,
    CHARGE,
    DEGREE,
    DELOCALISED,
    ELEMENT,
    HYDROGENS,
    NEIGHBOURS,
    RING,
    UNSATURATION,
)
from elute.chem.structures import Structures
from elute.kernels import kernel

ATOM_FEATURES = 48  # the first is 1 for an atom and 0 for padding
RELATIONS = 5  # singly bonded, otherwise bonded, two bonds away, three bonds away, anywhere
ENVIRONMENTS = 1 << 14  # hashed surroundings of radius 1 and 2 share a table of this size

_ELEMENT_SLOTS = np.full(128, 11)
_ELEMENT_SLOTS[[6, 7, 8, 16, 15, 9, 17, 35, 53, 14, 5]] = range(11)


def atom_inputs(structures: Structures, rows: Ints, size: int) -> dict[str, Array]:
    """The encoder's inputs for these rows, none of which has more than `size` atoms."""
    atoms = np.zeros((len(rows), size, ATOM_FEATURES), np.float32)
    relations = np.zeros((len(rows), size, RELATIONS, size), np.float32)
    surroundings = np.zeros((len(rows), 2, size), np.int32)
    _fill(structures.atoms, structures.start, rows, atoms, relations, surroundings)
    return {"atoms": atoms, "relations": relations, "surroundings": surroundings}


def batches_by_size(structures: Structures, most_atoms: int, wanted: Flags | None = None) -> Iterator[tuple[Ints, int]]:
    """Rows of nearly equal size, and that size. Small batches stay in the processor's cache."""
    sizes = np.diff(structures.start)
    order = np.argsort(-sizes, kind="stable")
    order = order if wanted is None else order[wanted[order]]
    while len(order):
        size = int(sizes[order[0]])
        rows, order = np.split(order, [max(1, most_atoms // size)])
        yield rows, size


@kernel
def _fill(all_atoms: Ints, start: Ints, rows: Ints, atoms: Floats, relations: Floats, surroundings: Ints) -> None:
    hashes = np.empty((3, atoms.shape[1]), np.uint64)
    for at, row in enumerate(rows):
        graph = all_atoms[start[row] : start[row + 1]]
        environments(graph, hashes)
        for atom in range(len(graph)):
            _describe(graph, atom, atoms[at, atom])
            _relate(graph, atom, relations[at, atom])
            for radius in range(2):
                surroundings[at, radius, atom] = hashes[radius + 1, atom] % np.uint64(ENVIRONMENTS)


@kernel
def _describe(graph: Ints, atom: int, features: Floats) -> None:
    features[0] = 1
    features[1 + _ELEMENT_SLOTS[graph[atom, ELEMENT]]] = 1
    features[13 + min(graph[atom, HYDROGENS], 3)] = 1
    features[17 + min(graph[atom, DEGREE], 4)] = 1
    features[22], features[23] = graph[atom, CHARGE] > 0, graph[atom, CHARGE] < 0
    features[24 + min(graph[atom, UNSATURATION], 2)] = 1
    features[27 + min(max(graph[atom, RING] - 2, 0), 6)] = 1
    features[34] = graph[atom, AROMATIC]
    for slot in range(graph[atom, DEGREE]):
        other, bond = graph[atom, NEIGHBOURS + slot], graph[atom, BONDS + slot]
        element = graph[other, ELEMENT]
        features[35] += 0.5 * (graph[atom, BOND_RINGS + slot] > 0)
        features[36] += 0.5 * (bond == DELOCALISED)
        features[37] += 0.5 * graph[other, AROMATIC]
        features[38] += 0.5 * (graph[other, DEGREE] - 2)
        if element == 8:
            features[39 if bond == 2 else 40 if graph[other, HYDROGENS] else 41] += 1
        elif element == 7:
            features[42 if graph[other, HYDROGENS] else 43] += 1
        elif element != 6:
            features[44 if graph[other, DEGREE] == 1 else 45] += 1
        for step in range(graph[other, DEGREE]):  # is the neighbour a carbonyl, sulfonyl or imine centre?
            beyond = graph[other, NEIGHBOURS + step]
            if beyond != atom and graph[other, BONDS + step] == 2 and graph[beyond, ELEMENT] != 6:
                features[46 if graph[beyond, ELEMENT] == 7 else 47] += 1


@kernel
def _relate(graph: Ints, atom: int, weights: Floats) -> None:
    for first in range(graph[atom, DEGREE]):
        near = graph[atom, NEIGHBOURS + first]
        weights[0 if graph[atom, BONDS + first] == 1 else 1, near] = 1
        for second in range(graph[near, DEGREE]):
            middle = graph[near, NEIGHBOURS + second]
            if middle != atom:
                weights[2, middle] = 0.6
                for third in range(graph[middle, DEGREE]):
                    if graph[middle, NEIGHBOURS + third] != near:
                        weights[3, graph[middle, NEIGHBOURS + third]] = 0.5
    for other in range(len(graph)):
        weights[4, other] = 1 / len(graph)
