"""Regression on similar compounds: instance-based offset learning, as a Gaussian process.

A query's value is a weighted sum of the measured values. With descriptors in the covariance beside structural
similarity, each neighbour is in effect corrected for how its descriptors differ from the query's.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from elute.arrays import Floats, Ints
from elute.chem.fingerprints import tanimoto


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
        return np.linalg.cholesky(np.eye(len(self.values)) + self._root[:, None] * self.covariance * self._root)

    @cached_property
    def _inverse_factor(self) -> Floats:
        return np.linalg.inv(self._factor)

    @cached_property
    def _whitener(self) -> Floats:
        return self._inverse_factor * self._root

    @cached_property
    def _whitened(self) -> Floats:
        return self._whitener @ np.where(self.precision > 0, self.values, 0.0)

    @cached_property
    def weights(self) -> Floats:
        """[point]: a query's mean is its covariance with the points, times these."""
        return self._whitener.T @ self._whitened

    def predict(self, cross: Floats, variance: Floats | float) -> tuple[Floats, Floats]:
        """The mean and variance of queries, from their covariance with the points [query, point] and their own."""
        explained = cross @ self._whitener.T
        return cross @ self.weights, np.maximum(variance - np.einsum("qp,qp->q", explained, explained), 0.0)

    @cached_property
    def left_out(self) -> tuple[Floats, Floats]:
        """Each point's mean and variance as the other points predict it."""
        mean, variance = self.predict(self.covariance, np.diag(self.covariance))
        variance = variance / np.einsum("qp,qp->p", self._inverse_factor, self._inverse_factor)
        return mean - variance * self.weights, variance

    @cached_property
    def log_likelihood(self) -> float:
        """The log marginal density of the values whose precision is above 0."""
        scale = 0.5 * np.log(self.precision[self.precision > 0] / (2 * np.pi)).sum()
        return float(scale - np.log(np.diag(self._factor)).sum() - 0.5 * self._whitened @ self._whitened)
