"""Whether artefacts add to the values or multiply them."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from elute.arrays import Floats, Ints
from elute.records.batches import Readouts

MOST_READOUTS = 200  # that have a say
LEAST_VALUES = 12
BULK = 0.9  # the share of the values that has a say; a screen's hits must not
# The log likelihood that logarithms must gain: in all, and for each value.
ENOUGH_GAIN, ENOUGH_GAIN_EACH = 10.0, 0.02


def is_multiplicative(readouts: Readouts, batches: Ints) -> bool:
    """Whether the values' spread within the `batches` of the first rows is plainly better told by logarithms."""
    if (readouts.high[np.isfinite(readouts.high)] < 0).any():
        return False
    gain, count = 0.0, 0
    for at in range(0, len(readouts.names), len(readouts.names) // MOST_READOUTS + 1):
        low, high = readouts.low[: len(batches), at], readouts.high[: len(batches), at]
        if len(rows := np.flatnonzero((low == high) & (low > 0) & np.isfinite(low))) >= LEAST_VALUES:
            gain, count = gain + len(rows) * _gain(low[rows], batches[rows]), count + len(rows)
    return gain > max(ENOUGH_GAIN, ENOUGH_GAIN_EACH * count)


def _gain(values: Floats, batches: Ints) -> float:
    """For each value, with Laplace errors about each batch's median."""
    names, places = np.unique(batches, return_inverse=True)
    medians = np.asarray(ndimage.median(values, places, np.arange(len(names))))[places]
    plain, logged = np.abs(values - medians), np.abs(np.log(values / medians))
    bulk = np.argsort(plain * logged, kind="stable")[: int(BULK * len(values))]  # which favours neither
    if not logged[bulk].any():
        return 0.0
    return float(np.log(plain[bulk].mean() / logged[bulk].mean()) - np.log(values[bulk]).mean())


def logarithms(readouts: Readouts) -> Readouts:
    """Values and bounds that are not above 0 become gaps."""
    bounds = np.array([readouts.low, readouts.high])
    is_number = np.isfinite(bounds)
    bounds[:, (is_number & (bounds <= 0)).any(axis=0)] = np.nan
    low, high = np.log(bounds, out=bounds, where=is_number)
    return replace(readouts, low=low, high=high)
