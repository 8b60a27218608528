"""The default calibrator: the gradient's physics as a prior, corrected by anchors that may be wrong.

A compound's index in this laboratory is the network's, plus a smooth curve, plus its traits' effects, plus the error
that it shares with similar anchors (instance-based offset learning), plus its own. The gradient turns that into a time.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from elute.arrays import Floats, Ints
from elute.chem.fingerprints import WORDS
from elute.chem.structures import Structures
from elute.errors import InputError
from elute.models.calibration.inference import Posterior, infer
from elute.models.calibration.prior import PRIORS, Compounds, Prior
from elute.models.elution import INDICES, Programme, dwell_time_min
from elute.records.methods import Method
from elute.records.retention import Anchors, RetentionOrder, RetentionTimes

MOST_ANCHORS = 3000
_FEWEST_WITHOUT_PHYSICS = 3
_MANY_ANCHORS = 120  # they fix the curve whatever the prior
# What may be the case: a factor on the prior's freedom, one on an unstated dwell volume, and the chance of both.
_CASES = ((1.0, 1.0, 0.6), (1.0, 3.0, 0.25), (3.0, 1.0, 0.15))
_LOOSE_CASE = (3.0, 1.0, 1.0)
_VOID_DEAD_TIMES = 1.25
_LEAST_SLOPE = 0.05


@dataclass(frozen=True, eq=False)
class BayesianCalibration:
    prior: Prior
    line: tuple[float, float]  # the slope and offset that take the predictor's index to the physical one
    anchors: Compounds
    posterior: Posterior
    times_min: Floats  # of `INDICES`
    end_min: float  # when the strongest eluent has passed the detector

    @property
    def trust(self) -> Floats:
        return self.posterior.trust

    @property
    def left_out(self) -> RetentionTimes:
        mean, variance = self.posterior.regression.left_out
        return self._times(self.anchors.index + mean, variance, self.anchors.spread)

    def predict(self, structures: Structures, order: RetentionOrder) -> RetentionTimes:
        return self._predict(_compounds(order, structures.fingerprints, self.line, self.prior))

    def curve(self, roi: Floats) -> RetentionTimes:
        typical = RetentionOrder(roi, traits=np.zeros((len(roi), self.anchors.traits.shape[1])))
        return self._predict(_compounds(typical, np.zeros((len(roi), WORDS), np.uint64), self.line, self.prior))

    def _predict(self, compounds: Compounds) -> RetentionTimes:
        regression = self.posterior.regression
        mean, variance = regression.predict(
            self.prior.covariance(compounds, self.anchors), self.prior.variance(compounds)
        )
        # Where the anchors would bend the curve back, it keeps rising.
        weights = self.prior.curve_features(self.anchors.index).T @ regression.weights
        curve = (1 - _LEAST_SLOPE) * INDICES + self.prior.curve_features(INDICES) @ weights
        rising = (np.maximum.accumulate(curve) + np.minimum.accumulate(curve[::-1])[::-1]) / 2
        index = compounds.index + mean + np.interp(compounds.index, INDICES, rising - curve)
        return self._times(index, variance, compounds.spread)

    def _times(self, index: Floats, variance: Floats, spread: Floats) -> RetentionTimes:
        posterior = self.posterior
        reach = self.prior.interval * np.sqrt(variance + (posterior.noise * self.prior.own * spread) ** 2)
        low_min, median_min, high_min = np.interp([index - reach, index, index + reach], INDICES, self.times_min)
        blur_min = self.prior.interval * np.hypot(posterior.dead_time_deviation_min, 0.08 * posterior.dead_time_min)
        low_min = np.maximum(median_min - np.hypot(median_min - low_min, blur_min), 0)
        high_min = median_min + np.hypot(high_min - median_min, blur_min)
        remarks = np.array(["in the void volume", "", "after the gradient's end"], object)
        places = (median_min >= _VOID_DEAD_TIMES * posterior.dead_time_min).astype(int) + (median_min > self.end_min)
        return RetentionTimes(median_min, low_min, high_min, remarks[places].tolist())


@dataclass(frozen=True)
class BayesianCalibrator:
    priors: Mapping[str, Prior] = field(default_factory=lambda: PRIORS)

    def fit(self, anchors: Anchors, order: RetentionOrder, method: Method) -> BayesianCalibration:
        rt_min, has_physics = anchors.rt_min, order.is_solvent_strength and bool(method.gradient)
        if len(rt_min) > MOST_ANCHORS:
            raise InputError(f"there are {len(rt_min):,} anchors; at most {MOST_ANCHORS:,} are taken")
        if not has_physics and len(rt_min) < _FEWEST_WITHOUT_PHYSICS:
            lack = "the method has no gradient" if order.is_solvent_strength else "this predictor gives only an order"
            raise InputError(f"{lack}, so at least {_FEWEST_WITHOUT_PHYSICS} anchors are needed")
        latest_min = float(rt_min.max(initial=0))
        if not method.gradient:  # then the dead time too is mostly a guess
            method = replace(method, dead_time_min=min(method.dead_time_min, max(0.9 * float(rt_min.min()), 0.01)))
        programme, dead_time_min = Programme.of(method, latest_min), method.dead_time_min
        usual_dwell_min = dwell_time_min(method)
        prior = self.priors[method.mode]
        cases = _CASES[: 3 if len(rt_min) else 1] if has_physics and len(rt_min) < _MANY_ANCHORS else (_LOOSE_CASE,)
        fits = []
        for freedom, dwell_factor, chance in cases:
            dwell_min = usual_dwell_min * (dwell_factor if method.dwell_volume_ml is None else 1)
            delay_min = dwell_min + dead_time_min
            times_min = programme.held_until(latest_min - delay_min).times_min(dead_time_min, dwell_min)
            line = (1.0, 0.0) if order.is_solvent_strength else _line(order.roi, np.interp(rt_min, times_min, INDICES))
            compounds, loosened = (
                _compounds(order, anchors.structures.fingerprints, line, prior),
                prior.loosened(freedom),
            )
            posterior = infer(loosened, compounds, rt_min, anchors.confidence, times_min, dead_time_min)
            times_min = times_min + posterior.dead_time_min - dead_time_min
            end_min = programme.time_min[-1] + dwell_min + posterior.dead_time_min if method.gradient else np.inf
            calibration = BayesianCalibration(loosened, line, compounds, posterior, times_min, end_min)
            fits.append((posterior.log_evidence + np.log(chance), calibration))
        return max(fits, key=lambda fit: fit[0])[1]


def _compounds(order: RetentionOrder, fingerprints: Ints, line: tuple[float, float], prior: Prior) -> Compounds:
    slope, offset = line
    spread = (
        np.full(len(order.roi), prior.usual_spread) if order.spread is None else prior.tempered(slope * order.spread)
    )
    traits = np.empty((len(order.roi), 0)) if order.traits is None else slope * order.traits
    return Compounds(slope * order.roi + offset, spread, traits, fingerprints)


def _line(roi: Floats, indices: Floats) -> tuple[float, float]:
    """Matches the middle of the two distributions, which wrong anchors leave as they are."""
    (low, high), (low_index, high_index) = np.quantile([roi, np.clip(indices, -0.1, 1.1)], [0.15, 0.85], axis=1).T
    slope = max(high_index - low_index, 0.05) / (high - low or 1)
    return float(slope), float(low_index - slope * low)
