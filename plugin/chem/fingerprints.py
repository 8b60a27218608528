"""Circular fingerprints and their similarity."""

import numpy as np

from elute.arrays import Array, Floats, Ints
from elute.chem.graphs import AROMATIC, DEGREE, ELEMENT, HYDROGENS, MOST_ATOMS, NEIGHBOURS, RING, UNSATURATION
from elute.chem.topology import scramble
from elute.kernels import kernel

RADII = 3  # an atom alone, with its neighbours, and with theirs
WORDS = 32


@kernel
def environments(graph: Ints, hashes: Array) -> None:
    """Fill `hashes[radius, atom]` with a hash of each atom's surroundings."""
    for atom in range(len(graph)):
        kind = 2 * graph[atom, AROMATIC] + (graph[atom, RING] > 0)
        for column in (ELEMENT, HYDROGENS, DEGREE, UNSATURATION):
            kind = kind * 128 + graph[atom, column]
        hashes[0, atom] = scramble(np.uint64(kind))
    for radius in range(1, len(hashes)):
        for atom in range(len(graph)):
            total = hashes[radius - 1, atom] * np.uint64(31)
            for slot in range(graph[atom, DEGREE]):
                total += hashes[radius - 1, graph[atom, NEIGHBOURS + slot]]
            hashes[radius, atom] = scramble(total)


@kernel
def fingerprints(atoms: Ints, start: Ints) -> Array:
    """Each repeat of an environment sets a further bit, so homologues differ."""
    words = np.zeros((len(start) - 1, WORDS), np.uint64)
    hashes = np.empty((RADII, MOST_ATOMS), np.uint64)
    for row in range(len(words)):
        environments(atoms[start[row] : start[row + 1]], hashes)
        for radius in range(RADII):
            for atom in range(start[row + 1] - start[row]):
                repeats = 0
                for earlier in range(atom):
                    repeats += hashes[radius, earlier] == hashes[radius, atom]
                bit = scramble(hashes[radius, atom] + np.uint64(repeats)) % np.uint64(64 * WORDS)
                words[row, bit >> np.uint64(6)] |= np.uint64(1) << (bit & np.uint64(63))
    return words


@kernel
def count_bits(word: np.uint64) -> int:
    # The compiler turns this idiom into one instruction.
    word -= (word >> np.uint64(1)) & np.uint64(0x5555555555555555)
    word = (word & np.uint64(0x3333333333333333)) + ((word >> np.uint64(2)) & np.uint64(0x3333333333333333))
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64((word * np.uint64(0x0101010101010101)) >> np.uint64(56))  # type: ignore[return-value]


@kernel
def tanimoto(first: Array, second: Array) -> Floats:
    """[row of first, row of second]: shared bits as a share of all bits; 0 for empty fingerprints."""
    similarity = np.empty((len(first), len(second)), np.float32)
    for a in range(len(first)):
        for b in range(len(second)):
            shared, either = 0, 0
            for word in range(WORDS):
                shared += count_bits(first[a, word] & second[b, word])
                either += count_bits(first[a, word] | second[b, word])
            similarity[a, b] = shared / max(either, 1)
    return similarity
