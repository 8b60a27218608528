"""The likelihood of the feature's retention time, with anchors from the run itself where they are needed."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from elute.arrays import Array, Floats, Ints
from elute.errors import InputError
from elute.interfaces import Calibration, Evidence
from elute.io.numbers import check_times
from elute.notes import say
from elute.ranking.records import Batch, Finding, Measured, Standings, Task
from elute.records.retention import RetentionOrder, RetentionTimes
from elute.retention import timing
from elute.retention.anchors import AnchorRow, as_anchors

_FOLDS = 5
_MOST_LEADERS, _LEAST_PROBABILITY = 200, 0.15
_PREDICTED_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class RetentionFit:
    """The calibration on all the anchors. Each feature's own times came from one without it."""

    retention: timing.Retention  # the method and the anchors, with their names
    order: RetentionOrder  # of the anchors
    calibration: Calibration
    log_density: Floats  # for each candidate, relative to a time drawn at random from the run


def tempered(log_density: Floats, weights: Mapping[str, float]) -> Floats:
    """As evidence: some right structures elute nowhere near their prediction, as in-source fragments do."""
    outliers = weights["outliers"]
    log_ratio: Floats = weights["weight"] * np.log((1 - outliers) * np.exp(log_density) + outliers)
    return log_ratio


class Retention(Evidence):
    def prepare(self, task: Task) -> Evidence | None:
        chosen = timing.chosen_retention(task.options)
        rt_min = np.array([feature.rt_min for feature in task.study.features if len(feature.rows)])
        if chosen is None or not (rt_min > 0).any():
            reason = "no --method is given" if chosen is None else "the features have no retention times"
            say(f"{reason}, so retention is left out of the ranking")
            return None
        check_times(rt_min, timing.run_min(chosen.method), "the features", "--rt-unit or --spectra-rt-unit")
        if chosen.anchor_rows:
            chosen.timer()  # refuses anchors from another method, before the long work
        span_min = float(np.fmax(timing.run_min(chosen.method), np.nanmax(rt_min)))
        return RetentionLikelihood(chosen, span_min, task.weights.retention)


def _order(measured: Measured, rows: Ints) -> RetentionOrder:
    spread, traits = (measured[name][rows] if name in measured else None for name in ("spread", "traits"))
    return RetentionOrder(measured["roi"][rows], spread, traits, bool(measured["is_solvent_strength"][rows].all()))


def _anchor_name(standings: Standings, feature: int) -> str:
    return f"feature {standings.study.features[feature].id}"


def _confident_leaders(standings: Standings) -> list[AnchorRow]:
    """The surest leaders, each structure once."""
    leaders, owner = standings.leaders, standings.lists.owner
    leaders = leaders[standings.structures.usable[leaders] & (standings.rt_min[leaders] > 0)]
    chance = (standings.probability / standings.lists.row_share).round(4)
    anchors: dict[bytes, AnchorRow] = {}
    for row in leaders[np.argsort(-chance[leaders], kind="stable")].tolist():
        if chance[row] >= _LEAST_PROBABILITY and len(anchors) < _MOST_LEADERS:
            text, name = standings.structures.texts[row], _anchor_name(standings, owner[row])
            anchor = AnchorRow(name, text, float(standings.rt_min[row]), float(chance[row]))
            anchors.setdefault(standings.structures.graphs[row].tobytes(), anchor)
    return list(anchors.values())


def _folds(standings: Standings) -> Ints:
    """A fold for each feature. One compound may give several features, so those of one nominal mass share a fold."""
    leaders, folds = standings.leaders, np.zeros(standings.lists.count, int)
    nominal_da = np.nan_to_num(standings.structures.take(leaders).masses_da).round().astype(int)
    folds[standings.lists.owner[leaders]] = nominal_da % _FOLDS
    return folds


@dataclass(frozen=True, eq=False)
class RetentionLikelihood(Evidence):
    retention: timing.Retention
    span_min: float
    weights: Mapping[str, float]

    def measure(self, batch: Batch) -> Measured:
        distinct, places = batch.structures.distinct()
        order = self.retention.order(distinct).take(places)
        arrays = {name: value for name, value in vars(order).items() if isinstance(value, np.ndarray)}
        return arrays | {"is_solvent_strength": np.full(len(places), order.is_solvent_strength)}

    def weigh(self, measured: Measured, standings: Standings) -> Finding:
        retention, usable = self.retention, np.flatnonzero(standings.structures.usable)
        if not retention.anchor_rows:
            rows, anchors = as_anchors(_confident_leaders(standings))
            retention = replace(retention, anchors=anchors, anchor_rows=rows)
            say(f"there are no anchors, so {len(rows)} confident leaders are used, each for the other features")
        order = retention.order(retention.anchors.structures) if retention.anchor_rows else _order(measured, usable[:0])
        order = replace(order, is_solvent_strength=_order(measured, usable[:1]).is_solvent_strength)

        folds = _folds(standings)
        fold_of = {_anchor_name(standings, feature): fold for feature, fold in enumerate(folds.tolist())}
        anchor_folds = np.array([fold_of.get(row.name, -1) for row in retention.anchor_rows], int)
        median_min, low_min, high_min = np.full((3, len(standings.ions)), np.nan)
        times = RetentionTimes(median_min, low_min, high_min, [])
        remarks = np.full(len(standings.ions), "", object)
        try:
            whole = retention.fit(retention.anchors, order)
            for fold in range(_FOLDS):
                others = np.flatnonzero(anchor_folds != fold)
                calibration = whole
                if len(others) < len(anchor_folds):
                    anchors = as_anchors(retention.anchor_rows[at] for at in others)[1]
                    calibration = retention.fit(anchors, order.take(others))
                own = usable[folds[standings.lists.owner[usable]] == fold]
                _fill(times, remarks, calibration, measured, standings, own)
        except InputError as error:
            say(f"retention is left out of the ranking: {error}")
            return Finding(np.full(len(standings.ions), np.nan))

        has_time = standings.rt_min > 0
        log_density = np.where(has_time, times.log_density(standings.rt_min) + np.log(self.span_min), np.nan)
        remarks[~has_time] = "no retention time"
        columns = {"rt_pred": times.median_min, "rt_low": times.low_min, "rt_high": times.high_min}
        return Finding(
            tempered(log_density, self.weights),
            {name: minutes.round(3) for name, minutes in columns.items()},
            remarks,
            {"anchors": len(retention.anchor_rows)},
            RetentionFit(retention, order, whole, log_density),
        )


def _fill(
    times: RetentionTimes,
    remarks: Array,
    calibration: Calibration,
    measured: Measured,
    standings: Standings,
    rows: Ints,
) -> None:
    for start in range(0, len(rows), _PREDICTED_AT_ONCE):
        some = rows[start : start + _PREDICTED_AT_ONCE]
        part = calibration.predict(standings.structures.take(some), _order(measured, some))
        times.median_min[some], times.low_min[some], times.high_min[some] = part.median_min, part.low_min, part.high_min
        remarks[some] = part.remarks
