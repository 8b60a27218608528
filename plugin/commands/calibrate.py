"""`calibrate`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from elute.batches.calibration import BatchedCalibration
from elute.commands.running import command
from elute.errors import InputError
from elute.interfaces import Calibration
from elute.io.output import write_frame
from elute.options.calibrating import CalibrateOptions
from elute.records.methods import Method
from elute.retention.checks import DISTRUSTED_BELOW
from elute.retention.saved import SavedCalibration, write_calibration
from elute.retention.timing import Retention, chosen_retention

_CURVE_POINTS, _MOST_LISTED = 100, 20


@dataclass(frozen=True, eq=False)
class CalibrationFit:
    """Times are in minutes, and intervals hold 90%."""

    method: Method
    # name, structure, rt, roi, rt_left_out (as the other anchors predict it), rt_low, rt_high, trust, distrusted;
    # across batches also batch, injection_order, rt_corrected (in the average injection, which `curve` is for)
    anchors: pd.DataFrame
    curve: pd.DataFrame  # roi, rt_pred, rt_low, rt_high

    @classmethod
    def of(cls, retention: Retention, calibration: Calibration) -> Self:
        """It needs an anchor."""
        roi, left_out = retention.order(retention.anchors.structures).roi.astype(float), calibration.left_out
        anchors = pd.DataFrame(
            {
                "name": [row.name for row in retention.anchor_rows],
                "structure": retention.anchors.structures.texts,
                "rt": retention.anchors.rt_min,
                "roi": roi,
                "rt_left_out": left_out.median_min,
                "rt_low": left_out.low_min,
                "rt_high": left_out.high_min,
                "trust": calibration.trust,
                "distrusted": calibration.trust < DISTRUSTED_BELOW,
            }
        ).round(4)
        if isinstance(calibration, BatchedCalibration):
            anchors["batch"], anchors["injection_order"] = zip(*calibration.injections, strict=True)
            anchors["rt_corrected"] = calibration.corrected_min.round(4)
        margin = 0.1 * (np.ptp(roi) or 1)
        grid = np.linspace(roi.min() - margin, roi.max() + margin, _CURVE_POINTS)
        times = calibration.curve(grid)
        curve = pd.DataFrame(
            {"roi": grid, "rt_pred": times.median_min, "rt_low": times.low_min, "rt_high": times.high_min}
        )
        return cls(retention.method, anchors, curve)

    @property
    def left_out_errors_min(self) -> pd.Series:
        return (self.anchors["rt_left_out"] - self.anchors["rt"]).abs()

    def __str__(self) -> str:
        errors, anchors = self.left_out_errors_min, self.anchors
        inside = anchors["rt"].between(anchors["rt_low"], anchors["rt_high"]).sum()
        distrusted = anchors[anchors["distrusted"]].sort_values("trust", kind="stable")
        lines = [
            f"{len(anchors)} anchors, from {anchors['rt'].min():.2f} to {anchors['rt'].max():.2f} min",
            f"Leave-one-out error: median {errors.median():.2f} min, mean {errors.mean():.2f} min",
            f"Inside their 90% intervals: {inside} of {len(anchors)}",
            f"Distrusted: {len(distrusted) or 'none'}",
            *(
                f"  {row['name']}: measured {row['rt']:.2f} min, expected {row['rt_left_out']:.2f}"
                for row in distrusted.head(_MOST_LISTED).to_dict("records")
            ),
        ]
        return "\n".join(lines + ["  ... (--fit writes them all)"] * (len(distrusted) > _MOST_LISTED))


@command(CalibrateOptions)
def calibrate(options: CalibrateOptions) -> CalibrationFit:
    retention = chosen_retention(options)
    if retention is None and options.library is not None:
        raise InputError("calibrate needs the run's --method")
    calibration = retention.timer().calibration if retention and retention.anchor_rows else None
    if retention is None or calibration is None:
        raise InputError("calibrate needs anchors: give --anchors, --hits, or --spectra with --library")
    fit = CalibrationFit.of(retention, calibration)
    if options.out is not None:
        saved = SavedCalibration(retention.method, retention.anchor_rows, retention.calibrator.name)
        write_calibration(Path(options.out), saved)
    if options.fit is not None:
        write_frame(Path(options.fit), fit.anchors)
    return fit
