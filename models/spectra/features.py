"""The spectrum network's inputs, for training and prediction alike."""

from typing import NamedTuple

import numpy as np

from elute.arrays import Array, Floats, Ints, Whole
from elute.chem.formulas import ELECTRON_DA, ELEMENTS, HYDROGEN, MASSES_DA
from elute.chem.graphs import DELOCALISED
from elute.chem.structures import Structures
from elute.kernels import kernel
from elute.models.atoms import atom_inputs
from elute.models.spectra import fragments as cut
from elute.models.spectra.ions import EXPLANATIONS, LINKS, PRECURSOR, find_ions, half_rings
from elute.models.spectra.precursors import KINDS, Precursors
from elute.models.spectra.vocabulary import Vocabulary

# Rare elements share a feature.
_GROUPS = ("C", "H", "N", "O", "S Se", "P As", "F", "Cl", "Br I", "Na K", "B Si")
_GROUP_OF = np.array([next(at for at, group in enumerate(_GROUPS) if symbol in group.split()) for symbol in ELEMENTS])
_LOG_COUNTS = np.log1p(np.arange(1024, dtype=np.float32)) / 2
_ELEMENT_COUNT = len(ELEMENTS)
_FORMULA_FEATURES = len(_GROUPS) + 1

MOLECULE_FEATURES = len(KINDS) + 1
PIECE_FEATURES = _FORMULA_FEATURES + 4
FRAGMENT_FEATURES = _FORMULA_FEATURES + 4
ION_FEATURES = 2 * _FORMULA_FEATURES + 8  # the first is 1 for an ion and 0 for padding


class Ions(NamedTuple):
    """What the network's outputs stand for. Each array starts [structure, ion]; padding has m/z 0."""

    formulas: Array
    mz: Floats


class Room(NamedTuple):
    """How many of each a molecule gets, per atom. With no pieces, only the vocabulary is left."""

    pieces: int
    fragments: int
    ions: int


@kernel
def _room(room: Room, atoms: int) -> tuple[int, int, int]:
    scale = min(max(atoms, 12), 48)
    return room.pieces * scale + 1, room.fragments * scale + 2, room.ions * scale


def spectrum_inputs(
    structures: Structures, precursors: Precursors, rows: Ints, size: int, vocabulary: Vocabulary, room: Room
) -> tuple[dict[str, Array], Ions]:
    """For these rows, none of which has more than `size` atoms. Indices count within a structure."""
    count, (pieces, fragments, ions) = len(rows), _room(room, size)
    arrays: dict[str, Array] = {
        "piece_atoms": np.zeros((count, pieces, 3, size), np.float32),  # its atoms, its cut ends, and those opposite
        "pieces": np.zeros((count, pieces, PIECE_FEATURES), np.float32),
        "fragment_pieces": np.zeros((count, cut.MOST_PIECES, fragments), np.int32),
        "fragments": np.zeros((count, fragments, FRAGMENT_FEATURES), np.float32),
        "explanations": np.zeros((count, EXPLANATIONS, ions), np.int32),
        "entries": np.zeros((count, ions, 2), np.int32),
        "links": np.zeros((count, ions, LINKS), np.int32),
        "ions": np.zeros((count, ions, ION_FEATURES), np.float32),
    }
    found = Ions(np.zeros((count, ions, len(ELEMENTS)), np.int16), np.zeros((count, ions)))
    _fill(structures.atoms, structures.start, precursors, rows, vocabulary, room, found, *arrays.values())
    molecule = np.eye(MOLECULE_FEATURES, dtype=np.float32)[precursors.kinds[rows]]
    molecule[:, -1] = precursors.polarities[rows]
    return atom_inputs(structures, rows, size) | {"molecule": molecule} | arrays, found


@kernel
def _fill(
    atoms: Ints,
    start: Ints,
    precursors: Precursors,
    rows: Ints,
    vocabulary: Vocabulary,
    room: Room,
    found: Ions,
    piece_atoms: Floats,
    piece_features: Floats,
    fragment_pieces: Ints,
    fragment_features: Floats,
    explanations: Ints,
    entries: Ints,
    links: Ints,
    ion_features: Floats,
) -> None:
    for at, row in enumerate(rows):
        graph, core = atoms[start[row] : start[row + 1]], precursors.cores[row]
        most_pieces, most_fragments, most_ions = _room(room, len(graph))
        bonds = cut.find_bonds(graph)
        pieces, piece_formulas = cut.find_pieces(graph, bonds, most_pieces)
        _describe_pieces(len(graph), bonds, pieces, piece_formulas, piece_atoms[at], piece_features[at])
        fragments = cut.find_fragments(pieces, most_fragments)
        formulas = _describe_fragments(fragments, pieces, piece_formulas, fragment_pieces[at], fragment_features[at])
        is_cluster = False
        for element in range(_ELEMENT_COUNT):
            found.formulas[at, PRECURSOR, element] = precursors.formulas[row, element]
            is_cluster |= precursors.formulas[row, element] != core[element]
        polarity = precursors.polarities[row]
        count = find_ions(
            fragments,
            formulas,
            core,
            precursors.shifts[row],
            is_cluster,
            polarity,
            vocabulary,
            most_ions,
            found.formulas[at],
            explanations[at],
            entries[at],
            links[at],
        )
        _describe_ions(found.formulas[at, :count], PRECURSOR + is_cluster, polarity, ion_features[at], found.mz[at])
        found.mz[at, PRECURSOR] = precursors.mz[row]


@kernel
def _describe_formula(formulas: Array, row: int, features: Floats, first: Whole) -> None:
    for element in range(_ELEMENT_COUNT):
        features[row, first + _GROUP_OF[element]] += _LOG_COUNTS[min(max(formulas[row, element], 0), 1023)]
    features[row, first + _FORMULA_FEATURES - 1] = min(half_rings(formulas, row), 40) / 10


@kernel
def _describe_pieces(size: int, bonds: Ints, pieces: Ints, formulas: Array, atoms: Floats, features: Floats) -> None:
    for piece in range(1, len(pieces)):
        for atom in range(size):
            atoms[piece, 0, atom] = cut.holds(pieces, piece, atom)
        _describe_formula(formulas, piece, features, 4)
        for column in range(2 if pieces[piece, cut.RING_CYCLES] else 1):
            bond = pieces[piece, cut.FIRST_BOND + column]
            for end in (cut.UPPER, cut.LOWER):
                atoms[piece, 1 if cut.holds(pieces, piece, bonds[bond, end]) else 2, bonds[bond, end]] += 1
            kind = bonds[bond, cut.KIND]
            features[piece, 0 if kind == 1 else 1 if kind == DELOCALISED else 2] += 1
            features[piece, 3] = column


@kernel
def _describe_fragments(fragments: Ints, pieces: Ints, piece_formulas: Array, lost: Ints, features: Floats) -> Array:
    """Also returns their formulas."""
    formulas = np.zeros((len(fragments), _ELEMENT_COUNT), np.int16)
    for fragment in range(1, len(fragments)):
        for element in range(_ELEMENT_COUNT):
            formulas[fragment, element] = piece_formulas[0, element]
        for column in range(cut.MOST_PIECES):
            piece = lost[column, fragment] = fragments[fragment, column]
            if piece:
                features[fragment, 2 if pieces[piece, cut.RING_CYCLES] else 1] += 1
                for element in range(_ELEMENT_COUNT):
                    formulas[fragment, element] -= piece_formulas[piece, element]
        features[fragment, 0] = 1
        features[fragment, 3] = formulas[fragment, 0] / piece_formulas[0, 0]
        _describe_formula(formulas, fragment, features, 4)
    return formulas


@kernel
def _describe_ions(formulas: Array, core: int, polarity: int, features: Floats, mz: Floats) -> None:
    losses = np.empty_like(formulas)
    features[PRECURSOR, 0] = features[PRECURSOR, 1] = features[core, 2] = 1
    for ion in range(core, len(formulas)):
        mass_da = -polarity * ELECTRON_DA
        for element in range(_ELEMENT_COUNT):
            losses[ion, element] = formulas[core, element] - formulas[ion, element]
            mass_da += MASSES_DA[element] * formulas[ion, element]
        mz[ion] = mass_da
        features[ion, 0] = 1
        features[ion, 3] = half_rings(formulas, ion) % 2
        features[ion, 4] = mass_da / mz[core]
        features[ion, 5] = min(mass_da, 1000) / 300
        features[ion, 6] = min(max((60 - mass_da) / 10, 0), 1) + (mass_da < 50)  # where most scans start
        features[ion, 7] = min(formulas[ion, HYDROGEN] / (formulas[ion, 0] + 1), 3)
        _describe_formula(formulas, ion, features, 8)
        _describe_formula(losses, ion, features, 8 + _FORMULA_FEATURES)
