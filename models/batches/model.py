"""The built-in batch model: a latent Gaussian that is the sum of artefacts, real differences and noise."""

from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from elute.arrays import Floats, Ints
from elute.models.batches.artefacts import PATTERN, Artefact, artefacts, pattern_parts
from elute.models.batches.chemistry import signal_terms
from elute.models.batches.inference import Fit
from elute.models.batches.layouts import likeliest_layout
from elute.models.batches.likelihoods import Continuous, Likelihood, Ordinal
from elute.models.batches.terms import MEAN, Part, joint_part
from elute.models.batches.wild import labellings, reined_in
from elute.records.batches import BatchFit, Experiment, Offsets, ReadoutFit, Source

LEAST_VALUES = 4


class LatentGaussian:
    def fit(self, experiment: Experiment) -> BatchFit:
        # NumPy and SciPy each bring a pool of BLAS threads, and the two fight over the cores.
        with threadpool_limits(1):
            return self._fit(experiment)

    def _fit(self, experiment: Experiment) -> BatchFit:
        layout = likeliest_layout(experiment)
        possible = artefacts(experiment, layout)
        terms = [term for one in possible for term in one.terms] + signal_terms(experiment)
        parts = [joint_part(terms, len(experiment), experiment.learnt), *pattern_parts(layout)]
        del terms
        suspects = [one.source for one in possible] + [PATTERN]

        labels = labellings(experiment, layout)
        columns = [_Column.start(experiment, at, parts, labels) for at in range(len(experiment.readouts.names))]
        fitted = [column for column in columns if column]
        for column in fitted:
            column.fit.settle()
            column.evidence = column.fit.evidence(suspects, experiment.enough_evidence)
            if len(fitted) > 1:
                column.fit.forget()
        idle = [
            source
            for source in suspects
            if not _is_proven([one.evidence.get(source, 0) for one in fitted], experiment.enough_evidence)
        ]
        return BatchFit([one.finish(possible, idle, experiment) if one else None for one in columns], layout)


def _is_proven(evidence: list[float], enough: float) -> bool:
    """Whether one read-out's evidence is strong, or that of many fair, for how many had the chance."""
    ranked = np.sort(evidence)[::-1]
    return bool((ranked >= enough + np.log(len(ranked) / np.arange(1, len(ranked) + 1))).any())


@dataclass
class _Column:
    """A read-out on its way through the model, less `centre` and divided by `scale`."""

    fit: Fit
    centre: float
    scale: float
    occurs: Floats  # whether each class does
    evidence: dict[str, float]

    @classmethod
    def start(cls, experiment: Experiment, at: int, parts: list[Part], labels: list[Ints]) -> _Column | None:
        low, high = experiment.readouts.low[:, at], experiment.readouts.high[:, at]
        known = ~np.isnan(low)
        low, high = low[known], high[known]
        values = np.where(np.isfinite(low), low, high)
        if np.sum(low == high) < LEAST_VALUES or np.ptp(values) == 0:
            return None
        likelihood: Likelihood
        if experiment.readouts.classes:
            present, classes = np.unique(values, return_inverse=True)
            centre, scale, likelihood = 0.0, 1.0, Ordinal(classes)
        else:
            present, centre = np.zeros(0), float(np.median(values))
            start = reined_in(values, [codes[known] for codes in labels]) - centre
            scale = float(np.sqrt(np.mean(start**2)))
            spread = np.ones(len(low)) if experiment.spread is None else experiment.spread[known]
            likelihood = Continuous((low - centre) / scale, (high - centre) / scale, start / scale, spread)
        occurs = np.isin(np.arange(len(experiment.readouts.classes)), present).astype(float)
        return cls(Fit(parts, known, likelihood), centre, scale, occurs, {})

    def finish(self, possible: list[Artefact], idle: list[str], experiment: Experiment) -> ReadoutFit:
        fit = self.fit
        if fit.drop(idle) or not fit.parts[0].posteriors:
            fit.settle()
        mean, variance = fit.predict()
        thresholds = None
        if isinstance(fit.likelihood, Ordinal):  # a class that does not occur has no width
            thresholds = np.array([-np.inf, *fit.likelihood.thresholds, np.inf])[self.occurs.cumsum()[:-1].astype(int)]
        found = [one for one in possible if one.source not in idle and one.source in fit.parts[0].part.sources]
        sources = self._sources({one.source: one for one in possible}, idle, experiment.learnt)
        effects = {source.name: source.effect for source in sources}
        offsets = [self._offsets(one, effects[one.source], experiment.learnt) for one in found]
        fit.forget()
        sd = self.scale * np.sqrt(variance + fit.likelihood.noise)
        return ReadoutFit(self.centre + self.scale * mean, sd, sources, offsets, thresholds)

    def _sources(self, possible: dict[str, Artefact], idle: list[str], learnt: int) -> list[Source]:
        fit, effects, variances = self.fit, {}, {}
        names = [name for name in dict.fromkeys(name for one in fit.parts for name in one.part.sources) if name != MEAN]
        for name in (name for name in names if name not in idle):
            effect = fit.effect(name)
            applies = possible[name].applies if name in possible else effect != 0
            if applies[:learnt].any():
                effect[applies] -= effect[:learnt][applies[:learnt]].mean()
            effects[name], variances[name] = self.scale * effect, fit.variance(name, effect)
        total = sum(variances.values()) + fit.likelihood.noise
        return [
            Source(
                name,
                name in self.evidence,
                variances.get(name, 0) / total,
                self.evidence.get(name, np.nan),
                effects.get(name),
            )
            for name in names
        ] + [Source("noise", False, fit.likelihood.noise / total, np.nan)]

    def _offsets(self, artefact: Artefact, effect: Floats | None, learnt: int) -> Offsets:
        assert effect is not None
        rows = np.array(list(artefact.examples.values()), int)
        errors = self.fit.errors(artefact.source, rows, artefact.applies & (np.arange(len(effect)) < learnt))
        return Offsets(artefact.source, list(artefact.examples), effect[rows], self.scale * errors)
