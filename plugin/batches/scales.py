"""Whether artefacts add to the values or multiply them."""

import re
from dataclasses import replace

import numpy as np
from scipy import ndimage

from elute.arrays import Floats, Ints
from elute.records.batches import Readouts

MOST_READOUTS = 200  # that have a say
LEAST_VALUES = 12
BULK = 0.9  # the share of the values that has a say; a screen's hits must not
MOST_NEGATIVE = 0.02  # of peak areas: codes for a missing peak, or baselines drawn too high
LEAST_VARIATION = 0.15  # relative; values that vary less fit either scale, and are often logarithms already
LEAST_COUNTS = 2000  # a median beyond it is hardly anything but a detector's signal
# The log likelihood that settles the scale: in all, and for each value.
ENOUGH_GAIN, ENOUGH_GAIN_EACH = 3.0, 0.005


def is_multiplicative(readouts: Readouts, header: str, batches: Ints) -> bool:
    """Whether logarithms better tell the values' spread within the `batches` of the first rows. Where the spread does
    not say, whether they look like a detector's signal."""
    low, high = readouts.low[: len(batches)], readouts.high[: len(batches)]
    numbers = high[np.isfinite(high) & (high != 0)]
    if not len(numbers) or np.mean(numbers < 0) > MOST_NEGATIVE:
        return False
    gain, variation, count = 0.0, 0.0, 0
    for at in range(0, len(readouts.names), len(readouts.names) // MOST_READOUTS + 1):
        values = low[:, at]
        if len(rows := np.flatnonzero((values == high[:, at]) & (values > 0) & np.isfinite(values))) >= LEAST_VALUES:
            gain += len(rows) * _gain(values[rows], batches[rows])
            variation += len(rows) * np.log(values[rows]).std()
            count += len(rows)
    if abs(gain) > max(ENOUGH_GAIN, ENOUGH_GAIN_EACH * count) and variation > LEAST_VARIATION * count:
        return gain > 0
    return _names_a_signal(header) or bool(np.median(numbers) > LEAST_COUNTS)


def _names_a_signal(header: str) -> bool:
    words = set(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", header).lower()))
    return bool(words & {"area", "height", "intensity", "abundance"}) and not words & {"log", "ln"}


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
