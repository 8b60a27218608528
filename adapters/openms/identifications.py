"""Writes a ranking into a map, as one more identification of each feature."""

import math
import re
from collections.abc import Iterator
from typing import Any

import pandas as pd
import pyopenms

from elute import __version__
from elute.adapters.openms.maps import FeatureFile
from elute.chem.adducts import Adduct
from elute.io.tables import Table
from elute.mztab.evidence import formulas
from elute.ranking.result import Ranking

ENGINE = "elute"
SCORE_TYPE = "elute_score"
_TEST_DATE = "1999-12-31 23:59:59"  # as TOPP tools write under -test
_SUMMARY = {"leader": "elute_leader", "leader_probability": "elute_probability", "status": "elute_status"}
_NOT_IN_XML = re.compile(r"[\x00-\x1f\ufffe\uffff]")


def add_ranking(file: FeatureFile, ranking: Ranking, is_test: bool) -> None:
    """All that the map holds stays, except an earlier ranking by elute."""
    runs = file.map.getProteinIdentifications()
    file.map.setProteinIdentifications([*(run for run in runs if run.getSearchEngine() != ENGINE), _run(is_test)])
    ranks, hits = ranking.table["elute_rank"].tolist(), list(_hits(ranking))
    summaries = zip(*(_values(ranking.features[header]) for header in _SUMMARY), strict=True)
    for at, (element, feature, summary) in enumerate(
        zip(file.elements, ranking.study.features, summaries, strict=True)
    ):
        identifications = pyopenms.PeptideIdentificationList()
        identifications.extend([one for one in element.getPeptideIdentifications() if one.getScoreType() != SCORE_TYPE])
        if rows := sorted(feature.rows.tolist(), key=ranks.__getitem__):
            identifications.append(_identification(element, [hits[row] for row in rows]))
        element.setPeptideIdentifications(identifications)
        for key, value in zip(_SUMMARY.values(), summary, strict=True):
            element.removeMetaValue(key) if value is None else element.setMetaValue(key, value)
        file.map[at] = element


def _run(is_test: bool) -> Any:
    run, date = pyopenms.ProteinIdentification(), pyopenms.DateTime.now()
    if is_test:
        date.set(_TEST_DATE)
    run.setIdentifier(ENGINE)
    run.setSearchEngine(ENGINE)
    run.setSearchEngineVersion(__version__)
    run.setDateTime(date)
    return run


def _identification(element: Any, hits: list[Any]) -> Any:
    identification = pyopenms.PeptideIdentification()
    identification.setIdentifier(ENGINE)
    identification.setScoreType(SCORE_TYPE)
    identification.setHigherScoreBetter(True)
    identification.setMZ(element.getMZ())
    identification.setRT(element.getRT())
    identification.setHits(hits)
    return identification


def _values(column: pd.Series[Any] | list[str]) -> list[Any]:
    """As a UserParam takes them; None where there is nothing to write."""

    def value(cell: object) -> object:
        if isinstance(cell, str):
            return _NOT_IN_XML.sub(" ", cell) or None
        if isinstance(cell, bool):
            return str(cell).lower()
        return cell if isinstance(cell, int | float) and math.isfinite(cell) else None

    return list(map(value, column))


def _spelt(adduct: Adduct | None) -> str:
    """As AccurateMassSearch does: M+H;1+."""
    if adduct is None:
        return ""
    return f"{adduct.name[1:].partition(']')[0]};{abs(adduct.charge)}{'+' if adduct.charge > 0 else '-'}"


def _hits(ranking: Ranking) -> Iterator[Any]:
    """One for each candidate, with AccurateMassSearch's keys and then elute's columns. Times become seconds."""
    own = Table.from_frame(ranking.study.candidates.table)
    spellings = {adduct: _spelt(adduct) for adduct in {ion.adduct for ion in ranking.ions}}
    columns = {
        "identifier": [[text or "null"] for text in _values(own.texts("id"))],
        "description": [[text or "null"] for text in _values(own.texts("name"))],
        "modifications": _values([spellings[ion.adduct] for ion in ranking.ions]),
        "chemical_formula": _values(formulas(ranking.structures)),
        "smiles": _values(ranking.structures.texts),
    }
    for header, column in ranking.table.iloc[:, len(own.headers) :].drop(columns=[SCORE_TYPE, "elute_adduct"]).items():
        key = f"elute_{str(header).removeprefix('elute_')}"
        if key.startswith("elute_rt_"):
            key, column = f"{key}_seconds", (60 * column).round(2)
        if column.notna().any():
            columns[key] = _values(column)
    for score, ion, *values in zip(ranking.table[SCORE_TYPE], ranking.ions, *columns.values(), strict=True):
        hit = pyopenms.PeptideHit()
        hit.setScore(score)
        hit.setCharge(ion.adduct.charge if ion.adduct else 0)
        for key, value in zip(columns, values, strict=True):
            if value is not None:
                hit.setMetaValue(key, value)
        yield hit
