"""Rings, conjugation and canonical order in a graph of `elute.chem.graphs`."""

import numpy as np

from elute.arrays import Array, Ints, Whole
from elute.chem.graphs import (
    BOND_RINGS,
    BONDS,
    CHARGE,
    DEGREE,
    DELOCALISED,
    ELEMENT,
    NEIGHBOURS,
    RING,
    UNSATURATION,
)
from elute.kernels import kernel

_MOST_SEARCH_STEPS = 20_000  # only fullerenes and their like use them up


@kernel
def scramble(value: np.uint64) -> np.uint64:
    """SplitMix64's mixing step."""
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9) + np.uint64(1)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@kernel
def set_bond(graph: Ints, block: Whole, a: Whole, b: Whole, value: Whole) -> None:
    """Write a property of a bond, in the rows of both its atoms."""
    for _ in range(2):
        for slot in range(graph[a, DEGREE]):
            if graph[a, NEIGHBOURS + slot] == b:
                graph[a, block + slot] = value
        a, b = b, a


@kernel
def mark_ring_sizes(graph: Ints) -> None:
    """A bond's smallest ring is the shortest way between its atoms that avoids it."""
    size = len(graph)
    distance, queue = np.empty(size, np.int64), np.empty(size, np.int64)
    for a in range(size):
        for slot in range(graph[a, DEGREE]):
            b = graph[a, NEIGHBOURS + slot]
            if b < a or graph[a, DEGREE] == 1 or graph[b, DEGREE] == 1:
                continue
            distance[:] = 0
            distance[a], queue[0], head, tail = 1, a, 0, 1
            while head < tail and not distance[b]:
                atom = queue[head]
                head += 1
                for step in range(graph[atom, DEGREE]):
                    other = graph[atom, NEIGHBOURS + step]
                    if not distance[other] and (atom != a or other != b):
                        distance[other], queue[tail] = distance[atom] + 1, other
                        tail += 1
            ring = min(distance[b], 127)
            if ring:
                set_bond(graph, BOND_RINGS, a, b, ring)
                for atom in (a, b):
                    if not 0 < graph[atom, RING] < ring:
                        graph[atom, RING] = ring


@kernel
def flat_rings(graph: Ints) -> Ints:
    """The five- and six-membered rings whose atoms all have a p orbital to give; rows end in -1 if short."""
    rings, count = np.empty((4 * len(graph), 6), np.int64), 0
    path, tried = np.empty(6, np.int64), np.empty(6, np.int64)
    is_flat = np.empty(len(graph), np.bool_)
    for atom in range(len(graph)):
        gives = graph[atom, UNSATURATION] == 1 or graph[atom, ELEMENT] != 6
        is_flat[atom] = gives and 0 < graph[atom, RING] <= 6 and graph[atom, DEGREE] <= 3
    for first in range(len(graph)):
        path[0], tried[0], depth = first, 0, 0 if is_flat[first] else -1
        while depth >= 0:
            if tried[depth] == graph[path[depth], DEGREE]:
                depth -= 1
                continue
            atom = graph[path[depth], NEIGHBOURS + tried[depth]]
            tried[depth] += 1
            if atom == first and depth >= 4 and path[1] < path[depth] and count < len(rings):
                for at in range(6):
                    rings[count, at] = path[at] if at <= depth else -1
                count += 1
            is_new = atom > first and is_flat[atom] and depth < 5
            for at in range(depth):
                is_new = is_new and path[at] != atom
            if is_new:
                depth += 1
                path[depth], tried[depth] = atom, 0
    return rings[:count]


@kernel
def alternating_path(graph: Ints, source: int, target: int, path: Ints) -> int:
    """Find single, double, ..., single, double bonds from `source` to `target`; the number of bonds, or 0.

    If `target` is `source`, the path is a ring around which the double bonds can turn.
    """
    tried, on_path = np.zeros(len(graph) + 1, np.int64), np.zeros(len(graph), np.bool_)
    path[0], on_path[source], depth = source, True, 0
    for _ in range(_MOST_SEARCH_STEPS):
        atom, slot = path[depth], tried[depth]
        if slot == graph[atom, DEGREE]:
            if depth == 0:
                break
            on_path[atom] = False
            depth -= 1
            continue
        tried[depth] += 1
        other = graph[atom, NEIGHBOURS + slot]
        if graph[atom, BONDS + slot] != 1 + depth % 2:
            continue
        if other == target and depth % 2:
            path[depth + 1] = other
            return depth + 1
        if not on_path[other] and graph[other, UNSATURATION] == 1:
            depth += 1
            path[depth], tried[depth], on_path[other] = other, 0, True
    return 0


@kernel
def mark_delocalised(graph: Ints) -> None:
    """Give one kind to all bonds that some other Kekulé structure would draw differently."""
    marked, path = graph.copy(), np.empty(len(graph) + 1, np.int64)
    for a in range(len(graph)):
        if graph[a, UNSATURATION] != 1 or not graph[a, RING]:
            continue
        for slot in range(graph[a, DEGREE]):
            b = graph[a, NEIGHBOURS + slot]
            if b < a or marked[a, BONDS + slot] != 1 or not graph[a, BOND_RINGS + slot] or graph[b, UNSATURATION] != 1:
                continue
            # Hide the atom's other single bonds, so that the ring found leaves by this one.
            for other in range(graph[a, DEGREE]):
                if other != slot and graph[a, BONDS + other] == 1:
                    graph[a, BONDS + other] = 0
            bonds = alternating_path(graph, a, a, path)
            for other in range(graph[a, DEGREE]):
                graph[a, BONDS + other] = max(graph[a, BONDS + other], 1)
            for at in range(bonds):
                set_bond(marked, BONDS, path[at], path[at + 1], DELOCALISED)
    for a in range(len(graph)):
        for slot in range(graph[a, DEGREE]):
            graph[a, BONDS + slot] = marked[a, BONDS + slot]


@kernel
def sort_by(keys: Array, order: Ints) -> None:
    """Sort `order` by its entries' `keys`, stably. Insertion: the lists are short, and it compiles at once."""
    for at in range(1, len(order)):
        entry, place = order[at], at
        while place and keys[order[place - 1]] > keys[entry]:
            order[place] = order[place - 1]
            place -= 1
        order[place] = entry


@kernel
def canonical_order(graph: Ints, colours: Ints) -> Ints:
    """The atoms in an order that depends only on their elements, charges, `colours` and connections."""
    size = len(graph)
    label, heard, order = np.empty(size, np.uint64), np.empty(size, np.uint64), np.empty(size, np.int64)
    for atom in range(size):
        kind = ((graph[atom, ELEMENT] * 16 + graph[atom, CHARGE] + 8) * 128 + graph[atom, RING]) * 16 + colours[atom]
        label[atom], order[atom] = scramble(np.uint64(kind)), atom
    classes = 0
    while True:
        for _ in range(2):
            for atom in range(size):
                heard[atom] = scramble(label[atom])
            for atom in range(size):
                total = label[atom] * np.uint64(3)
                for slot in range(graph[atom, DEGREE]):
                    total += heard[graph[atom, NEIGHBOURS + slot]]
                label[atom] = scramble(total)
        sort_by(label, order)
        before, classes, tied = classes, 1, -1
        for at in range(1, size):
            if label[order[at]] != label[order[at - 1]]:
                classes += 1
            else:
                tied = order[at]
        if tied < 0:
            return order
        if classes == before:  # the tied atoms are symmetric, so it does not matter which is singled out
            label[tied] += np.uint64(1)
