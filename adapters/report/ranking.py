"""The content of the report on a ranking."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from elute.adapters.report.content import Content, Json, packed, records
from elute.adapters.report.drawings import drawings
from elute.adapters.report.retention import calibration_content, method_json
from elute.adapters.report.shortlists import Claim, Shortlist, shortlists
from elute.chem.formulas import write_formula
from elute.chem.structures import Structures
from elute.commands.calibrate import CalibrationFit
from elute.io.numbers import is_missing
from elute.io.sources import as_table
from elute.options.groups import ParallelOptions, TableOptions
from elute.options.sources import ColumnRoles
from elute.parallel import map_chunks
from elute.ranking.result import Ranking
from elute.ranking.spectra.mirrors import Mirror

BLOCK_FEATURES = 64
_PREDICTED_PEAKS, _FAINTEST = 25, 0.005


@dataclass(frozen=True, eq=False)
class _Block:
    """The shown candidates of some features, end to end."""

    counts: list[int]  # for each feature
    candidates: list[Json]
    structures: Structures
    mirrors: Callable[[], list[Mirror | None]]

    def __len__(self) -> int:
        return len(self.counts)


def ranking_content(ranking: Ranking, options: ParallelOptions) -> Content:
    lists = list(shortlists(ranking, "has_answer" in ranking.features))
    shown = [claim for one in lists for claim in one.shown]
    candidates = _candidates(ranking, shown, options.column if isinstance(options, TableOptions) else ())
    remaining = iter(candidates)
    by_feature = [list(islice(remaining, len(one.shown))) for one in lists]
    features = records(ranking.features.drop(columns="leader"))
    for feature, one, own in zip(features, lists, by_feature, strict=True):
        _name(own, feature["feature_id"])
        feature |= _summary(one, own)
    overview = {
        "features": features,
        "block_features": BLOCK_FEATURES,
        "evidence": list(ranking.findings),
        "fitted": {name: value for name, value in ranking.fitted.items() if np.isfinite(value)},
    }
    if fit := ranking.retention:
        overview["method"] = method_json(fit.retention.method)
        if fit.retention.anchor_rows:
            overview |= calibration_content(CalibrationFit.of(fit.retention, fit.calibration)).overview
    work = _blocks(ranking, lists, by_feature)
    return Content(overview, map_chunks(_finished, work, options, label="report", total=len(lists)))


def _candidates(ranking: Ranking, claims: list[Claim], roles: ColumnRoles) -> list[Json]:
    rows = [claim.row for claim in claims]
    table, given = ranking.table.iloc[rows], as_table(ranking.study.candidates.table.iloc[rows], roles)
    twins = np.array([claim.rows for claim in claims], int)
    columns = {
        "name": given.texts("name"),
        "id": given.texts("id"),
        "text": [claim.text for claim in claims],
        "formula": list(map(write_formula, ranking.structures.take(rows).formulas)),
        "adduct": table["elute_adduct"],
        "rank": [claim.rank for claim in claims],
        "rank_before": [claim.rank_before for claim in claims],
        "probability": (table["elute_probability"].to_numpy(float) * twins).round(4),
        "given_score": ranking.study.candidates.scores[rows],
        "twins": twins,
        "is_answer": [claim.is_answer for claim in claims],
        "status": table["status"],
        **{f"evidence_{kind}": table[f"evidence_{kind}"].round(2) for kind in ranking.findings},
    }
    further = {name: table[name] for finding in ranking.findings.values() for name in finding.columns}
    candidates = records(columns)
    for candidate, own in zip(candidates, records(further), strict=False):
        candidate["further"] = own
    return candidates


def _name(candidates: list[Json], feature_id: str) -> None:
    """By name, else id. In SIRIUS's tables, either may be the feature's instead."""
    for key in ("name", "id"):
        given = {one[key] for one in candidates}
        is_the_features = given == {feature_id} or len(given) == 1 < len(candidates)
        for one in candidates:
            if is_the_features or is_missing(one[key]):
                one[key] = ""
    for one in candidates:
        given_id = one.pop("id")
        one["name"] = one["name"] or given_id


def _summary(shortlist: Shortlist, candidates: list[Json]) -> Json:
    """What the table of features shows and searches, beyond `Ranking.features`."""
    if not candidates:
        return {"leader": "", "words": ""}
    leader = candidates[0]
    words = dict.fromkeys([leader["text"], *(one[key] for one in candidates for key in ("name", "formula"))])
    return {
        "leader": leader["name"] or leader["formula"] or leader["text"],
        "leader_probability": leader["probability"],
        "leader_rank_before": leader["rank_before"],
        "former_leader_rank": next((one["rank"] for one in candidates if one["rank_before"] == 1), None),
        "answer_before": shortlist.answer_before,
        "answer_after": shortlist.answer_after,
        "words": " ".join(words),
    }


def _blocks(ranking: Ranking, lists: list[Shortlist], by_feature: list[list[Json]]) -> Iterator[_Block]:
    for start in range(0, len(lists), BLOCK_FEATURES):
        some = slice(start, start + BLOCK_FEATURES)
        rows = [claim.row for one in lists[some] for claim in one.shown]
        yield _Block(
            list(map(len, by_feature[some])),
            [candidate for own in by_feature[some] for candidate in own],
            ranking.structures.take(rows),
            ranking.mirror_task(rows, _PREDICTED_PEAKS),
        )


def _finished(block: _Block) -> str:
    """The slow part, for the workers: each feature's measured peaks, and its candidates with their pictures."""
    remaining = zip(block.candidates, drawings(block.structures), block.mirrors(), strict=True)
    features = []
    for count in block.counts:
        own = list(islice(remaining, count))
        measured = next((_measured(mirror) for *_, mirror in own if mirror), None)
        candidates = [
            candidate | {"drawing": drawing, "predicted": mirror and _predicted(mirror)}
            for candidate, drawing, mirror in own
        ]
        features.append({"measured": measured, "candidates": candidates})
    return packed(features)


def _measured(mirror: Mirror) -> Json:
    return {"mz": mirror.measured_mz.round(4).tolist(), "height": mirror.measured_intensity.round(3).tolist()}


def _predicted(mirror: Mirror) -> Json:
    kept = (mirror.predicted_intensity >= _FAINTEST) | (mirror.explains >= 0)
    return {
        "mz": mirror.predicted_mz[kept].astype(float).round(4).tolist(),
        "height": mirror.predicted_intensity[kept].astype(float).round(3).tolist(),
        "formula": list(map(write_formula, mirror.predicted_formulas[kept])),
        "explains": mirror.explains[kept].tolist(),
    }
