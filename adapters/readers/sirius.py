"""SIRIUS 4, 5 and 6: summary tables and projects."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from elute.adapters.readers.sirius_projects import CANDIDATES, INFO, SPECTRUM, Compound, is_project, read_compounds
from elute.adapters.readers.tables import say_if_top_only
from elute.errors import InputError
from elute.io.candidates import CandidateSource, table_candidates
from elute.io.numbers import is_missing
from elute.io.spectra.blocks import Block, to_spectra
from elute.io.spectra.formats import ms_blocks
from elute.io.tables import Table, read_table
from elute.notes import say
from elute.records.studies import Candidates

SCORE_KIND = "CSI:FingerID"
_MATCH_RANK = "spectralmatchrank"  # heads version 6's table of library matches
_SUMMARIES = [
    f"{kind}_identifications{extent}.*" for extent in ("_all", "_top*", "") for kind in ("structure", "compound")
]
_EXPORT_MORE = (
    "give the project folder (SIRIUS 4 and 5), or export more hits (in SIRIUS 6, with Summaries or "
    "`summaries --top-k-summary 100`) and give the table whose name ends in _top-100 or _all"
)


class SiriusReader:
    def recognises(self, source: CandidateSource) -> bool:
        if source.headers & {"csi:fingeridscore", _MATCH_RANK} or source.suffix == ".sirius":
            return True
        path = source.path
        return (
            path is not None
            and (path.is_dir() or source.suffix == ".zip")
            and (is_project(path) or bool(_summary_in(path)))
        )

    def read(self, source: CandidateSource) -> Candidates:
        path = source.path
        if _MATCH_RANK in source.headers:
            return _read_matches(source)
        if path and not source.headers:
            if is_project(path):
                return _read_project(path, source)
            if source.suffix == ".sirius":
                raise InputError(f"{path} is a SIRIUS 6 project, which only SIRIUS opens; {_EXPORT_MORE}")
            if summary := _summary_in(path):
                say(f"{path}: the candidates are those of {summary.name}")
                return _read_summary(read_table(summary, source.columns), source)
        if path and path.name == CANDIDATES and (path.parent / INFO).exists():
            return _read_project(path.parent, source)
        return _read_summary(source.table, source)


def _summary_in(folder: Path) -> Path | None:
    """The one that lists most candidates."""
    for pattern in _SUMMARIES:
        if found := list(folder.glob(pattern)):
            return max(found, key=lambda path: path.stat().st_size)
    return None


def feature_ids(folders: Sequence[str], stated: Sequence[str]) -> list[str]:
    """The ids that the features had before SIRIUS: as stated, else the number that ends the compound's folder name.

    Compounds from several files may share those; then the folder names stand in for them.
    """
    ids = [
        own if not is_missing(own) else tail[1] if (tail := re.search(r"_(\d+)$", folder)) else folder
        for folder, own in zip(folders, stated, strict=True)
    ]
    folders_of: dict[str, set[str]] = {}
    for name, folder in zip(ids, folders, strict=True):
        folders_of.setdefault(name, set()).add(folder)
    return [name if len(folders_of[name]) == 1 else folder for name, folder in zip(ids, folders, strict=True)]


def _with_roles(table: Table) -> Table:
    return table.with_defaults(
        score="CSI:FingerIDScore", precursor_mz="ionMass", rt=("retentionTimeInMinutes", "retentionTimeInSeconds")
    )


def _read_summary(table: Table, source: CandidateSource) -> Candidates:
    if table.headers[0] == "name" and table.headers.count("name") > 1:  # Galaxy puts the spectrum's name first
        table = table.with_defaults(feature_id="name", adduct="adduct")
    table = _with_roles(table).with_defaults(
        compound=("alignedFeatureId", "id"), stated=("mappingFeatureId", "featureId")
    )
    ids = None
    if "feature_id" not in table.chosen and "compound" in table.chosen:
        ids = feature_ids(table.texts("compound"), table.texts("stated"))
    elif table.header("feature_id") is None and table.header("precursor_mz") is None:  # one compound's list, alone
        table = table.with_constants({"feature_id": source.path.resolve().parent.name if source.path else "1"})
    candidates = table_candidates(table, source.rt_unit, SCORE_KIND, ids)
    say_if_top_only(candidates, source, _EXPORT_MORE)
    return candidates


def _read_matches(source: CandidateSource) -> Candidates:
    table = _with_roles(source.table).with_defaults(
        feature_id=("providedFeatureId", "mappingFeatureId", "alignedFeatureId"),
        smiles="referenceSmiles",
        adduct="referenceAdduct",
        score="similarity",
    )
    return table_candidates(table, source.rt_unit, "cosine")


def _read_project(project: Path, source: CandidateSource) -> Candidates:
    compounds = read_compounds(project)
    infos = [
        {key: value.strip() for key, _, value in (line.partition("\t") for line in one.lines[INFO])}
        for one in compounds
    ]
    ids = feature_ids([compound.folder for compound in compounds], [info.get("featureId", "") for info in infos])
    tables, blocks = [], list[Block]()
    for compound, info, feature_id in zip(compounds, infos, ids, strict=True):
        mz, seconds = info.get("ionMass", ""), info.get("rt", "").partition(":")[0]
        where = f"{project / compound.folder}"
        if lines := compound.lines.get(CANDIDATES):
            header, *rows = (line.split("\t") for line in lines)
            own = {"feature_id": feature_id, "id": compound.folder, "ionMass": mz, "retentionTimeInSeconds": seconds}
            tables.append(Table.from_rows(where, header, rows).with_constants(own))
        blocks += _blocks(compound, where, {"feature_id": feature_id, "precursormz": mz, "rtinseconds": seconds})
    if not any(map(len, tables)):
        raise InputError(f"{project} has no structure candidates; run SIRIUS's structure search, and write summaries")
    table = _with_roles(Table.stacked(project, tables, source.columns))
    candidates = table_candidates(table, source.rt_unit, SCORE_KIND)
    return replace(candidates, spectra=list(to_spectra(blocks, str(project), source.rt_unit)))


def _blocks(compound: Compound, where: str, fields: dict[str, str]) -> Iterator[Block]:
    """Its spectra; one without peaks if it has none, so that the compound is not forgotten."""
    for block in list(ms_blocks(compound.lines.get(SPECTRUM, []), where)) or [Block({}, [])]:
        yield Block(block.fields | {key: text for key, text in fields.items() if text}, block.peaks)
