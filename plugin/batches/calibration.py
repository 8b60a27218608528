"""Any calibrator, made aware of batches and drift: the anchors are moved to their average injection for it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from elute.arrays import Floats, Ints
from elute.batches.injections import label_texts, read_injections
from elute.batches.shifts import Shifts, Sightings, fit_shifts
from elute.chem.structures import Structures
from elute.interfaces import Calibration, Calibrator
from elute.io.tables import Table
from elute.options.batch_effects import DEFAULT_BATCH_MODEL
from elute.records.batches import Injection, Labels
from elute.records.methods import Method
from elute.records.retention import Anchors, RetentionOrder, RetentionTimes
from elute.registry import BATCH_MODELS
from elute.retention.checks import DISTRUSTED_BELOW

ROUNDS = 3
SAME_PEAK = (
    0.03  # of the last anchor's time: one structure's corrected times are one peak unless so wide a gap parts them
)


@dataclass(frozen=True, eq=False)
class BatchedCalibration:
    """`predict` and `curve` are for the anchors' average injection; see `in_own_batches`."""

    inner: Calibration  # on one anchor for each peak
    peaks: Ints  # each anchor's
    shifts: Shifts | None  # None if none is proven
    injections: Sequence[Injection]
    measured_min: Floats
    corrected_min: Floats

    @property
    def trust(self) -> Floats:
        return self.inner.trust[self.peaks]

    @property
    def left_out(self) -> RetentionTimes:
        """In each anchor's own injection, from a curve that knows nothing of its peak in any."""
        inner = self.inner.left_out
        remarks = [inner.remarks[peak] for peak in self.peaks.tolist()]
        times = RetentionTimes(
            inner.median_min[self.peaks], inner.low_min[self.peaks], inner.high_min[self.peaks], remarks
        )
        return in_own_batches(self, times, self.injections)

    def predict(self, structures: Structures, order: RetentionOrder) -> RetentionTimes:
        return self.inner.predict(structures, order)

    def curve(self, roi: Floats) -> RetentionTimes:
        return self.inner.curve(roi)

    @property
    def summary(self) -> str:
        if self.shifts is None:
            return "the anchors prove no shift between batches and no drift, so none is corrected"
        most_min = np.abs(self.measured_min - self.corrected_min).max()
        return f"times are corrected for {' and '.join(self.shifts.sources)}; anchors move by up to {most_min:.2f} min"


def injections_for(calibration: Calibration | None, table: Table) -> list[Injection] | None:
    """The table's injections, if they matter to this calibration."""
    return read_injections(table) if isinstance(calibration, BatchedCalibration) and calibration.shifts else None


def in_own_batches(
    calibration: Calibration | None, times: RetentionTimes, injections: Sequence[Injection] | None
) -> RetentionTimes:
    """The calibration's predictions, moved to each row's own injection."""
    if injections is not None and isinstance(calibration, BatchedCalibration) and calibration.shifts:
        return calibration.shifts.added(times, injections)
    return times


def fit_across_batches(calibrator: Calibrator, anchors: Anchors, order: RetentionOrder, method: Method) -> Calibration:
    """The calibrator's own fit, unless the anchors come from several injections."""
    injections, rt_min = anchors.injections, anchors.rt_min
    batches, turns = _batches(injections), np.array([one.order for one in injections], float)
    if len(batches.names) < 2 and len(np.unique(turns[np.isfinite(turns)])) < 2:
        return calibrator.fit(anchors, order, method)

    def fitted(corrected_min: Floats, peaks: Ints) -> tuple[Calibration, Floats]:
        merged, rows = _merged(anchors, corrected_min, peaks)
        return calibrator.fit(merged, order.take(rows), method), merged.rt_min

    compounds = peaks = anchors.structures.distinct()[1]
    shifts, corrected_min = None, rt_min
    inner, peak_min = fitted(corrected_min, peaks)
    for _ in range(ROUNDS):
        # A peak that is seen again shows shifts even if it is not what it is said to be.
        is_repeated, expected_min = np.bincount(peaks) > 1, inner.left_out.median_min
        counts = is_repeated | (inner.trust >= DISTRUSTED_BELOW)
        residual_min = np.where(counts[peaks], rt_min - expected_min[peaks], np.nan)
        time_min = np.where(is_repeated | np.isnan(expected_min), peak_min, expected_min)[peaks]
        seen = Sightings(batches, turns, peaks, time_min, residual_min)
        found = fit_shifts(BATCH_MODELS.load(DEFAULT_BATCH_MODEL), seen)
        shifts = found or shifts
        corrected_min = shifts.removed(rt_min, injections) if shifts else rt_min
        before, peaks = peaks, _peaks(compounds, corrected_min)
        if not found and np.array_equal(peaks, before):
            break
        inner, peak_min = fitted(corrected_min, peaks)
    return BatchedCalibration(inner, peaks, shifts, injections, rt_min, corrected_min)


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
