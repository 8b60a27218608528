"""The terms for batches, drift and positions on plates."""

from dataclasses import dataclass

import numpy as np

from elute.arrays import Flags, Floats, Ints
from elute.models.batches.terms import Block, Part, Term, rows_by_code
from elute.models.neighbours import kernel_basis
from elute.records.batches import Experiment, Layout, row_name, well_name

BATCH, PLATE, ROW, COLUMN, WELL, DRIFT, PATTERN = "batch", "plate", "row", "column", "well", "drift", "plate pattern"

DRIFT_WEIGHTS = 100  # shared out among the batches
MOST_DRIFTING_BATCHES = 300  # beyond it, all batches drift alike
DRIFT_POINTS = 5  # of a batch, in the table of offsets
LEAST_PLATES_IN_SERIES = 12
SERIES_LENGTHS = (4, 16)  # of consecutive plates that may share a pattern


@dataclass(frozen=True, eq=False)
class Artefact:
    source: str
    terms: list[Term]
    applies: Flags  # [row]: whether the row's batch, order or position is known
    examples: dict[str, int]  # a row for each level whose offset is reported


def artefacts(experiment: Experiment, layout: Layout | None) -> list[Artefact]:
    found = []
    if experiment.batches is not None:
        found.append(_batches(experiment, experiment.batches.codes, experiment.batches.names))
    if experiment.order is not None:
        found.append(_drift(experiment, experiment.order))
    if layout:
        plates, *wells = positions(layout)
        are_batches = experiment.batches is not None and _are_same(layout.plates.codes, experiment.batches.codes)
        found += wells if are_batches else [plates, *wells]
    return found


def _are_same(first: Ints, second: Ints) -> bool:
    """Whether two labels divide the rows alike."""
    return len(set(zip(first.tolist(), second.tolist(), strict=True))) == len(set(first)) == len(set(second))


def _labelled(source: str, codes: Ints, names: list[str], *more: Floats) -> Artefact:
    present, first = np.unique(codes, return_index=True)
    examples = {names[code]: int(row) for code, row in zip(present, first, strict=True) if code >= 0}
    terms = [Term(source, codes=codes), *(Term(source, features=features) for features in more)]
    return Artefact(source, terms, codes >= 0, examples)


def _at(table: Floats, codes: Ints) -> Floats:
    """The table's row for each code, and zeros for -1."""
    return np.vstack([table, np.zeros(table.shape[1])], dtype=np.float32)[codes]


def _batches(experiment: Experiment, codes: Ints, names: list[str]) -> Artefact:
    if experiment.gain is None:
        return _labelled(BATCH, codes, names)
    gain = (experiment.gain - experiment.gain[: experiment.learnt].mean())[:, None]
    own = _at(np.eye(len(names)), codes)
    # An offset and a slope may vary on their own, or as one: all values stretched from 0.
    return _labelled(BATCH, codes, names, own * gain, own * experiment.gain[:, None])


def _waves(progress: Floats, count: int) -> Floats:
    """The slowest components of a random walk over 0 to 1."""
    frequencies = np.arange(1, count + 1)
    return np.cos(np.pi * progress[:, None] * frequencies) / frequencies


def _drift(experiment: Experiment, order: Floats) -> Artefact:
    """Within each batch, a trend and a wander about the batch's mean: its own, and ones common to all batches."""
    batches = experiment.batches
    codes = np.zeros(len(order), int) if batches is None else batches.codes
    runs = []
    for rows in rows_by_code(np.where(np.isfinite(order), codes, -1)):
        if len(seen := np.unique(order[rows[rows < experiment.learnt]])) >= 2:
            runs.append((rows, seen))
    injections = max((len(seen) for _, seen in runs), default=0)
    waves = int(np.clip(min(injections // 4, DRIFT_WEIGHTS // max(len(runs), 1)), 2, 40))
    common, applies = np.zeros((len(order), 1 + waves), np.float32), np.zeros(len(order), bool)
    run_of, examples = np.full(len(order), -1), {}
    for at, (rows, seen) in enumerate(runs):
        progress = np.clip((order[rows] - seen[0]) / (seen[-1] - seen[0]), 0, 1)
        shapes = np.column_stack([progress, _waves(progress, waves)])
        learnt = rows < experiment.learnt
        common[rows], applies[rows], run_of[rows] = shapes - shapes[learnt].mean(axis=0), True, at
        name = "" if batches is None else f"{batches.names[codes[rows[0]]]}, "
        for injection in np.quantile(seen, np.linspace(0, 1, DRIFT_POINTS), method="nearest"):
            examples[f"{name}injection {injection:.12g}"] = int(rows[np.argmax(order[rows] == injection)])
    features: list[Floats] = [common[:, :1], common[:, 1:]]
    if 1 < len(runs) <= MOST_DRIFTING_BATCHES:
        own = _at(np.eye(len(runs)), run_of)[:, :, None]
        features += [(own * shapes[:, None]).reshape(len(order), -1) for shapes in features]
    if experiment.gain is not None:
        features += [one * (experiment.gain / experiment.gain.max())[:, None] for one in features]
    return Artefact(DRIFT, [Term(DRIFT, features=one) for one in features], applies, examples)


def _smooth(length: int, reach: float) -> Floats:
    """[place, feature]: curves along a line of places, which vary over `reach` of its length."""
    places = (np.arange(length) + 0.5) / length
    covariance = np.exp(-0.5 * ((places[:, None] - places) / reach) ** 2)
    return np.asarray(covariance @ kernel_basis(covariance, 0.02))


def _surfaces(layout: Layout, reach: float) -> Floats:
    """[well, feature]: smooth patterns over a plate, with a mean of 0."""
    surfaces = np.kron(*(_smooth(length, reach) for length in layout.shape))
    variances = (surfaces**2).sum(axis=0)
    surfaces = surfaces[:, variances > 0.02 * variances.max()]
    return np.asarray(surfaces - surfaces.mean(axis=0))


def _wells(layout: Layout) -> Ints:
    return np.where(layout.placed, layout.row * layout.shape[1] + layout.column, -1)


def positions(layout: Layout, with_series: bool = True) -> list[Artefact]:
    """Plates, and the rows, columns and smooth pattern that all plates share."""
    count, series = len(layout.plates.names), []
    if with_series and count >= LEAST_PLATES_IN_SERIES:  # consecutive plates are often read in one session
        series = [_at(_waves((np.arange(count) + 0.5) / count, min(count // 3, 80)), layout.plates.codes)]
    found = [_labelled(PLATE, layout.plates.codes, layout.plates.names, *series)]
    if layout.placed.any():
        rows, columns = layout.shape
        wells = _wells(layout)
        names = [well_name(row, column) for row in range(rows) for column in range(columns)]
        pattern = Term(WELL, features=_at(_surfaces(layout, 0.2), wells))
        found += [
            _labelled(ROW, layout.row, [row_name(row) for row in range(rows)]),
            _labelled(COLUMN, layout.column, [str(column + 1) for column in range(columns)]),
            Artefact(WELL, [pattern], layout.placed, _labelled(WELL, wells, names).examples),
        ]
    return found


def pattern_parts(layout: Layout | None) -> list[Part]:
    """Stripes and patches of single plates, and patterns that a series of consecutive plates share."""
    if layout is None or not layout.placed.any() or len(layout.plates.names) < 2:
        return []
    plates, wells, (rows, columns) = np.where(layout.placed, layout.plates.codes, -1), _wells(layout), layout.shape
    stripes = [np.repeat(np.eye(rows) - 1 / rows, columns, axis=0), np.tile(np.eye(columns) - 1 / columns, (rows, 1))]
    designs = [(plates, [*stripes, _surfaces(layout, 0.1)])]
    for length in SERIES_LENGTHS:
        if len(layout.plates.names) >= 3 * length:
            designs.append((plates // length, [_surfaces(layout, 0.17)]))
    parts = []
    for owners, tables in designs:
        tables = [table for table in tables if table.any()]
        if tables and owners.max() >= 0:
            features = np.hstack(tables, dtype=np.float32)
            term_of = np.repeat(np.arange(len(tables)), [table.shape[1] for table in tables])
            blocks = [Block(own, features[wells[own]], term_of) for own in rows_by_code(owners)]
            sizes = np.array([(table**2).sum(axis=1).mean() for table in tables])
            parts.append(Part([PATTERN] * len(tables), sizes, blocks))
    return parts
