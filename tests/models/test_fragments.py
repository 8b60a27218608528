"""The kernels that cut molecules, against plain graph searches."""

from itertools import combinations

import numpy as np
from scipy.sparse.csgraph import connected_components

from elute.chem.adducts import adduct_named
from elute.chem.graphs import DEGREE, NEIGHBOURS
from elute.models.bundle import Bundle
from elute.models.spectra import fragments
from elute.models.spectra.features import Room, spectrum_inputs
from elute.models.spectra.precursors import Precursors
from elute.models.spectra.selection import COST_LEVELS, cheapest
from elute.models.spectra.vocabulary import Vocabulary


def sides_of_cuts(graph):
    """The two sides of every chain bond, and of every two ring bonds that part the molecule."""
    bonds = [(a, b) for a, row in enumerate(graph) for b in row[NEIGHBOURS:][: row[DEGREE]] if a < b]

    def sides(*cut):
        joined = np.zeros((len(graph), len(graph)))
        for bond in set(bonds).difference(cut):
            joined[bond] = 1
        count, labels = connected_components(joined, directed=False)
        return {frozenset(np.flatnonzero(labels == label).tolist()) for label in (0, 1) if count == 2}

    in_rings = [bond for bond in bonds if not sides(bond)]
    return set().union(*map(sides, bonds), *(sides(*pair) for pair in combinations(in_rings, 2)))


def test_pieces_are_exactly_the_sides_of_cuts(structures):
    for graph in structures.graphs[:25]:
        pieces, _ = fragments.find_pieces(graph, fragments.find_bonds(graph), 10_000)
        found = {
            frozenset(atom for atom in range(len(graph)) if fragments.holds(pieces, piece, atom))
            for piece in range(1, len(pieces))
        }
        assert found == sides_of_cuts(graph)


def test_ions_are_distinct_parts_of_the_precursor(structures):
    vocabulary = Vocabulary.from_arrays(Bundle.read("spectra").arrays)
    for name in ("[M+H]+", "[M-H]-", "[M+Na]+", "[M+HCOO]-"):
        precursors = Precursors.of(structures, [adduct_named(name)] * len(structures))
        ions = spectrum_inputs(structures, precursors, np.arange(len(structures)), 80, vocabulary, Room(3, 7, 24))[1]
        for formulas, mz, whole in zip(ions.formulas, ions.mz, precursors.formulas, strict=True):
            real = formulas[mz > 0]
            assert len(np.unique(real, axis=0)) == len(real) > 0
            assert ((real >= 0) & (real <= whole)).all()


def test_cheapest_is_a_stable_sort():
    costs = np.random.default_rng(0).integers(0, COST_LEVELS, 3000)
    assert cheapest(costs, 500).tolist() == np.argsort(costs, kind="stable")[:500].tolist()
