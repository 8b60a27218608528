"""The terms for what is real: groups, descriptors, and offsets learnt from similar structures."""

import numpy as np
from scipy import sparse

from elute.arrays import Array, Floats, Ints
from elute.batches.descriptors import computed
from elute.chem import graphs
from elute.chem.structures import Structures
from elute.models.batches.terms import Term
from elute.models.neighbours import kernel_basis, structure_kernel
from elute.records.batches import Experiment

STRUCTURE = "structure"
CLASSES = ("neutral", "acid", "amine", "zwitterion", "quaternary nitrogen")
# The structures with which every row is compared. Time grows with their square, so large screens get fewer.
LEAST_LANDMARKS, MOST_LANDMARKS, MOST_COMPARISONS = 300, 600, 15_000_000
MOST_ATOM_KINDS = 120
LEAST_REPEATED = 0.02  # of the rows, for each compound to get an offset of its own


def signal_terms(experiment: Experiment) -> list[Term]:
    terms = [Term(name, codes=labels.codes) for name, labels in experiment.groups.items()]
    slopes = {
        name: _standardised(values[:, None], experiment.learnt) for name, values in experiment.descriptors.items()
    }
    if experiment.structures is not None and experiment.structures.usable[: experiment.learnt].any():
        distinct, places = experiment.structures.distinct()
        seen = int(places[: experiment.learnt].max()) + 1  # those to learn from come first
        classes = structure_classes(distinct) if experiment.by_class else np.zeros(len(distinct), int)
        for features in _structure_features(distinct, seen, classes):
            features -= features[:seen].mean(axis=0)
            own = features[places]
            own[places < 0] = 0
            terms.append(Term(STRUCTURE, features=own))
        if seen <= (1 - LEAST_REPEATED) * np.sum(places[: experiment.learnt] >= 0):
            terms.append(Term(STRUCTURE, codes=places))
        if experiment.by_class:
            members = np.eye(len(CLASSES))[classes[places]] * (places >= 0)[:, None]
            terms.append(Term("structure class", features=members))
            terms += [Term(name, features=members * values) for name, values in slopes.items()]
    return terms + [Term(name, features=values) for name, values in slopes.items()]


def _standardised(values: Floats, learnt: int) -> Floats:
    """Unknown values become the mean."""
    known = np.ma.masked_invalid(values[:learnt])
    spread = known.std(axis=0).filled(0)
    scaled: Floats = (values - known.mean(axis=0).filled(0)) / np.where(spread > 1e-12, spread, np.inf)
    return np.nan_to_num(scaled)


def _structure_features(structures: Structures, seen: int, classes: Ints) -> list[Floats]:
    count = np.clip(MOST_COMPARISONS // seen, LEAST_LANDMARKS, MOST_LANDMARKS)
    # Chosen by structure, so that the order of the rows does not matter.
    landmarks = np.argsort(structures.fingerprints[:seen].sum(axis=1), kind="stable")[:count]
    prints = structures.fingerprints[landmarks]

    def similarity(rows: Ints) -> Floats:
        kernel = structure_kernel(structures.fingerprints[rows], prints)
        return np.where(classes[rows, None] == classes[landmarks], kernel, 0) if classes.any() else kernel

    basis = kernel_basis(similarity(landmarks)).astype(np.float32)
    chunks = np.array_split(np.arange(len(structures)), len(structures) // 2000 + 1)
    neighbours = np.concatenate([similarity(rows).astype(np.float32) @ basis for rows in chunks])
    counts = _atom_counts(structures, seen)
    properties = _standardised(_logp_and_refractivity(structures, counts, landmarks), seen)
    return [neighbours, counts, properties, _curved(properties)]


def _logp_and_refractivity(structures: Structures, counts: Floats, landmarks: Ints) -> Floats:
    """Both are sums over atoms. RDKit's cost three times the rest of a run, so the landmarks lend their increments."""
    exact = computed(["logp", "mr"], structures.take(landmarks))
    known = counts[landmarks].astype(float)
    known -= known.mean(axis=0)
    return counts @ np.linalg.solve(known.T @ known + 0.3 * np.eye(known.shape[1]), known.T @ exact)


def _curved(properties: Floats) -> Floats:
    """Features of a smooth surface over two standardised properties."""
    knots = np.stack(np.meshgrid(*[np.linspace(-3, 3, 5)] * 2), axis=-1).reshape(-1, 2)

    def covariance(points: Floats) -> Floats:
        return np.exp(-((points[:, None] - knots) ** 2).sum(axis=2) / 8)

    return covariance(properties) @ kernel_basis(covariance(knots), 1e-3)


def _neighbours_with(structures: Structures, flags: Array) -> Ints:
    """For each atom, how many of its neighbours are flagged."""
    atoms = structures.atoms
    first = np.repeat(structures.start[:-1], np.diff(structures.start))
    count = np.zeros(len(atoms), int)
    for slot in range(graphs.MOST_NEIGHBOURS):
        rows = np.flatnonzero(atoms[:, graphs.DEGREE] > slot)
        count[rows] += flags[first[rows] + atoms[rows, graphs.NEIGHBOURS + slot]]
    return count


def _atom_counts(structures: Structures, seen: int) -> Floats:
    """[structure, kind of atom], for the commonest kinds."""
    atoms = structures.atoms
    kinds = (atoms[:, graphs.ELEMENT] == 6) * np.minimum(_neighbours_with(structures, atoms[:, graphs.ELEMENT] != 6), 1)
    kinds = 2 * kinds + (atoms[:, graphs.RING] > 0)
    for column, width in ((graphs.ELEMENT, 128), (graphs.HYDROGENS, 8), (graphs.UNSATURATION, 8), (graphs.AROMATIC, 2)):
        kinds = kinds * width + atoms[:, column]
    totals = np.bincount(kinds[: structures.start[seen]], minlength=kinds.max() + 1)
    common = np.argsort(-totals, kind="stable")[: min(MOST_ATOM_KINDS, np.count_nonzero(totals))]
    return sparse.csr_array((np.ones(len(kinds), np.float32), kinds, structures.start))[:, common].toarray()  # type: ignore[no-any-return]


def structure_classes(structures: Structures) -> Ints:
    """The place in `CLASSES` of each structure; all must be usable."""
    atoms = structures.atoms
    element, unsaturated = atoms[:, graphs.ELEMENT], atoms[:, graphs.UNSATURATION] > 0
    terminal_oxygen = (element == 8) & (atoms[:, graphs.DEGREE] == 1)
    hydroxyls = _neighbours_with(structures, terminal_oxygen & ~unsaturated)
    acid = np.isin(element, (6, 15, 16)) & (hydroxyls > 0) & (_neighbours_with(structures, terminal_oxygen) > 1)
    not_alkyl = _neighbours_with(structures, unsaturated | (element != 6))
    amine = (element == 7) & ~unsaturated & (not_alkyl == 0) & (atoms[:, graphs.CHARGE] == 0)
    # The charge of a nitro group or an N-oxide is only a way of writing it.
    quaternary = (element == 7) & (atoms[:, graphs.CHARGE] > 0) & (_neighbours_with(structures, element != 6) == 0)
    has_acid, has_amine, has_quaternary = np.logical_or.reduceat([acid, amine, quaternary], structures.start[:-1], 1)
    return np.where(has_quaternary, 4, has_acid + 2 * has_amine)
