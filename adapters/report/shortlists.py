"""Which of a feature's candidates are shown, and where its known answer stands."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from elute.ranking.result import Ranking

LEADERS = 4


class Claim(NamedTuple):
    """Rows that name one structure as one ion, as stereoisomers do. Claims sort as they are shown."""

    rank: int
    rank_before: float  # infinite if the list came without scores
    text: str
    row: int
    rows: int
    is_answer: bool


class Standing(NamedTuple):
    rank: int
    tied: int  # how many claims have this rank


class Shortlist(NamedTuple):
    shown: list[Claim]  # the leaders, the former leader and the answer
    answer_before: Standing | None
    answer_after: Standing | None


def shortlists(ranking: Ranking, has_answers: bool) -> Iterator[Shortlist]:
    """One for each feature."""
    structures, table = ranking.structures, ranking.table.iloc[: len(ranking.structures)]
    ranks = table["elute_rank"].to_numpy(int).tolist()
    ranks_before = table["rank_before"].to_numpy(float, na_value=np.inf).tolist()
    is_answer = table["is_answer"].tolist() if has_answers else [False] * len(table)
    for feature in ranking.study.features:
        twins: dict[object, list[int]] = {}
        for row in sorted(feature.rows.tolist(), key=lambda row: (not is_answer[row], structures.texts[row])):
            identity = structures.keys[row] or structures.texts[row] or row, ranking.ions[row].adduct
            twins.setdefault(identity, []).append(row)
        claims = [
            Claim(ranks[row], ranks_before[row], structures.texts[row], row, 1 + len(others), is_answer[row])
            for row, *others in twins.values()
        ]
        yield _shortlist(sorted(claims))


def _shortlist(claims: list[Claim]) -> Shortlist:
    answers = [claim for claim in claims if claim.is_answer]
    former_leaders = [claim for claim in claims if claim.rank_before == 1]
    return Shortlist(
        sorted({*claims[:LEADERS], *former_leaders[:1], *answers[:1]}),
        _standing([claim.rank_before for claim in answers], [claim.rank_before for claim in claims]),
        _standing([claim.rank for claim in answers], [claim.rank for claim in claims]),
    )


def _standing(own: list[float], everyone: list[float]) -> Standing | None:
    best = min(own, default=np.inf)
    return Standing(int(best), everyone.count(best)) if best < np.inf else None
