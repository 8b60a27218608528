"""Fits anchors that may be wrong, by expectation propagation.

A right anchor's time gives an interval for its index, which is wide in the void volume. A wrong anchor's time is that
of any compound. Each anchor is judged by what the others predict for it, and so are the laboratory's noise, its dead
time and the share of wrong anchors.
"""

from dataclasses import dataclass

import numpy as np

from elute.arrays import Floats
from elute.models.calibration.prior import Compounds, Prior
from elute.models.elution import INDICES
from elute.models.neighbours import Regression

_NODES = np.linspace(-4.5, 4.5, 31)
_NODE_WEIGHTS = np.exp(-(_NODES**2) / 2) / np.exp(-(_NODES**2) / 2).sum()
_NOISE_LEVELS = np.linspace(-3, 3, 9)  # in prior deviations, as are the next
_DEAD_TIME_LEVELS = np.linspace(-3.5, 3.5, 41)
_DEAD_TIME_TAILS = 1 + (_DEAD_TIME_LEVELS / 3.5) ** 2  # a mistyped diameter puts it out severalfold
_ROUNDS, _DAMPING = 12, 0.6
_LOGISTIC_DEVIATION = np.pi / np.sqrt(3)
_LEAST_PRECISION = 0.5
_UNBOUNDED = 9.0


@dataclass(frozen=True, eq=False)
class Posterior:
    regression: Regression  # of the anchors' indices less the network's
    trust: Floats
    noise: float  # the factor on each compound's own error
    dead_time_min: float
    dead_time_deviation_min: float
    log_evidence: float


def infer(
    prior: Prior, anchors: Compounds, rt_min: Floats, confidence: Floats, times_min: Floats, dead_time_min: float
) -> Posterior:
    """`times_min` are those of `INDICES`, if the dead time is right."""
    covariance, count = prior.covariance(anchors, anchors), len(rt_min)
    dead_times_min = dead_time_min * np.exp(prior.log_dead_time * _DEAD_TIME_LEVELS * _DEAD_TIME_TAILS)
    # Most of an error in the dead time is tubing, which only delays.
    undelayed_min = rt_min - (dead_times_min - dead_time_min)[:, None]
    blur_min = 0.003 * np.ptp(times_min) + 0.08 * dead_times_min[:, None]
    bounds = np.interp(
        [undelayed_min - blur_min, undelayed_min + blur_min], times_min, INDICES, -_UNBOUNDED, _UNBOUNDED
    )
    if_wrong = _density_if_wrong(bounds, blur_min, anchors.index, float(np.ptp(times_min)))
    shares = np.array(prior.wrong_shares)[:, None]
    wrong_by_share = np.where(np.isnan(confidence), shares, 1 - np.clip(confidence, 0.01, 0.99))

    def density(means: Floats, deviations: Floats, level: int | slice) -> Floats:
        """Per minute, of each anchor's time if it is right and its index has this mean and deviation."""
        low, high = bounds[:, level] - anchors.index
        return _chance_between(low - means, high - means, deviations) / (2 * blur_min[level])

    precision, pull = np.zeros(count), np.zeros(count)
    share_odds, noise = np.array(prior.wrong_share_odds), 1.0
    for round_ in range(_ROUNDS if count else 1):
        regression = Regression(covariance, pull / np.maximum(precision, 1e-12), precision)
        mean, variance = regression.left_out
        own, wrong = prior.own * anchors.spread, share_odds @ wrong_by_share

        def mixed(if_right: Floats, level: int | slice, wrong: Floats = wrong) -> Floats:
            return (1 - wrong) * if_right + wrong * if_wrong[level]

        deviation = np.sqrt(variance + (noise * own) ** 2)
        log_fits = np.log(mixed(density(mean, deviation, slice(None)), slice(None))).sum(axis=1)
        dead_time_odds = _normalised(log_fits - _DEAD_TIME_LEVELS**2 / 2)
        level = int(np.argmax(dead_time_odds))

        if_right = density(mean, deviation, level)
        share_odds = _normalised(
            np.log(mixed(if_right, level, wrong_by_share)).sum(axis=1) + np.log(prior.wrong_share_odds)
        )
        wrong = share_odds @ wrong_by_share
        if round_ >= 2:  # until then the anchors have not found each other
            noises = np.exp(prior.log_noise * _NOISE_LEVELS)[:, None]
            log_fits = np.log(mixed(density(mean, np.sqrt(variance + (noises * own) ** 2), level), level, wrong)).sum(
                axis=1
            )
            noise = float(np.sqrt(_normalised(log_fits - _NOISE_LEVELS**2 / 2) @ noises[:, 0] ** 2))

        nodes = mean + np.sqrt(variance) * _NODES[:, None]
        at_nodes = density(nodes, noise * own, level)
        tilted = _NODE_WEIGHTS[:, None] * mixed(at_nodes, level, wrong)
        fit = tilted.sum(axis=0)
        new_mean = (tilted * nodes).sum(axis=0) / fit
        new_variance = (tilted * (nodes - new_mean) ** 2).sum(axis=0) / fit
        # A doubtful anchor would have a negative precision. It keeps its pull on the mean.
        new_precision = np.maximum(1 / new_variance - 1 / variance, _LEAST_PRECISION)
        new_pull = new_mean * (new_precision + 1 / variance) - mean / variance
        precision, pull = precision + _DAMPING * (new_precision - precision), pull + _DAMPING * (new_pull - pull)

    site_variance = variance + 1 / np.maximum(regression.precision, 1e-12)
    log_sites = -0.5 * (np.log(2 * np.pi * site_variance) + (regression.values - mean) ** 2 / site_variance)
    log_priors = np.log(prior.wrong_share_odds) @ share_odds - (np.log(noise) / prior.log_noise) ** 2 / 2
    log_evidence = (
        regression.log_likelihood + (np.log(fit) - log_sites).sum() + log_priors - _DEAD_TIME_LEVELS[level] ** 2 / 2
    )
    found_min = dead_times_min[np.searchsorted(np.cumsum(dead_time_odds), 0.5)]
    deviation_min = np.sqrt(dead_time_odds @ (dead_times_min - found_min) ** 2)
    trust = (1 - wrong) * (_NODE_WEIGHTS @ at_nodes) / fit
    return Posterior(regression, trust, noise, float(found_min), float(deviation_min), float(log_evidence))


def _density_if_wrong(bounds: Floats, blur_min: Floats, indices: Floats, span_min: float) -> Floats:
    """Half like the anchors' structures taken together, which may pile up in the void volume, and half anywhere."""
    centre, deviation = (np.mean([*indices, 0.3]), np.sqrt(np.var([*indices, 0.3]) + 0.02))
    like_the_rest = _chance_between(bounds[0] - centre, bounds[1] - centre, deviation) / (2 * blur_min)
    density: Floats = (like_the_rest + 1 / span_min) / 2
    return density


def _chance_between(low: Floats, high: Floats, deviation: Floats) -> Floats:
    """For a logistic variable with mean 0, whose tails suit the errors better than a normal one's."""
    scale = 2 * deviation / _LOGISTIC_DEVIATION
    chance: Floats = (np.tanh(high / scale) - np.tanh(low / scale)) / 2
    return chance


def _normalised(log_odds: Floats) -> Floats:
    odds: Floats = np.exp(log_odds - log_odds.max())
    odds /= odds.sum()
    return odds
