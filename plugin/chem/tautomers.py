"""One spelling for the tautomers that databases produce.

Hydrogen moves between N, O and S that share a neighbour (amides, amidines, their sulfur analogues) or a
flat nitrogen ring (azinones, azoles). It never moves to or from carbon, so ketones and enols stay apart.
"""

import numpy as np

from elute.arrays import Flags, Ints
from elute.chem.graphs import BONDS, CHARGE, DEGREE, ELEMENT, HYDROGENS, NEIGHBOURS, RING, UNSATURATION
from elute.chem.topology import alternating_path, canonical_order, set_bond
from elute.kernels import kernel


@kernel
def _is_terminal_on_carbon(graph: Ints, atom: int) -> bool:
    is_chalcogen = graph[atom, ELEMENT] == 8 or graph[atom, ELEMENT] == 16
    return bool(is_chalcogen and graph[atom, DEGREE] == 1 and graph[graph[atom, NEIGHBOURS], ELEMENT] == 6)


@kernel
def _hydrogen_cost(graph: Ints, atom: int) -> int:
    """How unusual a hydrogen is on this atom. It reads nothing that differs between tautomers."""
    if graph[atom, ELEMENT] != 7:
        return 100 if graph[atom, ELEMENT] == 8 else 90
    cost = 50 - (15 if not graph[atom, RING] else 8 if graph[atom, RING] == 5 else 0) - 5 * (graph[atom, DEGREE] == 1)
    for slot in range(graph[atom, DEGREE]):
        neighbour = graph[atom, NEIGHBOURS + slot]
        cost += 2 * (graph[neighbour, ELEMENT] != 6) - (graph[neighbour, DEGREE] == 3)
        for far_slot in range(graph[neighbour, DEGREE]):
            far = graph[neighbour, NEIGHBOURS + far_slot]
            if _is_terminal_on_carbon(graph, far) and graph[neighbour, UNSATURATION]:
                cost -= 12
            elif far != atom and graph[far, ELEMENT] == 7 and not graph[far, RING]:
                cost += 3
    return int(cost)


@kernel
def _merge(group: Ints, a: int, b: int) -> None:
    old, new = group[a], group[b]
    for atom in range(len(group)):
        if group[atom] == old:
            group[atom] = new


@kernel
def _groups(graph: Ints, rings: Ints, is_site: Flags) -> Ints:
    """A label for each atom: sites with equal labels may exchange hydrogens."""
    group = np.empty(len(graph), np.int64)
    for atom in range(len(graph)):
        group[atom] = atom
    for centre in range(len(graph)):
        if graph[centre, UNSATURATION] == 1 and graph[centre, ELEMENT] == 6:
            first = -1
            for slot in range(graph[centre, DEGREE]):
                site = graph[centre, NEIGHBOURS + slot]
                if is_site[site]:
                    first = site if first < 0 else first
                    _merge(group, site, first)
    for ring in range(len(rings)):
        nitrogen = -1
        for atom in rings[ring]:
            nitrogen = atom if atom >= 0 and is_site[atom] else nitrogen
        for atom in rings[ring]:
            for slot in range(graph[atom, DEGREE] if atom >= 0 and nitrogen >= 0 else 0):
                site = graph[atom, NEIGHBOURS + slot]
                if is_site[site]:
                    _merge(group, site, nitrogen)
    return group


@kernel
def settle_hydrogens(graph: Ints, rings: Ints) -> None:
    """Move each mobile hydrogen to the cheapest site that it can reach; canonical order settles ties."""
    size = len(graph)
    is_site, cost, colours = np.zeros(size, np.bool_), np.zeros(size, np.int64), np.zeros(size, np.int64)
    for atom in range(size):
        can_hold = (graph[atom, ELEMENT] == 7 and graph[atom, DEGREE] <= 2) or _is_terminal_on_carbon(graph, atom)
        is_site[atom] = can_hold and not graph[atom, CHARGE] and graph[atom, UNSATURATION] <= 1
        cost[atom] = size * _hydrogen_cost(graph, atom) if is_site[atom] else 0
        colours[atom] = 0 if is_site[atom] else graph[atom, HYDROGENS]
    group, path = _groups(graph, rings, is_site), np.empty(size + 1, np.int64)
    has_moved, is_ranked = True, False
    while has_moved:
        has_moved = False
        for donor in range(size):
            for acceptor in range(size if is_site[donor] and graph[donor, HYDROGENS] else 0):
                if group[acceptor] != group[donor] or graph[donor, UNSATURATION] or not graph[acceptor, UNSATURATION]:
                    continue
                if cost[acceptor] == cost[donor] and not is_ranked:
                    is_ranked = True
                    for rank, atom in enumerate(canonical_order(graph, colours)):
                        cost[atom] += rank
                bonds = alternating_path(graph, donor, acceptor, path) if cost[acceptor] < cost[donor] else 0
                for at in range(bonds):
                    set_bond(graph, BONDS, path[at], path[at + 1], 2 - at % 2)
                if bonds:
                    graph[donor, HYDROGENS] -= 1
                    graph[acceptor, HYDROGENS] += 1
                    graph[donor, UNSATURATION], graph[acceptor, UNSATURATION], has_moved = 1, 0, True
