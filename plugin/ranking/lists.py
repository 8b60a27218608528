"""Arithmetic on all the features' candidate lists at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from elute.arrays import Floats, Ints


def _largest(values: Floats, groups: Ints, count: int) -> Floats:
    largest = np.full(count, np.nan)
    np.fmax.at(largest, groups, np.asarray(values, float))
    return largest


@dataclass(frozen=True, eq=False)
class Lists:
    """Which list each row is in. Arguments have a value for each row; totals have one for each list."""

    owner: Ints  # the row's feature
    twins: Ints  # equal for rows that make one claim about one feature, as stereoisomers do
    count: int  # of features, with or without candidates

    @cached_property
    def row_share(self) -> Floats:
        """Twins count as one candidate, and each row is this share of it."""
        return 1 / np.bincount(self.twins)[self.twins]

    @cached_property
    def sizes(self) -> Floats:
        return self.total(self.row_share)

    def total(self, values: Floats) -> Floats:
        return np.bincount(self.owner, values, self.count).astype(float)

    def best(self, values: Floats) -> Floats:
        """NaN for a list without a number."""
        return _largest(values, self.owner, self.count)

    def tied(self, values: Floats) -> Floats:
        """Every row gets the best value among its twins."""
        return _largest(values, self.twins, len(self.twins))[self.twins]

    def log_total(self, log_values: Floats) -> Floats:
        """The log of each list's summed exponentials, leaving out NaN."""
        best = self.best(log_values)
        terms = np.nan_to_num(self.row_share * np.exp(log_values - best[self.owner]))
        with np.errstate(divide="ignore"):
            return best + np.log(self.total(terms))

    def shares(self, log_odds: Floats) -> Floats:
        """Each row's probability, if its list holds the answer. NaN gets none."""
        shares: Floats = np.nan_to_num(self.row_share * np.exp(log_odds - self.log_total(log_odds)[self.owner]))
        return shares

    def log_mean(self, log_ratio: Floats, log_odds: Floats) -> Floats:
        """The log of each list's likelihood ratio, averaged by `log_odds` over the rows that have one."""
        return self.log_total(log_odds + log_ratio) - self.log_total(np.where(np.isnan(log_ratio), np.nan, log_odds))

    def centred(self, log_ratio: Floats, log_odds: Floats) -> Floats:
        """The same evidence, shifted so that a row with 0 keeps the probability that `log_odds` gave it."""
        return log_ratio - self.log_mean(log_ratio, log_odds)[self.owner]

    def ranks(self, values: Floats) -> Ints:
        """1 for the largest in each list. Equal values share a rank, as in 1, 1, 3; NaN comes last."""
        keys = np.nan_to_num(-values, nan=np.inf)
        order = np.lexsort((keys, self.owner))
        place = np.arange(len(order))
        starts_list = np.diff(self.owner[order], prepend=-1) != 0
        starts_tie = starts_list | (keys[order] != np.roll(keys[order], 1))
        ranks = np.empty(len(order), int)
        ranks[order] = np.maximum.accumulate(place * starts_tie) - np.maximum.accumulate(place * starts_list) + 1
        return ranks
