"""Moves anchors from several injections to their average one, fitting the curve and the shifts in turn."""

from collections.abc import Sequence

import numpy as np

from elute.arrays import Floats, Ints
from elute.batches.calibration import BatchedCalibration
from elute.batches.injections import label_texts
from elute.batches.shifts import Sightings, fit_shifts
from elute.interfaces import Calibration, Calibrator
from elute.options.batch_effects import DEFAULT_BATCH_MODEL
from elute.records.batches import Labels
from elute.records.methods import Method
from elute.records.retention import Anchors, Injection, RetentionOrder
from elute.registry import BATCH_MODELS
from elute.retention.checks import DISTRUSTED_BELOW

ROUNDS = 3
# Of the last anchor's time: one structure's corrected times are one peak unless so wide a gap parts them.
SAME_PEAK = 0.03
SPREADS = (0.2, 5.0)  # the least and most that an anchor's error may be, relative to the usual one


def aligned(calibrator: Calibrator, anchors: Anchors, order: RetentionOrder, method: Method) -> BatchedCalibration:
    injections, rt_min = anchors.injections, anchors.rt_min
    batches, turns = _batches(injections), np.array([one.order for one in injections], float)

    def fitted(corrected_min: Floats, peaks: Ints) -> tuple[Calibration, Floats]:
        merged, rows = _merged(anchors, corrected_min, peaks)
        return calibrator.fit(merged, order.take(rows), method), merged.rt_min

    compounds = peaks = anchors.structures.distinct()[1]
    shifts, corrected_min = None, rt_min
    inner, peak_min = fitted(corrected_min, peaks)
    for _ in range(ROUNDS):
        seen = _sightings(inner, peaks, peak_min, rt_min, batches, turns)
        found = fit_shifts(BATCH_MODELS.load(DEFAULT_BATCH_MODEL), seen)
        shifts = found or shifts
        corrected_min = shifts.removed(rt_min, injections) if shifts else rt_min
        before, peaks = peaks, _peaks(compounds, corrected_min)
        if not found and np.array_equal(peaks, before):
            break
        inner, peak_min = fitted(corrected_min, peaks)
    return BatchedCalibration(inner, peaks, shifts, injections, rt_min, corrected_min)


def _sightings(
    inner: Calibration, peaks: Ints, peak_min: Floats, rt_min: Floats, batches: Labels, turns: Floats
) -> Sightings:
    """How far each anchor lies from where the other peaks put it, and how much that says of its batch."""
    expected, is_repeated = inner.left_out, (np.bincount(peaks) > 1)[peaks]
    expected_min, reach_min = expected.median_min[peaks], (expected.high_min - expected.low_min)[peaks] / 2
    usual_min = float(np.median(known)) if len(known := reach_min[reach_min > 0]) else 1.0
    spread = np.nan_to_num(reach_min / usual_min, nan=1).clip(*SPREADS)
    residual_min, agrees = rt_min - expected_min, np.zeros(len(peaks), bool)
    for code in range(len(batches.names)):
        if len(rows := np.flatnonzero((batches.codes == code) & np.isfinite(residual_min))):
            apart_min = np.abs(residual_min[rows] - np.median(residual_min[rows]))
            agrees[rows] = apart_min < usual_min * np.maximum(spread[rows], 1)
    # A peak that is seen again shows shifts even if it is not what it is said to be. The calibrator also distrusts
    # anchors that are merely shifted, but those agree with their batch, whereas wrong ones scatter.
    residual_min[~(is_repeated | agrees | (inner.trust >= DISTRUSTED_BELOW)[peaks])] = np.nan
    time_min = np.where(is_repeated | np.isnan(expected_min), peak_min[peaks], expected_min)
    return Sightings(batches, turns, peaks, time_min, residual_min, np.where(is_repeated, 1, spread))


def _batches(injections: Sequence[Injection]) -> Labels:
    """Labels that hardly repeat, such as the lots of the standards, tell nothing."""
    batches = Labels.of(label_texts([one.batch for one in injections]))
    if 0 < len(batches.names) <= np.sum(batches.codes >= 0) / 2:
        return batches
    return Labels(np.zeros(len(injections), int), [""])


def _peaks(compounds: Ints, rt_min: Floats) -> Ints:
    rows = np.lexsort((rt_min, compounds))
    is_new = (np.diff(compounds[rows]) != 0) | (np.diff(rt_min[rows]) > SAME_PEAK * rt_min.max())
    peaks = np.empty_like(rows)
    peaks[rows] = np.cumsum([0, *is_new])
    return peaks


def _merged(anchors: Anchors, rt_min: Floats, peaks: Ints) -> tuple[Anchors, Ints]:
    """One anchor for each peak, since repeats say no more about the curve; and a row of each."""
    rows, counts = np.lexsort((rt_min, peaks)), np.bincount(peaks)
    start = counts.cumsum() - counts
    median_min = (rt_min[rows[start + (counts - 1) // 2]] + rt_min[rows[start + counts // 2]]) / 2
    confidence = np.fmax.reduceat(anchors.confidence[rows], start)
    return Anchors(anchors.structures.take(rows[start]), median_min, confidence), rows[start]
