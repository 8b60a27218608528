"""A run's own confident leaders as retention anchors, in folds, so that no feature supports itself."""

from collections.abc import Sequence

import numpy as np

from elute.arrays import Ints
from elute.chem.structures import Structures
from elute.ranking.records import Standings
from elute.records.retention import Injection
from elute.retention.anchors import AnchorRow

FOLDS = 5
_ENOUGH_ANCHORS, _LEAST_PROBABILITY = 200, 0.15


def _anchor_name(standings: Standings, feature: int) -> str:
    """As for a library hit."""
    return f"feature {standings.study.features[feature].id}"


def confident_leaders(
    standings: Standings, injections: Sequence[Injection], given: Sequence[AnchorRow]
) -> list[AnchorRow]:
    """The surest leaders that add to the given anchors, each once in a batch. `injections` are the features'."""
    known = {*Structures.parse(row.structure for row in given).keys, *(row.name for row in given)}
    leaders, lists, owner = standings.leaders, standings.lists, standings.lists.owner
    is_alone = lists.total(lists.row_share * (lists.ranks(standings.log_odds.round(6)) == 1)) < 1.5  # a tie is a guess
    leaders = leaders[standings.structures.usable[leaders] & (standings.rt_min[leaders] > 0) & is_alone[owner[leaders]]]
    chance = (standings.probability / lists.row_share).round(4)
    anchors: dict[tuple[bytes, str], AnchorRow] = {}
    for row in leaders[np.argsort(-chance[leaders], kind="stable")].tolist():
        if chance[row] >= _LEAST_PROBABILITY and len(given) + len(anchors) < _ENOUGH_ANCHORS:
            text, name = standings.structures.texts[row], _anchor_name(standings, owner[row])
            anchor = AnchorRow(name, text, float(standings.rt_min[row]), float(chance[row]), *injections[owner[row]])
            key = standings.structures.graphs[row].tobytes()
            if known.isdisjoint((key, name)):
                anchors.setdefault((key, anchor.batch), anchor)
    return list(anchors.values())


def folds(standings: Standings, anchors: Sequence[AnchorRow]) -> tuple[Ints, Ints]:
    """The fold of each candidate, and of each anchor (-1 unless it is a feature of the run).

    One compound may give several features, so those whose leaders have one nominal mass share a fold.
    """
    leaders, of_feature = standings.leaders, np.zeros(standings.lists.count, int)
    nominal_da = np.nan_to_num(standings.structures.take(leaders).masses_da).round().astype(int)
    of_feature[standings.lists.owner[leaders]] = nominal_da % FOLDS
    by_name = {_anchor_name(standings, feature): fold for feature, fold in enumerate(of_feature.tolist())}
    return of_feature[standings.lists.owner], np.array([by_name.get(row.name, -1) for row in anchors], int)
