"""MetFrag's results: a file for each spectrum, or Galaxy's table of them all."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from elute.io.candidates import CandidateSource, table_candidates
from elute.io.numbers import Numbers, split_time
from elute.io.spectra.blocks import Block, to_spectra
from elute.io.tables import Table, read_table
from elute.io.text import format_suffix, reading
from elute.notes import say
from elute.records.studies import Candidates

_ROLES = {"score": "Score", "rt": "retention_time"}


class MetFragReader:
    def recognises(self, source: CandidateSource) -> bool:
        if source.path and source.path.is_dir():
            return bool(_lists_in(source.path))
        return "fragmenterscore" in source.headers

    def read(self, source: CandidateSource) -> Candidates:
        if source.path and source.path.is_dir():
            return _read_folder(source.path, source)
        table = source.table.with_defaults(**_ROLES)
        if table.header("feature_id") is None and "metfragclistring" in source.headers:
            table = table.with_defaults(feature_id=("name", "sample_name"))
        if table.header("feature_id") is None:
            table = table.with_constants({"feature_id": _stem(source.path) if source.path else "1"})
        times = None
        if (
            not source.rt_unit
            and table.header("rt") == "retention_time"
            and not any(split_time(text)[1] for text in table.texts("rt"))
        ):
            say(f"{table.source}: retention_time has no unit, and was left out; give --rt-unit min or s")
            times = Numbers(np.full(len(table), np.nan), [""] * len(table))
        return table_candidates(table, source.rt_unit, "MetFrag", times=times)


def _stem(path: Path) -> str:
    return Path(path.name.removesuffix(".gz")).stem


def _files_in(folder: Path) -> list[Path]:
    with reading(folder):
        files = sorted(path for path in folder.iterdir() if path.is_file() and not path.name.startswith("."))
    return [path for path in files if format_suffix(path) in (".csv", ".psv", ".dat", ".xlsx")]


def _lists_in(folder: Path) -> list[Path]:
    return [path for path in _files_in(folder) if "fragmenterscore" in CandidateSource(path).headers]


def _read_folder(folder: Path, source: CandidateSource) -> Candidates:
    lists = _lists_in(folder)
    tables = [read_table(path).with_constants({"feature_id": _stem(path)}) for path in lists]
    table = Table.stacked(folder, tables, source.columns).with_defaults(feature_id="feature_id", **_ROLES)
    # MetFrag writes an empty file where it found nothing; that feature still gets a status.
    empty = [path for path in _files_in(folder) if not path.stat().st_size]
    if unread := sorted({*_files_in(folder)} - {*lists, *empty}):
        say(f"{folder}: {len(unread)} files, such as {unread[0].name}, are not MetFrag's lists and were left out")
    barren = to_spectra((Block({"feature_id": _stem(path)}, []) for path in empty), str(folder))
    return replace(table_candidates(table, source.rt_unit, "MetFrag"), spectra=list(barren))
