"""AccurateMassSearch's hits as candidates. They name their structures, which a database must supply."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from elute.adapters.openms.identifications import SCORE_TYPE
from elute.chem.structures import Structures
from elute.errors import InputError
from elute.io.sources import structure_chunks
from elute.io.tables import Table
from elute.io.text import format_suffix, read_lines
from elute.notes import say
from elute.options.sources import ColumnRoles
from elute.ranking.search import FEATURE_HEADERS, feature_cells
from elute.records.studies import Candidates, Feature, Study
from elute.studies.features import candidate_features

_STRUCT_HEADERS = ["id", "name", "smiles", "inchi"]
_CHUNK_ROWS = 5000


class Hit(NamedTuple):
    id: str
    name: str
    adduct: str
    score: float


def hits_of(element: Any) -> list[Hit]:
    """Each structure and adduct once, though a consensus feature repeats the hits of all its runs."""
    hits: dict[tuple[str, str], Hit] = {}
    for identification in element.getPeptideIdentifications():
        if identification.getScoreType() != SCORE_TYPE:
            for hit in _hits(identification):
                hits.setdefault((hit.id, hit.adduct), hit)
    return list(hits.values())


def _hits(identification: Any) -> Iterator[Hit]:
    # A mass error is no further evidence: the ranking weighs the precursor itself.
    is_scored = identification.getScoreType() and not identification.getScoreType().startswith("MassError")
    sign = (1 if identification.isHigherScoreBetter() else -1) if is_scored else math.nan
    for hit in identification.getHits():
        ids, names = (_listed(hit.getMetaValue(key)) for key in ("identifier", "description"))
        adduct, score = hit.getMetaValue("modifications") or "", sign * hit.getScore()
        for identifier, name in zip_longest(ids, names, fillvalue=""):
            if identifier not in ("", "null"):  # null marks a feature without hits
                yield Hit(identifier, name, adduct, score)


def _listed(value: object) -> list[str]:
    return [str(one).strip() for one in (value if isinstance(value, list) else [value]) if one is not None]


def structures_in(database: Path) -> Path | pd.DataFrame:
    """AccurateMassSearch's own file has no header, and so is given one. Any other table stays on disk."""
    if format_suffix(database) != ".tsv":
        return database
    first = next(read_lines(database, "replace"), "").rstrip().split("\t")
    if len(first) != len(_STRUCT_HEADERS) or not (first[2] == "null" or Structures.parse(first[2:3]).usable[0]):
        return database
    rows = (line.split("\t")[: len(_STRUCT_HEADERS)] for line in read_lines(database, "replace"))
    return Table.from_rows(database, _STRUCT_HEADERS, rows).frame()


def _structures_by_id(database: Path, columns: ColumnRoles, wanted: set[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for table in structure_chunks(structures_in(database), columns, _CHUNK_ROWS):
        table.require("id")
        found |= {
            name: text for name, text in zip(table.texts("id"), table.structures(), strict=True) if name in wanted
        }
    if wanted and not found:
        raise InputError(
            f"{database} has none of the hits' identifiers, such as {min(wanted)!r}; give the `db:struct` file that "
            "AccurateMassSearch used, or -source search"
        )
    if missing := wanted - found.keys():
        say(f"{database} lacks {len(missing):,} of the hits' {len(wanted):,} identifiers, such as {min(missing)!r}")
    return found


def study_of_hits(
    features: Sequence[Feature], hits: Sequence[list[Hit]], database: Path, columns: ColumnRoles
) -> Study:
    """As yet without spectra."""
    every = [hit for own in hits for hit in own]
    text_of = _structures_by_id(database, columns, {hit.id for hit in every})
    structures, sizes = [text_of.get(hit.id, "") for hit in every], list(map(len, hits))
    scores = np.array([hit.score for hit in every], float)
    cells = np.repeat(np.array(list(map(feature_cells, features)), object).reshape(-1, len(FEATURE_HEADERS)), sizes, 0)
    table = pd.DataFrame(cells, columns=list(FEATURE_HEADERS)).assign(
        id=[hit.id for hit in every],
        name=[hit.name for hit in every],
        smiles=structures,
        adduct=[hit.adduct for hit in every],
        score=scores,
    )
    candidates = Candidates(
        table=table,
        feature_ids=cells[:, 0].tolist(),
        structures=structures,
        scores=scores,
        adducts=[hit.adduct for hit in every],
        rt_min=np.repeat([feature.rt_min for feature in features], sizes),
        precursor_mz=np.repeat([feature.precursor_mz for feature in features], sizes),
        remarks=["" if hit.id in text_of else "the database lacks its identifier" for hit in every],
    )
    with_hits = {feature.id: feature for feature in candidate_features(candidates)} if every else {}
    return Study(candidates, [with_hits.get(one.id) or replace(one, remark="it has no hits") for one in features])
