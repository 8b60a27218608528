"""Picks, by likelihood, the way in which consecutive samples were laid out on plates."""

import numpy as np
from scipy.special import ndtri

from elute.arrays import Floats
from elute.models.batches.artefacts import positions
from elute.models.batches.inference import PartFit
from elute.models.batches.terms import joint_part
from elute.records.batches import Experiment, Labels, Layout

MOST_READOUTS = 8  # that have a say
MOST_ROWS = 100_000
HEAD_START = 2.0  # of the first layout, in log likelihood: it stays unless the data speak against it


def likeliest_layout(experiment: Experiment) -> Layout | None:
    if len(experiment.layouts) < 2:
        return experiment.layouts[0] if experiment.layouts else None
    rows, readouts = min(experiment.learnt, MOST_ROWS), experiment.readouts
    values = np.where(np.isfinite(readouts.low[:rows]), readouts.low[:rows], readouts.high[:rows])
    fullest = np.argsort(np.isnan(values).sum(axis=0), kind="stable")[:MOST_READOUTS]
    scores = [_normal_scores(values[:, at]) for at in fullest]
    likelihoods = [_log_likelihood(layout, scores, rows) for layout in experiment.layouts]
    likelihoods[0] += HEAD_START
    return experiment.layouts[int(np.argmax(likelihoods))]


def _normal_scores(values: Floats) -> Floats:
    """Ranks on a Gaussian scale, which suit classes, censored values and outliers alike."""
    known, scores = ~np.isnan(values), np.full(len(values), np.nan)
    _, places, counts = np.unique(values[known], return_inverse=True, return_counts=True)
    if len(counts) > 1:
        scores[known] = ndtri((counts.cumsum() - counts / 2) / known.sum())[places]
    return scores / np.nanstd(scores) if len(counts) > 1 else scores


def _log_likelihood(layout: Layout, scores: list[Floats], rows: int) -> float:
    plates = Labels(layout.plates.codes[:rows], layout.plates.names)
    head = Layout(plates, layout.row[:rows], layout.column[:rows])
    part = joint_part([term for one in positions(head, with_series=False) for term in one.terms], rows, rows)
    total = 0.0
    for values in scores:
        if (known := ~np.isnan(values)).any():
            fit = PartFit(part, rows, 0.02)
            fit.show(np.nan_to_num(values), known.astype(float), 1.0, np.float32 if rows > 10_000 else np.float64)
            total += fit.best(fit.variances, 8, int(known.sum()) - 1)[0]
    return total
