"""The likelihood of the feature's retention time, with anchors from the user and from the run itself."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from elute.arrays import Floats, Ints
from elute.batches.calibration import in_own_batches
from elute.batches.injections import read_injections
from elute.errors import InputError
from elute.interfaces import Calibration, Evidence
from elute.io.numbers import check_times
from elute.io.roles import role_of
from elute.io.sources import headers_by_role
from elute.io.tables import Table
from elute.notes import say
from elute.ranking.leaders import FOLDS, confident_leaders, folds
from elute.ranking.records import Batch, Finding, Measured, Standings, Task
from elute.records.retention import Injection, RetentionOrder, RetentionTimes
from elute.retention import timing
from elute.retention.anchors import as_anchors

_PREDICTED_AT_ONCE = 4096
_INJECTION_ROLES = ("batch", "injection_order")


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
        return RetentionLikelihood(
            chosen, span_min, task.weights.retention, _injections(task), not task.options.no_leaders
        )


def _order(measured: Measured, rows: Ints) -> RetentionOrder:
    spread, traits = (measured[name][rows] if name in measured else None for name in ("spread", "traits"))
    return RetentionOrder(measured["roi"][rows], spread, traits, bool(measured["is_solvent_strength"][rows].all()))


def _injections(task: Task) -> list[Injection]:
    """When each feature was measured: the first that its rows say."""
    frame, named = task.study.candidates.table, headers_by_role(task.options.column)
    roles = {role: header for role, header in named.items() if role in _INJECTION_ROLES and header in frame}
    wanted = [header in roles.values() or role_of(str(header)) in _INJECTION_ROLES for header in frame.columns]
    if not any(wanted):
        return [Injection()] * len(task.study.features)
    by_row = read_injections(Table.from_frame(frame.loc[:, wanted], roles))
    is_stated = np.array([bool(one.batch) or not np.isnan(one.order) for one in by_row])
    return [
        by_row[one.rows[is_stated[one.rows].argmax()]] if len(one.rows) else Injection() for one in task.study.features
    ]


@dataclass(frozen=True, eq=False)
class RetentionLikelihood(Evidence):
    retention: timing.Retention
    span_min: float
    weights: Mapping[str, float]
    injections: list[Injection]  # of the features
    adds_leaders: bool

    def measure(self, batch: Batch) -> Measured:
        distinct, places = batch.structures.distinct()
        order = self.retention.order(distinct).take(places)
        arrays = {name: value for name, value in vars(order).items() if isinstance(value, np.ndarray)}
        return arrays | {"is_solvent_strength": np.full(len(places), order.is_solvent_strength)}

    def weigh(self, measured: Measured, standings: Standings) -> Finding:
        retention, usable = self._with_leaders(standings), np.flatnonzero(standings.structures.usable)
        order = retention.order(retention.anchors.structures) if retention.anchor_rows else _order(measured, usable[:0])
        order = replace(order, is_solvent_strength=_order(measured, usable[:1]).is_solvent_strength)

        row_folds, anchor_folds = folds(standings, retention.anchor_rows)
        median_min, low_min, high_min = np.full((3, len(standings.ions)), np.nan)
        times = RetentionTimes(median_min, low_min, high_min, [])
        remarks = np.full(len(standings.ions), "", object)
        try:
            whole = retention.fit(retention.anchors, order)
            for fold in range(FOLDS):
                others = np.flatnonzero(anchor_folds != fold)
                calibration = whole
                if len(others) < len(anchor_folds):
                    anchors = as_anchors(retention.anchor_rows[at] for at in others)[1]
                    calibration = retention.fit(anchors, order.take(others))
                own = usable[row_folds[usable] == fold]
                for start in range(0, len(own), _PREDICTED_AT_ONCE):
                    some = own[start : start + _PREDICTED_AT_ONCE]
                    part = self._times(calibration, measured, standings, some)
                    median_min[some], low_min[some], high_min[some] = part.median_min, part.low_min, part.high_min
                    remarks[some] = part.remarks
        except InputError as error:
            say(f"retention is left out of the ranking: {error}")
            return Finding(np.full(len(standings.ions), np.nan))

        has_time = standings.rt_min > 0
        log_density = np.where(has_time, times.log_density(standings.rt_min) + np.log(self.span_min), np.nan)
        remarks[~has_time] = "no retention time"
        columns = {"rt_pred": times.median_min, "rt_low": times.low_min, "rt_high": times.high_min}
        log_ratio = tempered(log_density, self.weights)
        return Finding(
            log_ratio,
            {name: minutes.round(3) for name, minutes in columns.items()},
            remarks,
            {"anchors": len(retention.anchor_rows)},
            RetentionFit(retention, order, whole, log_density),
            self.weights["support"] + self.weights["support_slope"] * log_ratio,
        )

    def _with_leaders(self, standings: Standings) -> timing.Retention:
        given = self.retention.anchor_rows
        leaders = confident_leaders(standings, self.injections, given) if self.adds_leaders else []
        if leaders:
            role = "join your anchors" if given else "stand in for anchors"
            say(f"the likeliest leaders ({len(leaders)}) {role}, each for the other features")
        elif not given:
            say("there are no anchors, so times are predicted from the method alone")
        rows, anchors = as_anchors([*given, *leaders])
        return replace(self.retention, anchors=anchors, anchor_rows=rows)

    def _times(self, calibration: Calibration, measured: Measured, standings: Standings, rows: Ints) -> RetentionTimes:
        times = calibration.predict(standings.structures.take(rows), _order(measured, rows))
        return in_own_batches(calibration, times, [self.injections[at] for at in standings.lists.owner[rows].tolist()])
