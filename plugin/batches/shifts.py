"""How retention times shift between batches and drift within them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from elute.arrays import Floats, Ints
from elute.batches.corrections import Z_90
from elute.batches.injections import label_key
from elute.interfaces import BatchModel
from elute.records.batches import Experiment, Labels, ReadoutFit, Readouts
from elute.records.retention import Injection, RetentionTimes

# Less than `batch-effects` asks for: a shift that is corrected in vain is small, and one that is missed is not.
ENOUGH_EVIDENCE = 2.0
ORDER_POINTS = 17  # of a batch, at which its drift is kept
LEAST_FACTOR = 0.5  # no time shrinks to less than this share of itself


@dataclass(frozen=True, eq=False)
class BatchShift:
    """What one batch adds to a time: a line, given as the shift of a time of 0 and the further shift per minute."""

    line: Floats  # [2], on average
    orders: Floats  # ascending; empty if there is no drift
    lines: Floats  # [2, order]
    error_min: float  # a standard deviation
    wander_min: float  # of the drift about the average, likewise


@dataclass(frozen=True, eq=False)
class Shifts:
    """Relative to the anchors' average injection."""

    by_batch: dict[str, BatchShift]  # by `label_key`; the only key is empty if the anchors name no batches
    spread_min: float  # of the anchors' shifts, as a standard deviation
    sources: list[str]  # the artefacts that were found

    def removed(self, rt_min: Floats, injections: Sequence[Injection]) -> Floats:
        """Measured times, as they would have been in the average injection."""
        offset_min, factor, _, _ = self._lines(injections)
        corrected_min: Floats = np.maximum((rt_min - offset_min) / factor, LEAST_FACTOR * rt_min)
        return corrected_min

    def added(self, times: RetentionTimes, injections: Sequence[Injection]) -> RetentionTimes:
        """Times in the average injection, as they would be in each row's own."""
        offset_min, factor, error_min, remarks = self._lines(injections)
        median_min = np.maximum(offset_min + factor * times.median_min, LEAST_FACTOR * times.median_min)
        below_min, above_min = (
            np.hypot(factor * (end - times.median_min), Z_90 * error_min) for end in (times.low_min, times.high_min)
        )
        remarks = [
            "; ".join(filter(None, (given, own))) if is_timed else given
            for given, own, is_timed in zip(times.remarks, remarks, np.isfinite(median_min).tolist(), strict=True)
        ]
        return RetentionTimes(median_min, np.maximum(median_min - below_min, 0), median_min + above_min, remarks)

    def _lines(self, injections: Sequence[Injection]) -> tuple[Floats, Floats, Floats, list[str]]:
        """For each row: the shift of a time of 0, the factor on its time, the error, and a remark."""
        found = {one: self._line(one) for one in set(injections)}
        lines = [found[one] for one in injections]
        offset_min, slope, error_min = np.array([line[:3] for line in lines], float).reshape(-1, 3).T
        return offset_min, np.maximum(1 + slope, LEAST_FACTOR), error_min, [line[3] for line in lines]

    def _line(self, injection: Injection) -> tuple[float, float, float, str]:
        own = self.by_batch.get("") or self.by_batch.get(label_key(injection.batch))
        if own is None:
            lack = f"batch {injection.batch[:40]} has no anchors" if injection.batch else "no batch"
            return 0.0, 0.0, self.spread_min, f"{lack}: timed as in the average batch"
        if not len(own.orders):
            return own.line[0], own.line[1], own.error_min, ""
        if np.isnan(injection.order):
            error_min = np.hypot(own.error_min, own.wander_min)
            return own.line[0], own.line[1], error_min, "no injection order: timed without drift"
        offset_min, slope = (float(np.interp(injection.order, own.orders, values)) for values in own.lines)
        return offset_min, slope, own.error_min, ""


@dataclass(frozen=True, eq=False)
class Sightings:
    """Measured times of known compounds, some of which may be seen in many injections."""

    batches: Labels  # at least one, whose name is empty if none is named
    order: Floats
    compounds: Ints
    time_min: Floats  # roughly when the compound elutes, whatever this injection's shift
    residual_min: Floats  # measured less expected; NaN leaves the row out
    spread: Floats  # of that residual, relative to the others'


def fit_shifts(model: BatchModel, seen: Sightings) -> Shifts | None:
    """None unless the times prove a shift or a drift."""
    learnt, count = len(seen.order), len(seen.batches.names)
    orders = np.full((count, 1 + ORDER_POINTS), np.nan)  # the first stands for the batch's average
    for code in range(count):
        if len(own := seen.order[(seen.batches.codes == code) & np.isfinite(seen.order)]):
            orders[code, 1:] = np.linspace(own.min(), own.max(), ORDER_POINTS)
    last_min = float(seen.time_min.max())
    # The model is asked about an early and a late compound at each of those injections.
    asked = np.broadcast_arrays(np.arange(count)[:, None], orders, np.array([0, last_min])[:, None, None])
    given = (seen.batches.codes, seen.order, seen.time_min)
    codes, order, time_min = (np.append(first, second) for first, second in zip(given, asked, strict=True))
    values = np.append(seen.residual_min, np.full(2 * orders.size, np.nan))[:, None]
    compounds = Labels.of([*map(str, seen.compounds.tolist()), *[""] * (2 * orders.size)])
    experiment = Experiment(
        Readouts(["rt"], values, values),
        learnt,
        batches=Labels(codes, seen.batches.names),
        order=order if np.isfinite(order).any() else None,
        gain=time_min,
        groups={"compound": compounds} if len(compounds.names) < learnt else {},
        descriptors={"time": time_min},
        spread=np.append(seen.spread, np.ones(2 * orders.size)),
        enough_evidence=ENOUGH_EVIDENCE,
    )
    fit = model.fit(experiment).readouts[0]
    if fit is None or not fit.artefact.any():
        return None
    early_min, late_min = fit.artefact[learnt:].reshape(2, *orders.shape)
    lines = np.stack([early_min, (late_min - early_min) / last_min], axis=1)
    weights = np.bincount(seen.batches.codes[seen.batches.codes >= 0], minlength=count)
    lines -= np.average(lines[:, :, 0], axis=0, weights=weights)[:, None]
    by_batch = {}
    for name, own, at in zip(seen.batches.names, lines, orders[:, 1:], strict=True):
        wander_min = float(np.std(own[0, 1:] + own[1, 1:] * seen.time_min.mean()))
        points = ORDER_POINTS * (wander_min > 1e-6)
        by_batch[label_key(name)] = BatchShift(
            own[:, 0], at[:points], own[:, 1 : 1 + points], _error_min(fit, name), wander_min
        )
    sources = [one.name for one in fit.sources if one.is_artefact and one.effect is not None]
    return Shifts(by_batch, float(fit.artefact[:learnt].std()), sources)


def _error_min(fit: ReadoutFit, batch: str) -> float:
    """That of the batch's own offset, with the typical one of each other source."""
    errors = [one.error[one.levels.index(batch)] if batch in one.levels else one.error for one in fit.offsets]
    return float(np.sqrt(sum(np.mean(error**2) for error in errors)))
