"""The published calibrator: degree-2 median regression of time on the index (Kretschmer et al. 2024), kept monotone."""

from dataclasses import dataclass

import numpy as np

from elute.arrays import Floats
from elute.chem.structures import Structures
from elute.errors import InputError
from elute.records.methods import Method
from elute.records.retention import Anchors, RetentionOrder, RetentionTimes

_FEWEST_ANCHORS = 4
_FOLDS = 20
_ROUNDS = 60
_DISTRUSTED_BEYOND_MEDIANS = 5


@dataclass(frozen=True, eq=False)
class _Curve:
    """A rising parabola between the outermost anchors, and its chord beyond them."""

    low: float
    width: float
    coefficients: Floats

    def __call__(self, roi: Floats) -> Floats:
        share = (roi - self.low) / self.width
        within = share.clip(0, 1)
        times_min: Floats = _basis(within) @ self.coefficients + (share - within) * self.coefficients[1:].sum()
        return np.maximum(times_min, 0)


def _basis(share: Floats) -> Floats:
    """Both curved columns rise on [0, 1], and every parabola that does is a sum of them with weights of at least 0."""
    return np.column_stack([np.ones(len(share)), 1 - (1 - share) ** 2, share**2])


def _median_regression(roi: Floats, rt_min: Floats) -> _Curve:
    low, width = roi.min(), max(float(np.ptp(roi)), 1e-9)
    basis, fits = _basis((roi - low) / width), []
    for kept in ([0, 1, 2], [0, 1], [0, 2], [0]):
        coefficients, roots = np.zeros(3), np.ones(len(roi))
        for _ in range(_ROUNDS):  # least squares, reweighted until it minimises absolute errors
            coefficients[kept] = np.linalg.lstsq(basis[:, kept] * roots[:, None], rt_min * roots)[0]
            errors_min = abs(basis @ coefficients - rt_min)
            roots = np.maximum(errors_min, 1e-5) ** -0.5
        if coefficients[1:].min() >= 0:
            fits.append((errors_min.sum(), coefficients))
            if len(kept) == 3:
                break
    return _Curve(float(low), width, min(fits, key=lambda fit: fit[0])[1])


@dataclass(frozen=True, eq=False)
class QuadraticCalibration:
    fitted: _Curve
    reach_min: float  # nine in ten left-out anchors are this near
    dead_time_min: float
    trust: Floats
    left_out: RetentionTimes

    def predict(self, structures: Structures, order: RetentionOrder) -> RetentionTimes:
        return self.curve(order.roi)

    def curve(self, roi: Floats) -> RetentionTimes:
        return _with_interval(self.fitted(roi), self.reach_min, self.dead_time_min)


def _with_interval(median_min: Floats, reach_min: float, dead_time_min: float) -> RetentionTimes:
    remarks = np.where(median_min < dead_time_min, "in the void volume", "").tolist()
    return RetentionTimes(median_min, np.maximum(median_min - reach_min, 0), median_min + reach_min, remarks)


class QuadraticCalibrator:
    def fit(self, anchors: Anchors, order: RetentionOrder, method: Method) -> QuadraticCalibration:
        roi, rt_min = order.roi, anchors.rt_min
        if len(roi) < _FEWEST_ANCHORS:
            raise InputError(f"the quadratic calibrator needs at least {_FEWEST_ANCHORS} anchors, and has {len(roi)}")
        folds, left_out_min = np.argsort(np.lexsort((rt_min, roi))) % _FOLDS, np.empty(len(roi))
        for fold in np.unique(folds):
            is_out = folds == fold
            left_out_min[is_out] = _median_regression(roi[~is_out], rt_min[~is_out])(roi[is_out])
        errors_min = abs(left_out_min - rt_min)
        reach_min = float(np.quantile(errors_min, min(0.9 * (1 + 1 / len(roi)), 1)))
        trust = (errors_min <= max(_DISTRUSTED_BEYOND_MEDIANS * np.median(errors_min), 0.02 * np.ptp(rt_min))) * 1.0
        left_out = _with_interval(left_out_min, reach_min, method.dead_time_min)
        return QuadraticCalibration(_median_regression(roi, rt_min), reach_min, method.dead_time_min, trust, left_out)
