"""Fits one read-out by expectation propagation, and the terms' variances by marginal likelihood.

In turn, each part is solved for what the other parts leave unexplained. Every row thus gets a prediction that was
made without its own value, which is cross-validation at no cost.
"""

from collections.abc import Collection

import numpy as np

from elute.arrays import Flags, Floats, Ints
from elute.models.batches.likelihoods import Likelihood, Ordinal
from elute.models.batches.linear import Posterior, Sums
from elute.models.batches.terms import MEAN, Part

MOST_SWEEPS = 40
SETTLED = 0.02  # a sweep's change in the predictions, in standard deviations of the noise
MOST_VARIANCE = 25.0  # of a term, where the values' own, or the noise of classes, is 1
LEAST_SHARE = 1e-5  # of the noise: a variance stays where it can grow again
LARGE_BLOCK = 1_000_000  # cells
MANY_LEVELS = 2000  # they fix their own variance, and fitting it again for each doubted source would take most time


class PartFit:
    """A part's variances, and its weights given the Gaussian values that it was last shown."""

    def __init__(self, part: Part, rows: int, first_variance: float) -> None:
        self.part, self.sources = part, np.array(part.sources)
        self.variances = np.where(self.sources == MEAN, MOST_VARIANCE, first_variance / part.sizes)
        self.mean, self.variance = np.zeros(rows), np.zeros(rows)  # as the other rows predict each
        self.posteriors: list[Posterior] = []
        self._sums: list[Sums] = []

    def show(self, values: Floats, precision: Floats, noise: float, dtype: type[np.floating]) -> None:
        self._values, self._precision, self._noise = values, precision, noise
        self._sums = [Sums(block, values[block.rows], precision[block.rows], dtype) for block in self.part.blocks]

    def learn(self) -> None:
        self.variances, self.posteriors = self._improved(self.variances, 2 if len(self._sums) == 1 else 1)
        self.predict(self._precision > 0)

    def forget(self) -> None:
        """Free the memory of all that the next `show` and `learn` make again."""
        self._sums, self.posteriors = [], []

    def _improved(
        self, variances: Floats, steps: int, freedom: int = 0, with_levels: bool = True
    ) -> tuple[Floats, list[Posterior]]:
        """Fisher scoring. With degrees of `freedom`, the scale of noise and variances is fitted too."""
        free = (self.sources != MEAN) & (variances > 0)
        free[-1] &= with_levels
        posteriors = [Posterior(sums, variances) for sums in self._sums]
        for _ in range(steps if free.any() else 0):
            size, expected, curvature = np.sum([one.scores(with_levels) for one in posteriors], axis=0)
            if freedom:
                size /= max(posteriors[0].misfit / freedom, 1e-9)
            stepped = variances * np.clip(1 + (size - expected) / (curvature + 1e-12), 0.1, 10)
            bounded = np.clip(stepped * self.part.sizes, LEAST_SHARE * self._noise, MOST_VARIANCE) / self.part.sizes
            variances = np.where(free, bounded, variances)
            posteriors = [Posterior(sums, variances) for sums in self._sums]
        return variances, posteriors

    def predict(self, wanted: Flags) -> None:
        for posterior in self.posteriors:
            places = np.flatnonzero(wanted[posterior.block.rows])
            rows = posterior.block.rows[places]
            mean, variance = posterior.at(places)
            others = np.clip(1 - self._precision[rows] * variance, 1e-10, 1)  # the weight of the other rows
            self.mean[rows] = (mean - (1 - others) * self._values[rows]) / others
            self.variance[rows] = variance / others

    def best(self, variances: Floats, steps: int, freedom: int, with_levels: bool = True) -> tuple[float, Floats]:
        """The log likelihood, but for a constant, after some steps from these variances; and where the steps led."""
        variances, posteriors = self._improved(variances, steps, freedom, with_levels)
        misfit = sum(one.misfit for one in posteriors)
        misfit = freedom * np.log(max(misfit, 1e-9)) if freedom else misfit
        return -0.5 * (misfit + sum(one.complexity for one in posteriors)), variances

    def evidence(self, sources: Collection[str], enough: float, freedom: int) -> dict[str, float]:
        """The log likelihood that each source adds. The weakest below `enough` is dropped before the rest are judged
        again, so that two which could stand in for each other do not both seem idle."""

        def best(variances: Floats) -> tuple[float, Floats]:
            steps = 3 if len(self._sums) == 1 else 0
            return self.best(variances, steps, freedom, len(self._sums[0].level_moment) < MANY_LEVELS)

        found: dict[str, float] = {}
        left = [source for source in dict.fromkeys(self.part.sources) if source in sources]
        likelihood, variances = best(self.variances) if left else (0.0, self.variances)
        while left:
            without = {source: best(variances * (self.sources != source)) for source in left}
            found |= {source: max(likelihood - without[source][0], 0.0) for source in left}
            weakest = min(left, key=found.__getitem__)
            if found[weakest] >= enough:
                break
            left.remove(weakest)
            likelihood, variances = without[weakest]
        return found


class Fit:
    def __init__(self, parts: list[Part], known: Flags, likelihood: Likelihood) -> None:
        """`likelihood` holds the values of the `known` rows. The first part has the mean."""
        self.known, self.likelihood = known, likelihood
        self.parts = [PartFit(part, len(known), 0.01 if at else 0.05) for at, part in enumerate(parts)]
        self._is_noise_known = isinstance(likelihood, Ordinal) or len(parts) == 1

    def totals(self) -> tuple[Floats, Floats]:
        """The latent sum at each row, as the other rows predict it."""
        return np.sum([one.mean for one in self.parts], axis=0), np.sum([one.variance for one in self.parts], axis=0)

    def _known_totals(self) -> tuple[Floats, Floats]:
        mean, variance = self.totals()
        return mean[self.known], variance[self.known]

    def settle(self) -> None:
        """Sweep until the predictions stand still."""
        for _ in range(MOST_SWEEPS):
            before, noise_before = self._known_totals()[0], self.likelihood.noise
            for part in self.parts if self._is_noise_known else self.parts[:1]:
                if part.variances.any():
                    self._update(part)
            mean, variance = self._known_totals()
            self.likelihood.learn(mean, variance)
            moved = np.sqrt(np.mean((mean - before) ** 2 / (variance + noise_before)))
            change = abs(np.log(self.likelihood.noise / noise_before))
            if self._is_noise_known and max(moved, change) < SETTLED:
                break
            # The other parts wait, and start small, lest they take what the first has not yet had time to explain.
            if not self._is_noise_known and change < 0.3:
                self._is_noise_known = True
                for part in self.parts[1:]:
                    part.variances *= self.likelihood.noise

    def _update(self, part: PartFit) -> None:
        mean, variance = self._known_totals()
        own_values, own_noise = self.likelihood.gaussian(mean, variance)
        values, precision = np.zeros((2, len(self.known)))
        values[self.known] = own_values - (mean - part.mean[self.known])
        precision[self.known] = 1 / (own_noise + (variance - part.variance[self.known]))
        # Classes say so little that single precision holds it all.
        is_rough = isinstance(self.likelihood, Ordinal) and part.part.blocks[0].features.size > LARGE_BLOCK
        part.show(values, precision, self.likelihood.noise, np.float32 if is_rough else np.float64)
        part.learn()

    def evidence(self, sources: Collection[str], enough: float) -> dict[str, float]:
        """See `PartFit.evidence`."""
        has_free_scale = not isinstance(self.likelihood, Ordinal)
        freedoms = [(int(self.known.sum()) - 1) * has_free_scale] + [0] * (len(self.parts) - 1)
        found: dict[str, float] = {}
        for part, freedom in zip(self.parts, freedoms, strict=True):
            for source, gain in part.evidence(sources, enough, freedom).items():
                found[source] = found.get(source, 0) + gain
        return found

    def drop(self, sources: Collection[str]) -> bool:
        """Take these sources out of the model. Returns whether it had any."""
        for part in self.parts:
            part.variances[np.isin(part.sources, list(sources))] = 0
            if not part.variances.any():
                part.mean[:], part.variance[:], part.posteriors = 0, 0, []
        return any(source in part.part.sources for part in self.parts for source in sources)

    def forget(self) -> None:
        for part in self.parts:
            part.forget()

    def effect(self, source: str) -> Floats:
        """What the source adds to each row."""
        effect = np.zeros(len(self.known))
        for part in self.parts:
            if len(terms := np.flatnonzero(part.sources == source)):
                for posterior in part.posteriors:
                    effect[posterior.block.rows] += posterior.effect(terms)
        return effect

    def errors(self, source: str, rows: Ints, reference: Flags) -> Floats:
        """Of a source in the first part: the error of its effect at `rows`, less its mean over the reference rows."""
        terms = np.flatnonzero(self.parts[0].sources == source)
        return self.parts[0].posteriors[0].errors(terms, rows, reference / reference.sum())

    def variance(self, source: str, effect: Floats) -> float:
        """That of the source over the known rows: what its fitted `effect` shows, and what shrinkage hides."""
        if source not in self.parts[0].part.sources:  # many small blocks, so the prior is as good
            return sum(float((one.variances * one.part.sizes)[one.sources == source].sum()) for one in self.parts)
        rows = np.flatnonzero(self.known)
        hidden = self.errors(source, rows[:: len(rows) // 200 + 1], self.known)
        return float(effect[rows].var() + np.mean(hidden**2))

    def predict(self) -> tuple[Floats, Floats]:
        """`totals`, brought up to date for the rows without a value."""
        for part in self.parts:
            part.predict(~self.known)
        return self.totals()
