"""The exact posterior of one block's weights, given Gaussian values at its rows."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.linalg import get_blas_funcs, lapack

from elute.arrays import Floats, Ints
from elute.models.batches.terms import Block

CHUNK_ROWS = 4096


def _chunks(rows: Ints) -> Iterator[Ints]:
    return (rows[start : start + CHUNK_ROWS] for start in range(0, len(rows), CHUNK_ROWS))


class Sums:
    """All that the posterior needs of the values. `dtype` is that of the products which take most of the time."""

    def __init__(self, block: Block, values: Floats, precision: Floats, dtype: type[np.floating]) -> None:
        self.block, self.dtype = block, dtype
        width, levels = len(block.term_of), block.levels
        self.gram, self.moment = np.zeros((width, width)), np.zeros(width)
        self.squares = precision @ values**2
        self.level_precision = np.zeros(0) if levels is None else precision @ levels
        self.level_moment = np.zeros(0) if levels is None else (precision * values) @ levels
        self.level_features = np.zeros((len(self.level_moment), width))
        for rows in _chunks(np.flatnonzero(precision)):
            root = np.sqrt(precision[rows]).astype(dtype)
            scaled = block.features[rows] * root[:, None]
            self.gram += scaled.T @ scaled
            self.moment += (root * values[rows]).astype(dtype) @ scaled
            if levels is not None:
                codes = block.codes[rows]
                present, places = np.unique(codes, return_inverse=True)
                adding = sparse.csc_array((root * (codes >= 0), places, np.arange(len(rows) + 1)))
                self.level_features[present] += adding @ scaled
        self._reduced: dict[float, Floats] = {}

    def reduced_gram(self, variance: float) -> Floats:
        """With the levels eliminated, if their weights have this variance. The latest is remembered."""
        if not len(self.level_moment):
            return self.gram
        if variance not in self._reduced:
            reduced, root = self.gram.copy(), np.sqrt(variance / (1 + variance * self.level_precision))
            for levels in _chunks(np.arange(len(root))):
                scaled = root[levels, None] * self.level_features[levels]
                reduced -= scaled.T @ scaled
            self._reduced = {variance: reduced}
        return self._reduced[variance]


class Posterior:
    def __init__(self, sums: Sums, variances: Floats) -> None:
        self.sums, self.block, self.variances = sums, sums.block, variances
        inflation = 1 + variances[-1] * sums.level_precision
        self._level_variance = variances[-1] / inflation  # given the other weights
        self._scale = np.sqrt(variances[self.block.term_of])
        # In units of the priors, so that a variance of 0 is allowed. The raised diagonal outweighs rounding.
        system = sums.reduced_gram(variances[-1]) * self._scale
        system *= self._scale[:, None]
        system.flat[:: len(system) + 1] += 1 + 16 * np.finfo(sums.dtype).eps * self._scale**2 * sums.gram.diagonal()
        self._factor, failed = lapack.dpotrf(system.T, lower=True, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError("the batch model's equations are singular")
        moment = self._scale * (sums.moment - (sums.level_moment * self._level_variance) @ sums.level_features)
        self._unit_weights = lapack.dpotrs(self._factor, moment, lower=True)[0]
        self.weights = self._scale * self._unit_weights
        self.level_weights = self._level_variance * (sums.level_moment - sums.level_features @ self.weights)
        # Minus twice the log likelihood is their sum, apart from a constant.
        self.misfit = sums.squares - moment @ self._unit_weights - self._level_variance @ sums.level_moment**2
        self.complexity = 2 * np.log(self._factor.diagonal()).sum() + np.log(inflation).sum()

    @cached_property
    def _inverse_factor(self) -> Floats:
        return lapack.dtrtri(self._factor, lower=True)[0]  # type: ignore[no-any-return]

    def _pull(self, levels: Ints) -> Floats:
        """[level, weight]: how far the level's weight falls as each other weight rises."""
        pull: Floats = self._level_variance[levels, None] * self.sums.level_features[levels]
        return pull

    def _spread(self, features: Floats) -> Floats:
        """The variance of each row of features times the weights."""
        root = np.asarray(self._inverse_factor * self._scale, features.dtype, order="F")
        whitened = get_blas_funcs("trmm", (root,))(1.0, root, features.T, lower=True)
        return np.einsum("wr,wr->r", whitened, whitened)  # type: ignore[no-any-return]

    def at(self, rows: Ints) -> tuple[Floats, Floats]:
        """The mean and variance of the block's sum at these of its rows."""
        means: list[Floats] = [np.zeros(0)]
        variances = means.copy()
        for chunk in _chunks(rows):
            features = self.block.features[chunk].astype(self.sums.dtype, copy=False)
            mean, variance = features @ self.weights.astype(self.sums.dtype), np.zeros(len(chunk))
            if self.block.levels is not None:
                codes = self.block.codes[chunk]
                mean = mean + np.where(codes >= 0, self.level_weights[codes], 0)
                variance = np.where(codes >= 0, self._level_variance[codes], 0)
                pull = self._pull(codes)
                pull[codes < 0] = 0
                features -= pull
            means.append(mean)
            variances.append(variance + self._spread(features))
        return np.concatenate(means), np.concatenate(variances)

    def effect(self, terms: Ints) -> Floats:
        """What these terms add to each row."""
        chosen = np.flatnonzero(np.isin(self.block.term_of, terms))
        span = slice(chosen[0], chosen[-1] + 1) if len(chosen) else slice(0)
        weights = np.where(np.isin(self.block.term_of[span], terms), self.weights[span], 0)
        effect: Floats = self.block.features[:, span] @ weights.astype(np.float32)
        if self.block.levels is not None and len(self.variances) - 1 in terms:
            effect = effect + self.block.levels @ self.level_weights
        return effect

    def errors(self, terms: Ints, rows: Ints, reference: Floats) -> Floats:
        """The standard deviation of `effect` at these rows, less its mean with the row weights `reference`."""
        features = self.block.features[rows] - reference.astype(np.float32) @ self.block.features
        features, variance = features * np.isin(self.block.term_of, terms).astype(float), 0.0
        if self.block.levels is not None and len(self.variances) - 1 in terms:
            own, mean = self.block.levels[rows], reference @ self.block.levels
            shared = (mean * self._level_variance) @ self.sums.level_features
            features -= (own * self._level_variance) @ self.sums.level_features - shared
            variance = own @ (self._level_variance * (1 - 2 * mean)) + self._level_variance @ mean**2
        return np.sqrt(np.maximum(variance + self._spread(features), 0))  # type: ignore[no-any-return]

    def scores(self, with_levels: bool = True) -> Floats:
        """[3, term]: the likelihood's slope in a term's log variance is half of the first row less the second.

        The third is an upper bound on twice its expected curvature.
        """
        count, term_of = len(self.variances), self.block.term_of
        learnt = np.eye(len(term_of)) - self._inverse_factor.T @ self._inverse_factor
        each = (self._unit_weights**2, learnt.diagonal(), np.einsum("vw,vw->w", learnt, learnt))
        scores: Floats = np.array([np.bincount(term_of, one, count) for one in each], float)
        if with_levels and self.block.levels is not None and self.variances[-1] > 0:
            spreads = [self._spread(self._pull(levels)) for levels in _chunks(np.arange(len(self.level_weights)))]
            unit = (self._level_variance + np.concatenate(spreads)) / self.variances[-1]
            scores[:, -1] = self.level_weights @ self.level_weights / self.variances[-1], *[(1 - unit).sum()] * 2
        return scores
