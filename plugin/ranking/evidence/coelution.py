"""Features that elute together as different ions of one candidate are mostly one compound, and share their evidence."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from elute.arrays import Ints
from elute.interfaces import Evidence
from elute.ranking.ions import CLOSE_PPM, ppm_da
from elute.ranking.lists import Lists
from elute.ranking.records import Finding, Measured, Standings, Task

TOGETHER_MIN = 0.1  # about a peak's width, which leaves room for the two polarities being two injections
_ONE_COMPOUND = 0.9  # the chance that such features are not two isomers
_MOST_COMPANIONS = 6  # on each side in time


class Coelution(Evidence):
    def prepare(self, task: Task) -> Evidence | None:
        timed = sum(one.rt_min > 0 and one.precursor_mz > 0 for one in task.study.features)
        return SharedEvidence(task.weights.coelution) if timed > 1 else None


def _companions(standings: Standings) -> tuple[Ints, Ints]:
    """Pairs of rows, both ways round: one structure as two ions of two features at one time."""
    error_da = np.abs(standings.ion_mz - standings.precursor_mz)
    rows = np.flatnonzero((error_da < CLOSE_PPM * ppm_da(standings.precursor_mz)) & (standings.rt_min > 0))
    rows = rows[np.unique(standings.lists.twins[rows], return_index=True)[1]]
    structure = pd.factorize(np.array(standings.structures.keys, object))[0]
    rows = rows[np.lexsort((standings.precursor_mz[rows], standings.rt_min[rows], structure[rows]))]
    lags = range(1, _MOST_COMPANIONS + 1)
    first, second = np.concatenate([rows[:-lag] for lag in lags]), np.concatenate([rows[lag:] for lag in lags])
    is_pair = (structure[first] == structure[second]) & (standings.ion_mz[first] != standings.ion_mz[second])
    is_pair &= standings.rt_min[second] - standings.rt_min[first] <= TOGETHER_MIN
    is_pair &= standings.lists.owner[first] != standings.lists.owner[second]
    return np.concatenate([first[is_pair], second[is_pair]]), np.concatenate([second[is_pair], first[is_pair]])


@dataclass(frozen=True, eq=False)
class SharedEvidence(Evidence):
    weights: Mapping[str, float]

    def weigh(self, measured: Measured, standings: Standings) -> Finding:
        lists, (rows, others) = standings.lists, _companions(standings)
        # For each pair of features, a list of the candidates that they have in common.
        couples, couple = np.unique(lists.owner[rows] * lists.count + lists.owner[others], return_inverse=True)
        common = Lists(couple, np.arange(len(rows)), len(couples))
        # A companion that is likelier something else altogether has little to say.
        trust = _ONE_COMPOUND * common.total((lists.shares(standings.log_odds) / lists.row_share)[others])[couple]
        says = common.centred(self.weights["weight"] * standings.log_odds[others], np.zeros(len(rows)))
        says = common.centred(np.log(trust * np.exp(says) + 1 - trust), standings.log_odds[rows])
        with np.errstate(invalid="ignore"):  # 0 / 0 for a row without companions
            mean = np.bincount(rows, says * trust, len(lists.owner)) / np.bincount(rows, trust, len(lists.owner))
        return Finding(mean, fitted={"pairs": len(couples) // 2}, support=0)
