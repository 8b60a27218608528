"""Any calibrator, made aware of batches and drift. Ordinary runs import this, so it stays light."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from elute.arrays import Floats, Ints
from elute.batches.injections import read_injections
from elute.chem.structures import Structures
from elute.interfaces import Calibration, Calibrator
from elute.io.tables import Table
from elute.records.methods import Method
from elute.records.retention import Anchors, Injection, RetentionOrder, RetentionTimes

if TYPE_CHECKING:
    from elute.batches.shifts import Shifts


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
    batches = {one.batch for one in anchors.injections if one.batch}
    if len(batches) < 2 and len({one.order for one in anchors.injections if math.isfinite(one.order)}) < 2:
        return calibrator.fit(anchors, order, method)
    from elute.batches.alignment import aligned

    return aligned(calibrator, anchors, order, method)
