"""How a value depends on its row's latent sum. Each kind is approximated by a Gaussian value for each row."""

from typing import Protocol

import numpy as np
from scipy.special import log_ndtr, ndtri

from elute.arrays import Floats, Ints

CLIP = 2.0  # Huber's limit on a residual, in standard deviations
LEAST_NOISE = 1e-8  # of the values' variance
FAR = 1e3  # stands for infinity, in standard deviations


class Likelihood(Protocol):
    """`mean` and `variance` are always those of the latent sum, as the other rows predict it."""

    noise: float  # a variance

    def gaussian(self, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
        """The Gaussian value and noise variance that stand for each row."""

    def learn(self, mean: Floats, variance: Floats) -> None:
        """Take a step towards its own most likely parameters."""


def _interval(low: Floats, high: Floats, mean: Floats, total: Floats) -> tuple[Floats, Floats, Floats]:
    """For a Gaussian of variance `total`: its density at each bound over the chance of lying between them, and the
    curvature of the log of that chance in the mean."""
    sd = np.sqrt(total)
    a, b = np.clip((low - mean) / sd, -2 * FAR, FAR), np.clip((high - mean) / sd, -FAR, 2 * FAR)
    upper, lower = log_ndtr(np.minimum(b, -a)), log_ndtr(np.minimum(a, -b))  # mirrored into the precise tail
    log_chance = upper + np.log1p(-np.exp(np.minimum(lower - upper, -1e-12)))
    at_a, at_b = (np.exp(-0.5 * z**2 - log_chance) / np.sqrt(2 * np.pi) for z in (a, b))
    curvature = np.clip((at_a - at_b) ** 2 + b * at_b - a * at_a, 1e-6, 1)
    return at_a / sd, at_b / sd, curvature / total


class Continuous:
    """Exact or censored values, of a variance near 1. Outliers, such as a screen's hits, have a bounded pull."""

    def __init__(self, low: Floats, high: Floats, start: Floats, spread: Floats) -> None:
        """`start` is the values or bounds as the first sweep is to see them. `spread` scales their noise."""
        self._spread = spread
        self._low, self._high, self._censored = low, high, low < high
        self._values = np.where(np.isfinite(low), low, high)
        self._tamed = start
        steps = np.diff(np.unique(self._values))
        # Rounded values, such as times on a grid of scans, are no more precise than their step.
        rounded = len(steps) < len(low) / 2
        self._least = max(float(np.median(steps)) ** 2 / 12 * rounded * (len(steps) > 2), LEAST_NOISE)
        self.noise, self._inside = 0.5, 1.0

    def gaussian(self, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
        values, noise = self._tamed.copy(), self.noise * self._spread**2
        if (rows := self._censored).any():
            total = variance[rows] + noise[rows]
            at_low, at_high, curvature = _interval(self._low[rows], self._high[rows], mean[rows], total)
            pull = np.clip(at_low - at_high, -(most := 2 * CLIP / np.sqrt(noise[rows])), most)
            values[rows] = mean[rows] + pull / curvature
            noise[rows] = np.maximum(1 / curvature - variance[rows], noise[rows])
        return values, noise

    def learn(self, mean: Floats, variance: Floats) -> None:
        own = self.noise * self._spread**2
        fitted = mean + (self._tamed - mean) * variance / (variance + own)
        residuals, limit = self._values - fitted, CLIP * np.sqrt(own) * self._inside
        if not self._censored.all():
            self._inside = max(float(np.mean((np.abs(residuals) <= limit)[~self._censored])), 0.75)
        self._tamed = fitted + np.clip(residuals, -limit, limit) / self._inside
        values, noise = self.gaussian(mean, variance)
        precision = 1 / (noise + variance)
        ratio = np.sum(((values - mean) * precision * self._spread) ** 2) / (precision @ self._spread**2)
        self.noise = float(np.clip(self.noise * ratio, self._least, 100))


class Ordinal:
    """Classes 0, 1, ..., which all occur: a probit model."""

    noise = 1.0

    def __init__(self, classes: Ints) -> None:
        self._classes = classes
        self.thresholds: Floats = ndtri(np.cumsum(np.bincount(classes))[:-1] / len(classes))

    def _slopes(self, mean: Floats, variance: Floats) -> tuple[Floats, Floats, Floats]:
        edges = np.concatenate([[-np.inf], self.thresholds, [np.inf]])
        return _interval(edges[self._classes], edges[self._classes + 1], mean, variance + 1)

    def gaussian(self, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
        at_low, at_high, curvature = self._slopes(mean, variance)
        return mean + (at_low - at_high) / curvature, np.maximum(1 / curvature - variance, 1)

    def learn(self, mean: Floats, variance: Floats) -> None:
        at_low, at_high, _ = self._slopes(mean, variance)
        scores, rows = np.zeros((len(mean), len(self.thresholds) + 2)), np.arange(len(mean))
        scores[rows, self._classes], scores[rows, self._classes + 1] = -at_low, at_high
        scores = scores[:, 1:-1]
        step = np.linalg.solve(scores.T @ scores + np.eye(len(self.thresholds)), scores.sum(axis=0))
        step -= step.mean()  # a common shift belongs to the model's mean
        while (np.diff(self.thresholds + step) < np.diff(self.thresholds) / 2).any():
            step /= 2
        self.thresholds = self.thresholds + step
