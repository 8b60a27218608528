"""The pieces that a molecule can lose, and the fragments that remain.

A cut is one chain bond, or two bonds that open a ring. Either side of a cut is a piece. A fragment is the molecule
less up to three pieces. Costs only choose which of them the network sees; it scores them afresh.
"""

import numpy as np

from elute.arrays import Array, Ints, Whole
from elute.chem.formulas import ATOMIC_NUMBERS, ELEMENTS, HYDROGEN
from elute.chem.graphs import AROMATIC, BONDS, DEGREE, ELEMENT, HYDROGENS, NEIGHBOURS, UNSATURATION
from elute.kernels import kernel
from elute.models.spectra.selection import ELEMENT_KEYS, cheapest, empty_table, slot_of

# Columns of a bond. Bonds with equal CYCLES lie on the same rings; BELOW (two words) marks the atoms under a bond
# of the spanning tree.
UPPER, LOWER, KIND, COST, CYCLES, BELOW = range(6)
# Columns of a piece. A chain cut names its bond twice; ATOMS is two words. Piece 0 is empty.
FIRST_BOND, SECOND_BOND, PIECE_COST, RING_CYCLES, KEY, ATOMS = range(6)
# Columns of a fragment: three pieces, then its cost. Fragment 0 is a placeholder, and 1 the whole molecule.
MOST_PIECES = FRAGMENT_COST = 3

_ELEMENT_COLUMNS = np.zeros(128, np.int64)
_ELEMENT_COLUMNS[ATOMIC_NUMBERS] = range(len(ELEMENTS))
_PIECES_IN_THREES = 26
_DEAREST_FRAGMENT = 58
_REPEATED_FORMULA_COST = 7


@kernel
def _bond_cost(graph: Ints, a: Whole, b: Whole, kind: int) -> int:
    heteroatoms: int = (graph[a, ELEMENT] != 6) + (graph[b, ELEMENT] != 6)
    if graph[a, AROMATIC] and graph[b, AROMATIC]:
        return 17 - 5 * heteroatoms
    if kind != 1:
        return 30 if kind == 3 else 20 - 5 * heteroatoms
    if heteroatoms:
        return 8 if graph[a, AROMATIC] or graph[b, AROMATIC] else 6
    is_activated = False
    for atom in (a, b):
        for slot in range(graph[atom, DEGREE]):
            other = np.int64(graph[atom, NEIGHBOURS + slot])
            is_activated |= graph[other, ELEMENT] != 6 or graph[other, UNSATURATION] > 0
    return 9 if is_activated else 13


@kernel
def find_bonds(graph: Ints) -> Ints:
    """The bonds of a spanning tree from the root down, then those that close rings."""
    size = len(graph)
    bonds = np.zeros((3 * size + 1, BELOW + 2), np.int64)
    place, queue = np.zeros(size, np.int64), np.zeros(size, np.int64)  # atom `queue[n]` hangs from bond n - 1
    place[0], reached, count = 1, 1, size - 1
    for head in range(size):
        atom = queue[head]
        for slot in range(graph[atom, DEGREE]):
            other = np.int64(graph[atom, NEIGHBOURS + slot])
            if not place[other]:
                bond, queue[reached], place[other] = reached - 1, other, reached + 1
                bonds[bond, BELOW + (other >> 6)] = 1 << (other & 63)
                reached += 1
            elif place[other] > place[atom]:
                bond, cycle = count, 1 << (count - size + 1)
                count += 1
                for touched in (bond, place[atom] - 2, place[other] - 2):  # the root's -1 is a spare row
                    bonds[touched, CYCLES] ^= cycle
            else:
                continue
            bonds[bond, UPPER], bonds[bond, LOWER], bonds[bond, KIND] = atom, other, graph[atom, BONDS + slot]
            bonds[bond, COST] = _bond_cost(graph, atom, other, graph[atom, BONDS + slot])
    for bond in range(size - 2, -1, -1):
        for column in range(CYCLES, BELOW + 2):
            bonds[place[bonds[bond, UPPER]] - 2, column] ^= bonds[bond, column]
    return bonds[:count]


@kernel
def holds(pieces: Ints, piece: int, atom: int) -> bool:
    return bool((pieces[piece, ATOMS + (atom >> 6)] >> (atom & 63)) & 1)


@kernel
def find_pieces(graph: Ints, bonds: Ints, most: int) -> tuple[Ints, Array]:
    """The cheapest pieces, and their formulas. The formula of piece 0 is the whole molecule's."""
    cuts, count = np.empty((3, len(bonds) * (len(bonds) + 1) // 2), np.int64), 0
    for first in range(len(bonds)):
        cycles = bonds[first, CYCLES]
        for second in range(first + 1, len(bonds)) if cycles else range(first, first + 1):
            if bonds[second, CYCLES] == cycles:
                cost = bonds[first, COST] + bonds[second, COST] - 2 if cycles else bonds[first, COST]
                cuts[FIRST_BOND, count], cuts[SECOND_BOND, count], cuts[PIECE_COST, count] = first, second, cost
                count += 1
    chosen = cheapest(cuts[PIECE_COST, :count], (most - 1) // 2)
    pieces = np.zeros((2 * len(chosen) + 1, ATOMS + 2), np.int64)
    for piece in range(1, len(pieces)):
        for column in (FIRST_BOND, SECOND_BOND, PIECE_COST):
            pieces[piece, column] = cuts[column, chosen[(piece - 1) // 2]]
        first, second = pieces[piece, FIRST_BOND], pieces[piece, SECOND_BOND]
        pieces[piece, RING_CYCLES] = bonds[first, CYCLES]
        for word in range(2):
            side = bonds[first, BELOW + word] ^ (bonds[second, BELOW + word] if second != first else 0)
            in_word = min(max(len(graph) - 64 * word, 0), 64)
            pieces[piece, ATOMS + word] = side if piece % 2 else side ^ (-1 if in_word == 64 else (1 << in_word) - 1)
    formulas = np.zeros((len(pieces), len(ELEMENT_KEYS)), np.int16)
    for atom in range(len(graph)):
        column, hydrogens = _ELEMENT_COLUMNS[graph[atom, ELEMENT]], graph[atom, HYDROGENS]
        for piece in range(len(pieces)):
            is_in = piece == 0 or holds(pieces, piece, atom)
            formulas[piece, column] += is_in
            formulas[piece, HYDROGEN] += is_in * hydrogens
            pieces[piece, KEY] += ELEMENT_KEYS[column] * is_in * (piece > 0)
    return pieces, formulas


@kernel
def _are_apart(pieces: Ints, a: int, b: int) -> bool:
    """Whether both can be lost: they share no atom, and come from different cuts and rings."""
    shared = (pieces[a, ATOMS] & pieces[b, ATOMS]) | (pieces[a, ATOMS + 1] & pieces[b, ATOMS + 1])
    if shared or (a + 1) // 2 == (b + 1) // 2:
        return False
    return bool(not pieces[a, RING_CYCLES] or pieces[a, RING_CYCLES] != pieces[b, RING_CYCLES])


@kernel
def find_fragments(pieces: Ints, most: int) -> Ints:
    """The cheapest fragments, spread over formulas."""
    room = len(pieces) * (len(pieces) + 1) // 2 + _PIECES_IN_THREES**3 // 6 + 2
    found, count = np.empty((MOST_PIECES + 1, room), np.int32), 1
    found[:, 0] = 0
    for a in range(1, len(pieces)):
        for b in range(a):
            cost = pieces[a, PIECE_COST] + pieces[b, PIECE_COST]
            if b and cost > _DEAREST_FRAGMENT:
                break
            if b and not _are_apart(pieces, a, b):
                continue
            for c in range(b if b and a <= _PIECES_IN_THREES else 1):
                if not c or (_are_apart(pieces, a, c) and _are_apart(pieces, b, c)):
                    found[0, count], found[1, count], found[2, count] = a, b, c
                    found[FRAGMENT_COST, count] = cost + pieces[c, PIECE_COST] + 4 * (c > 0) if b else cost // 2
                    count += 1
    table, keys, repeats = empty_table(count), np.empty(count + 1, np.int64), np.zeros(count + 1, np.int64)
    costs = np.empty(count, np.int64)
    for at in range(count):
        costs[at] = found[FRAGMENT_COST, at]
    for at in cheapest(costs, count):
        keys[at + 1] = pieces[found[0, at], KEY] + pieces[found[1, at], KEY] + pieces[found[2, at], KEY]
        slot = slot_of(table, keys, keys[at + 1])
        table[slot] = table[slot] or at + 1
        costs[at] += _REPEATED_FORMULA_COST * repeats[table[slot]]
        repeats[table[slot]] += 1
    chosen = cheapest(costs, most - 1)
    fragments = np.zeros((len(chosen) + 1, MOST_PIECES + 1), np.int64)
    for place, at in enumerate(chosen):
        for column in range(MOST_PIECES + 1):
            fragments[place + 1, column] = found[column, at]
    return fragments
