"""Finds data sets that are not what they say: HILIC labelled as reversed phase, or times matched to the wrong rows."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.stats import rankdata

from elute.arrays import Floats, Ints

_FEWEST_SHARED = 15
_LEAST_CORRELATION = 0.2


def disagreeing(laboratories: Sequence[str], rows: Sequence[Ints], times: Sequence[Floats]) -> list[bool]:
    """For each reversed-phase data set, whether its order has next to nothing in common with other laboratories'."""
    ranks = [rankdata(own) / (len(own) + 1) for own in times]
    by_row: dict[int, dict[str, float]] = defaultdict(dict)
    for laboratory, own_rows, own_ranks in zip(laboratories, rows, ranks, strict=True):
        for row, rank in zip(own_rows.tolist(), own_ranks.tolist(), strict=True):
            by_row[row][laboratory] = rank

    def disagrees(laboratory: str, own_rows: Ints, own_ranks: Floats) -> bool:
        others = [[rank for name, rank in by_row[row].items() if name != laboratory] for row in own_rows.tolist()]
        pairs = [(rank, np.median(theirs)) for rank, theirs in zip(own_ranks, others, strict=True) if theirs]
        return len(pairs) >= _FEWEST_SHARED and bool(np.corrcoef(np.transpose(pairs))[0, 1] < _LEAST_CORRELATION)

    return list(map(disagrees, laboratories, rows, ranks, strict=True))
