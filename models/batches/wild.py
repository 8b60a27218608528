"""Values so far from the rest, such as -9999 for a failed well, that a fit must not start from them."""

import numpy as np
from scipy import ndimage

from elute.arrays import Floats, Ints
from elute.records.batches import Experiment, Layout

REACH = 20  # times the distance from the median within which three quarters of the values lie
LEAST_COMPANY = 3


def labellings(experiment: Experiment, layout: Layout | None) -> list[Ints]:
    """Each way in which rows may share a far-off level: a failed plate, or a column of controls."""
    found = [labels.codes for labels in (experiment.batches, *experiment.groups.values()) if labels]
    if layout:
        found += [layout.plates.codes, layout.row, layout.column]
    if experiment.structures is not None:
        found.append(experiment.structures.distinct()[1])
    return found


def reined_in(values: Floats, labellings: list[Ints]) -> Floats:
    """Each value, brought within reach of the median of all, or of that of any label that it has. They must vary."""
    centre = np.median(values)
    distance = np.abs(values - centre)
    reach = REACH * np.quantile(distance[distance > 0], 0.75, method="lower")
    if distance.max() <= reach:
        return values
    medians = [np.full(len(values), centre)]
    for codes in labellings:
        _, places, counts = np.unique(codes, return_inverse=True, return_counts=True)
        own = np.asarray(ndimage.median(values, places, np.arange(len(counts))))[places]
        medians.append(np.where((codes >= 0) & (counts[places] >= LEAST_COMPANY), own, centre))
    return np.clip(values, np.min(medians, axis=0) - reach, np.max(medians, axis=0) + reach)
