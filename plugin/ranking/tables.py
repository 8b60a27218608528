"""A verdict as two tables: one of candidates, and one of features."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd

from elute.arrays import Array, Flags, Floats
from elute.io.output import extended_headers
from elute.notes import status
from elute.ranking.answers import Answers
from elute.ranking.records import Standings
from elute.ranking.weighing import Verdict

DECIMALS = 4  # of scores: anything finer is a tie


def _ranks_before(standings: Standings) -> Floats:
    """By the other tool's score; NaN where a list has none."""
    scores, lists = standings.study.candidates.scores, standings.lists
    return np.where(np.isnan(lists.best(scores))[lists.owner], np.nan, lists.ranks(lists.tied(scores)))


def _whole(numbers: Floats) -> pd.arrays.IntegerArray:
    return pd.arrays.IntegerArray(np.nan_to_num(numbers).astype(np.int64), np.isnan(numbers))


def _statuses(verdict: Verdict) -> list[str]:
    standings = verdict.standings
    features = standings.study.features
    remarks: list[Sequence[str]] = [
        standings.study.candidates.remarks,
        [features[at].remark for at in standings.lists.owner.tolist()],
        standings.structures.remarks,
        [ion.remark for ion in standings.ions],
        *(finding.remarks.tolist() for finding in verdict.findings.values() if finding.remarks is not None),
    ]
    joined = cache(lambda own: status(*dict.fromkeys(own)))
    return [joined(own) for own in zip(*remarks, strict=True)]


def candidate_table(verdict: Verdict, kinds: Sequence[str], is_answer: Flags | None) -> pd.DataFrame:
    """`kinds` of evidence get a column each, even if they had nothing to say."""
    standings = verdict.standings
    own, score = standings.study.candidates.table, standings.log_odds.round(DECIMALS) + 0.0
    silent = np.full(len(own), np.nan)
    columns: dict[str, object] = {
        "elute_rank": standings.lists.ranks(score),
        "elute_score": score,
        "elute_probability": np.floor(standings.probability * 1e6 + 1e-6) / 1e6,  # down, so that sums stay within 1
        "rank_before": _whole(_ranks_before(standings)),
        **{f"evidence_{kind}": verdict.parts.get(kind, silent).round(DECIMALS) + 0.0 for kind in kinds},
        "elute_adduct": [ion.adduct.name if ion.adduct else "" for ion in standings.ions],
    }
    for finding in verdict.findings.values():
        columns |= finding.columns
    if is_answer is not None:
        columns["is_answer"] = is_answer
    columns["status"] = _statuses(verdict)
    table = pd.concat([own.reset_index(drop=True), pd.DataFrame(columns)], axis=1)
    table.columns, table.index = pd.Index(extended_headers(list(own.columns), list(columns))), own.index
    return table


def feature_table(standings: Standings, table: pd.DataFrame, answers: Answers | None) -> pd.DataFrame:
    features, lists, leaders = standings.study.features, standings.lists, standings.leaders
    ranks, before = table["elute_rank"].to_numpy(float), _ranks_before(standings)

    def of_leader(values: Array, missing: object = np.nan) -> Array:
        column = np.full(len(features), missing, float if missing is np.nan else object)
        column[lists.owner[leaders]] = values[leaders]
        return column

    columns = {
        "feature_id": [feature.id for feature in features],
        "precursor_mz": [feature.precursor_mz for feature in features],
        "rt": [round(feature.rt_min, 5) for feature in features],
        "spectra": [len(feature.spectra) for feature in features],
        "candidates": [len(feature.rows) for feature in features],
        "leader": of_leader(np.array(standings.structures.texts, object), ""),
        "leader_probability": of_leader(table["elute_probability"].to_numpy(float) / lists.row_share).round(6),
        "leader_rank_before": _whole(of_leader(before)),
        "none_probability": (1 - lists.total(standings.probability)).round(6),
    }
    if answers:
        only_answers = np.where(table["is_answer"], 1, np.nan)
        columns["has_answer"] = [feature.id in answers.known for feature in features]
        columns["answer_rank_before"] = _whole(-lists.best(-before * only_answers))
        columns["answer_rank"] = _whole(-lists.best(-ranks * only_answers))
    columns["status"] = [status(feature.remark or "no candidates" * (not len(feature.rows))) for feature in features]
    return pd.DataFrame(columns)
