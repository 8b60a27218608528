"""What a kind of evidence is given, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from elute.arrays import Array, Floats, Ints

if TYPE_CHECKING:
    from elute.chem.structures import Structures
    from elute.options.ranking import RankingOptions
    from elute.ranking.ions import Ion
    from elute.ranking.lists import Lists
    from elute.ranking.weights import Weights
    from elute.records.studies import Feature, Study

# Arrays by name, each with a first axis of candidates: floats, or objects such as texts.
type Measured = Mapping[str, Array]


@dataclass(frozen=True, eq=False)
class Task:
    """What the user asked for."""

    study: Study
    options: RankingOptions
    weights: Weights


@dataclass(frozen=True, eq=False)
class Batch:
    """Some candidates with usable structures. Each field has an entry for each of them."""

    structures: Structures
    ions: list[Ion]
    features: list[Feature]


@dataclass(frozen=True, eq=False)
class Standings:
    """All the candidates in the order of the user's rows, and where the other evidence has put them so far."""

    study: Study
    structures: Structures
    ions: list[Ion]
    lists: Lists
    log_odds: Floats  # within each list, up to a constant
    probability: Floats

    @cached_property
    def precursor_mz(self) -> Floats:
        return np.array([feature.precursor_mz for feature in self.study.features], float)[self.lists.owner]

    @cached_property
    def ion_mz(self) -> Floats:
        return np.array([ion.mz for ion in self.ions], float)

    @cached_property
    def rt_min(self) -> Floats:
        return np.array([feature.rt_min for feature in self.study.features], float)[self.lists.owner]

    @cached_property
    def leaders(self) -> Ints:
        """The best row so far of each feature that has candidates. Ties go to the first structure by spelling."""
        rows = np.flatnonzero(self.lists.ranks(self.log_odds.round(6)) == 1).tolist()
        rows.sort(key=self.structures.texts.__getitem__, reverse=True)
        by_feature = dict(zip(self.lists.owner[rows].tolist(), rows, strict=True))
        return np.array([by_feature[at] for at in sorted(by_feature, key=lambda at: self.study.features[at].id)], int)


@dataclass(frozen=True, eq=False)
class Finding:
    """What one kind of evidence says. Arrays have an entry for each candidate."""

    log_ratio: Floats  # ln P(data | it is right) - ln P(data | it is wrong); NaN where it cannot say
    columns: Mapping[str, Array] = field(default_factory=dict)  # further columns for the output table
    remarks: Array | None = None  # texts for the rows' status
    fitted: Mapping[str, float] = field(default_factory=dict)  # what it learnt about the run
    details: object = None  # anything else that a report may show
    support: Floats | float | None = None  # the log ratio for its list holding the answer, if that is not `log_ratio`
