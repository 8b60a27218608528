"""Regression on similar compounds: instance-based offset learning, as a Gaussian process.

A query's value is a weighted sum of the measured values. With descriptors in the covariance beside structural
similarity, each neighbour is in effect corrected for how its descriptors differ from the query's.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from elute.arrays import Floats, Ints
from elute.chem.fingerprints import tanimoto

_NEARLY_ALL = 1 - 1e-7
_STRIP = 128


def structure_kernel(first: Ints, second: Ints) -> Floats:
    """[row of first, row of second]: the correlation of structures, from their `Structures.fingerprints`."""
    return tanimoto(first, second).astype(np.float64)


def kernel_basis(covariance: Floats, tolerance: float = 1e-6) -> Floats:
    """[landmark, feature]: turns covariances with some landmarks into features, for tables too large for `Regression`.

    Ridge regression on those features is that regression, exactly so if every point is a landmark. `covariance` is
    that of the landmarks; directions with less than `tolerance` of its greatest variance are left out.
    """
    variances, directions = np.linalg.eigh(covariance)
    kept = variances > tolerance * variances[-1]
    basis: Floats = directions[:, kept] / np.sqrt(variances[kept])
    return basis


def _inverse_of_lower(lower: Floats) -> Floats:
    """By blocks, with an eighth of the work of NumPy's general inverse. Importing SciPy's would slow the start."""
    inverse = np.zeros_like(lower)
    for start in range(0, len(lower), _STRIP):
        own, before = slice(start, start + _STRIP), slice(start)
        inverse[own, own] = np.linalg.inv(lower[own, own])
        scaled = -inverse[own, own] @ lower[own, before]
        for left in range(0, start, _STRIP):
            inverse[own, left : left + _STRIP] = scaled[:, left:] @ inverse[left:start, left : left + _STRIP]
    return inverse


@dataclass(frozen=True, eq=False)
class Regression:
    """A zero-mean Gaussian, given a noisy value at each of its points. Variances leave out the noise."""

    covariance: Floats  # [point, point], before the values were seen
    values: Floats  # [point]; ignored where the precision is 0
    precision: Floats  # [point]: one over the variance of its noise; 0 leaves the point out

    @cached_property
    def _root(self) -> Floats:
        return np.sqrt(self.precision)

    @cached_property
    def _factor(self) -> Floats:
        # Scaled by the precisions, it has no eigenvalue below 1, so repeated points and zeros need no care.
        scaled = self.covariance * self._root
        scaled *= self._root[:, None]
        scaled.flat[:: len(scaled) + 1] += 1
        return np.linalg.cholesky(scaled)

    @cached_property
    def _inverse_factor(self) -> Floats:
        return _inverse_of_lower(self._factor)

    @cached_property
    def _whitened(self) -> Floats:
        return self._inverse_factor @ (self._root * np.where(self.precision > 0, self.values, 0.0))

    @cached_property
    def weights(self) -> Floats:
        """[point]: a query's mean is its covariance with the points, times these."""
        return self._root * (self._whitened @ self._inverse_factor)

    def predict(self, cross: Floats, variance: Floats | float) -> tuple[Floats, Floats]:
        """The mean and variance of queries, from their covariance with the points [query, point] and their own."""
        explained = (cross * self._root) @ self._inverse_factor.T
        return cross @ self.weights, np.maximum(variance - np.einsum("qp,qp->q", explained, explained), 0.0)

    @cached_property
    def left_out(self) -> tuple[Floats, Floats]:
        """Each point's mean and variance as the other points predict it."""
        if not self.precision.any():
            return np.zeros(len(self.values)), self.covariance.diagonal()
        others = np.einsum("qp,qp->p", self._inverse_factor, self._inverse_factor)  # their weight in its own estimate
        is_faint = others > _NEARLY_ALL  # so that `1 - others` is mostly rounding
        variance = (1 - others) / np.where(is_faint, 1, self.precision)
        variance[is_faint] = self.predict(self.covariance[is_faint], self.covariance.diagonal()[is_faint])[1]
        variance /= others
        return self.covariance @ self.weights - variance * self.weights, variance

    @cached_property
    def log_likelihood(self) -> float:
        """The log marginal density of the values whose precision is above 0."""
        scale = 0.5 * np.log(self.precision[self.precision > 0] / (2 * np.pi)).sum()
        return float(scale - np.log(np.diag(self._factor)).sum() - 0.5 * self._whitened @ self._whitened)
