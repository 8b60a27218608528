"""What a fit comes to, in words: which artefacts there are, and which cannot be told from real differences."""

from collections.abc import Iterator, Mapping

import numpy as np
from scipy import sparse

from elute.arrays import Floats, Ints
from elute.records.batches import BatchFit, Confounding, Experiment, Labels, ReadoutFit

# Of a real cause's variation, the share between batches, beyond chance, from which they count as confounded.
CONFOUNDED = 0.5
CONFOUNDED_STRUCTURES = 0.2  # even close relatives differ in half of their fingerprints
MOST_STRUCTURES = 4000
MOST_OVERLOOKED = 5
STRETCHES = 4  # of a batch's injections


def confounding(experiment: Experiment, fit: BatchFit) -> list[Confounding]:
    fitted = [one for one in fit.readouts if one]
    found = []
    for artefact, codes in _artefact_labels(experiment, fit):
        codes = codes[: experiment.learnt]
        shares = {
            name: _share_between(values, codes[rows]) / limit
            for name, values, rows, limit in _causes(experiment, fitted)
        }
        found += [
            Confounding(artefact, cause) for cause in dict.fromkeys(name[0] for name in shares if shares[name] >= 1)
        ]
    return found


def overlooked(experiment: Experiment, fit: BatchFit, unused: Mapping[str, Labels]) -> list[str]:
    """Of the unused columns whose labels go with an artefact that was removed, and so lost their differences."""
    removed = {offsets.source for one in fit.readouts if one for offsets in one.offsets}
    learnt, said = experiment.learnt, {}
    for artefact, codes in _artefact_labels(experiment, fit):
        for name, labels in unused.items() if artefact in removed else ():
            if _share_between(_indicators(labels.codes[:learnt] + 1), codes[:learnt]) >= CONFOUNDED:
                said[name] = f"{name!r} is confounded with {artefact}; to keep its differences, give it as --group"
    return list(said.values())[:MOST_OVERLOOKED]


def _artefact_labels(experiment: Experiment, fit: BatchFit) -> Iterator[tuple[str, Ints]]:
    batches = np.zeros(len(experiment), int) if experiment.batches is None else experiment.batches.codes
    yield "batch", batches
    if fit.layout:
        if not np.array_equal(fit.layout.plates.codes, batches):
            yield "plate", fit.layout.plates.codes
        yield from (("row", fit.layout.row), ("column", fit.layout.column))
    if (order := experiment.order) is not None:
        stretch = np.full(len(order), -1)
        for batch in np.unique(batches):
            if len(rows := np.flatnonzero((batches == batch) & ~np.isnan(order))):
                stretch[rows] = np.sort(order[rows]).searchsorted(order[rows]) * STRETCHES // len(rows)
        yield "drift", stretch


def _causes(experiment: Experiment, fitted: list[ReadoutFit]) -> Iterator[tuple[tuple[str, int], Floats, Ints, float]]:
    """Each real cause as features [row, feature] of some rows."""
    learnt = experiment.learnt
    for name, labels in experiment.groups.items():
        codes = labels.codes[:learnt] + 1
        yield (name, 0), _indicators(codes), np.arange(learnt), CONFOUNDED
    for name, values in experiment.descriptors.items():
        rows = np.flatnonzero(~np.isnan(values[:learnt]))
        yield (name, 0), values[rows, None] - values[rows[:1]], rows, CONFOUNDED
    if (structures := experiment.structures) is not None:
        rows = np.flatnonzero(structures.usable[:learnt])
        some = np.random.default_rng(0).permutation(rows)[:MOST_STRUCTURES]
        bits = np.unpackbits(structures.fingerprints[some].view(np.uint8), axis=1)
        yield ("chemistry", 0), sparse.csr_array(bits).astype(float), some, CONFOUNDED_STRUCTURES
        for source in fitted[0].sources:
            if source.name == "structure" and source.effect is not None and source.share > 0.01:
                yield ("chemistry", 1), source.effect[rows, None], rows, CONFOUNDED


def _indicators(codes: Ints) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(codes)), (np.arange(len(codes)), codes)))


def _share_between(features: Floats, codes: Ints) -> float:
    """The share of the features' variance that lies between the labels, less what chance gives."""
    rows = np.flatnonzero(codes >= 0)
    _, codes, counts = np.unique(codes[rows], return_inverse=True, return_counts=True)
    if not 1 < len(counts) <= len(rows) - 3:
        return 0.0
    features = features[rows]
    squares, sums = (features * features).sum(), _indicators(codes).T @ features
    total = squares - (features.sum(axis=0) ** 2).sum() / len(rows)
    within = squares - (sums * sums).sum(axis=1) @ (1 / counts)
    return float(1 - within / (len(rows) - len(counts)) / (total / (len(rows) - 1))) if total > 1e-9 * squares else 0.0


def verdicts(fit: BatchFit, confounded: list[Confounding]) -> list[str]:
    fitted = [one for one in fit.readouts if one]
    shares: dict[str, float] = {}
    removed, sought = {}, {}
    for source in (source for one in fitted for source in one.sources):
        shares[source.name] = shares.get(source.name, 0) + source.share / len(fitted)
        if source.is_artefact:
            sought[source.name] = True
            if source.effect is not None:
                removed[source.name] = True
    said = [
        f"{one.artefact} and {one.cause} are confounded: the data can hardly tell them apart, so a correction may "
        f"remove real differences or leave an artefact; repeat some samples across the {_ACROSS[one.artefact]}"
        for one in confounded
    ]
    if removed:
        said.append(f"removed the artefacts of {', '.join(removed)}")
    elif sought:
        doubt = " that can be proven" if confounded else ""
        said.append(
            f"there is no artefact to remove{doubt} (looked for: {', '.join(sought)}); the values are unchanged"
        )
    else:
        said.append("there is no artefact to remove: batch, position and order do not vary; the values are unchanged")
    listed = ", ".join(f"{name} {share:.1%}" for name, share in shares.items() if name in removed or name not in sought)
    return [*said, f"{'mean ' * (len(fitted) > 1)}shares of the variance: {listed}"]


_ACROSS = {"batch": "batches", "plate": "plates", "row": "rows", "column": "columns", "drift": "run"}
