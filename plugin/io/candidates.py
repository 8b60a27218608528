"""What a candidate reader is given, and the step from a table to candidates that all readers share."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from elute.errors import InputError
from elute.io.numbers import Numbers, TimeUnit, is_missing, parse_numbers
from elute.io.spectra.blocks import text_polarity
from elute.io.tables import Table, read_chunks, read_table
from elute.io.text import format_suffix
from elute.notes import say
from elute.records.studies import Candidates

_ROUNDED_ID = re.compile(r"\d[.,]\d+[eE]\+1\d")
_RANK = re.compile(r"rank(ing)?\W*$", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class CandidateSource:
    """A file, a folder or a DataFrame, with what the user said about it."""

    given: Path | pd.DataFrame
    columns: Mapping[str, str] = field(default_factory=dict)  # role: header
    rt_unit: TimeUnit | None = None
    as_hits: bool = False  # its rows are wanted as anchors, not for reranking, and scores should be cosines

    @property
    def path(self) -> Path | None:
        return self.given if isinstance(self.given, Path) else None

    @property
    def suffix(self) -> str:
        """The file's lower-case extension, less any `.gz`; empty for a folder or a DataFrame."""
        return format_suffix(self.path) if self.path and self.path.is_file() else ""

    @cached_property
    def table(self) -> Table:
        if isinstance(self.given, Path):
            return read_table(self.given, self.columns)
        return Table.from_frame(self.given, self.columns)

    @cached_property
    def headers(self) -> frozenset[str]:
        """The table's headers in lower case; none if it is not a table."""
        if not isinstance(self.given, Path):
            return frozenset(str(header).lower() for header in self.given.columns)
        if self.given.is_fifo():  # it can be read only once
            return frozenset(header.strip().lower() for header in self.table.headers)
        if not self.suffix.endswith(("xml", ".mztab", ".zip")):
            with suppress(InputError):
                return frozenset(header.strip().lower() for header in next(read_chunks(self.given, rows=1)).headers)
        return frozenset()


def table_candidates(
    table: Table,
    rt_unit: TimeUnit | None = None,
    score_kind: str = "",
    feature_ids: list[str] | None = None,
    times: Numbers | None = None,
) -> Candidates:
    """A candidate for each row, by the roles of the columns. `feature_ids` and `times` stand in for those columns."""
    structures = table.structures()
    scores, precursors = _scores(table), table.numbers("precursor_mz")
    times = times or table.minutes("rt", rt_unit)
    ids = _feature_ids(table) if feature_ids is None else feature_ids
    if rounded := next((text for text in dict.fromkeys(ids) if _ROUNDED_ID.fullmatch(text)), None):
        ids = _told_apart(ids, table, rounded)
    faults = [column.remarks for column in (scores, times, precursors) if any(column.remarks)]
    for fault in faults:
        unread = list(filter(None, fault))
        say(f"{table.source}: {len(unread):,} of {len(table):,} rows are ranked without a value, as where {unread[0]}")
    if nameless := {text for text in set(ids) if is_missing(text)}:
        say(f"{table.source}: some rows name no feature, and are each ranked alone; fill in their feature_id")
        faults.append(["it names no feature, and is ranked alone" * (text in nameless) for text in ids])
        ids = [f"row {row}" if text in nameless else text for row, text in enumerate(ids, 1)]
    remarks = ["; ".join(filter(None, own)) for own in zip(*faults, strict=True)] if faults else [""] * len(table)
    precursors.values[precursors.values <= 0] = float("nan")
    times.values[times.values <= 0] = float("nan")  # exporters write 0 for "not recorded"
    adducts = table.texts("adduct")
    if table.header("polarity"):
        unknown = {1: "[M+?]+", -1: "[M+?]-", 0: ""}
        adducts = [
            unknown[text_polarity(mode)] if is_missing(own) else own
            for own, mode in zip(adducts, table.texts("polarity"), strict=True)
        ]
    return Candidates(
        table.frame(), ids, structures, scores.values, adducts, times.values, precursors.values, remarks, score_kind
    )


def _scores(table: Table) -> Numbers:
    """Higher is better. Their scale is learnt, so percentages serve as they are."""
    header = table.header("score") or "score"
    texts = [text.removesuffix("%").rstrip() for text in table.texts("score")]
    scores = parse_numbers(texts, header, table.source, is_small=True)
    if not _RANK.search(header):
        return scores
    say(f"{table.source}: {header!r} is read as a rank, with the lowest best")
    return scores._replace(values=-np.log1p(scores.values.clip(min=0)))


def _told_apart(ids: list[str], table: Table, example: str) -> list[str]:
    """A spreadsheet rounds long ids, and so makes several features one."""
    problem = f"{table.source}: feature ids such as {example} were rounded, as spreadsheets do to long numbers"
    if table.header("precursor_mz") is None or table.header("rt") is None:
        raise InputError(f"{problem}; give the original file, or import that column as text")
    say(f"{problem}; features were told apart by m/z and time")
    places = zip(ids, table.texts("precursor_mz"), table.texts("rt"), strict=True)
    return [f"{mz}@{rt}" if _ROUNDED_ID.fullmatch(text) else text for text, mz, rt in places]


def _feature_ids(table: Table) -> list[str]:
    if table.header("feature_id") is None and table.header("precursor_mz") and table.header("rt"):
        say(f"{table.source} has no feature_id column, so rows with the same m/z and time count as one feature")
        return [f"{mz}@{rt}" for mz, rt in zip(table.texts("precursor_mz"), table.texts("rt"), strict=True)]
    table.require("feature_id")
    return table.texts("feature_id")
