"""Users' tables, whatever their format. Every cell stays the text that the user wrote."""

import difflib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice, repeat
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from elute.errors import InputError
from elute.io.delimited import Rows, delimited_rows
from elute.io.formula_guard import unguarded
from elute.io.numbers import Numbers, TimeUnit, is_missing, parse_minutes, parse_numbers, time_unit, with_time_unit
from elute.io.output import cell_texts
from elute.io.roles import ROLES, is_start_of_window, role_of, spelling_and_unit, squeezed
from elute.io.text import format_suffix, read_lines
from elute.io.workbooks import workbook_rows
from elute.notes import say

if TYPE_CHECKING:
    import pandas as pd

SDF_SUFFIXES, WORKBOOK_SUFFIXES = (".sdf", ".sd", ".mol"), (".xlsx", ".xlsm")
_UNIT = re.compile(r"|-|[\[(]?(?:min|minutes|s|sec|seconds|%|m/z|Da|eV|NCE|[mu\xb5][lL]/min|units?)[\])]?")

_SMALL_ROLES = ("confidence", "precursor_mz")
_TIME_UNIT_HEADERS = ("rtunit", "rtunits", "retentiontimeunit", "timeunit", "unit", "units")


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of text. A `role` is one of `elute.io.roles.ROLES`, a key of `chosen`, or else a header."""

    source: str  # names it in messages
    headers: list[str]  # may repeat
    columns: list[list[str]]
    chosen: Mapping[str, str] = field(default_factory=dict)  # role: header, as the user named them

    def __post_init__(self) -> None:
        for role, header in self.chosen.items():
            if self._place_of_header(header) is None:
                nearest = difflib.get_close_matches(header, self.headers, 1)
                hint = f"did you mean {nearest[0]!r}?" if nearest else f"it has {self._listed()}"
                raise InputError(f"{self.source} has no column {header!r} to use as {role}; {hint}")

    @classmethod
    def from_frame(
        cls, frame: pd.DataFrame, columns: Mapping[str, str] | None = None, source: str = "the table"
    ) -> Self:
        cells = [cell_texts(column) for _, column in frame.items()]
        return cls(source, [str(header) for header in frame.columns], cells, columns or {})

    @classmethod
    def from_rows(
        cls, source: object, headers: list[str], rows: Iterable[list[str]], columns: Mapping[str, str] | None = None
    ) -> Self:
        """Empty rows and repeats of the header are dropped, and short rows are filled up."""
        return cls._joined(_chunks(str(source), headers, iter(rows), columns or {}, 2000))

    @classmethod
    def _joined(cls, chunks: Iterator[Table]) -> Self:
        first = next(chunks)
        for chunk in chunks:
            for column, more in zip(first.columns, chunk.columns, strict=True):
                column += more
        return cls(first.source, first.headers, first.columns, first.chosen)

    @classmethod
    def stacked(cls, source: object, tables: Sequence[Table], columns: Mapping[str, str] | None = None) -> Self:
        """The rows of several tables, under every header that any of them has."""
        by_key = [dict(zip(_numbered(table.headers), table.columns, strict=True)) for table in tables]
        cells: dict[tuple[str, int], list[str]] = {key: [] for own in by_key for key in own}
        for table, own in zip(tables, by_key, strict=True):
            for key, column in cells.items():
                column += own.get(key) or [""] * len(table)
        return cls(str(source), [header for header, _ in cells], list(cells.values()), columns or {})

    def with_constants(self, cells: Mapping[str, str]) -> Self:
        """The table behind new columns, each of which repeats one text."""
        columns = [[text] * len(self) for text in cells.values()]
        return replace(self, headers=[*cells, *self.headers], columns=columns + self.columns)

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def take(self, rows: Sequence[int]) -> Self:
        return replace(self, columns=[[column[row] for row in rows] for column in self.columns])

    def frame(self) -> pd.DataFrame:
        import pandas as pd

        cells = np.empty((len(self.headers), len(self)), object)
        for at, column in enumerate(self.columns):
            cells[at] = column
        return pd.DataFrame(cells.T, columns=self.headers, dtype=object, copy=False)

    def with_defaults(self, **headers: str | Sequence[str]) -> Self:
        """Give each role the first of its headers that the table has, unless the user chose one."""
        chosen = dict(self.chosen)
        for role, known in headers.items():
            for header in [known] if isinstance(known, str) else known:
                if self._place_of_header(header) is not None:
                    chosen.setdefault(role, header)
        return replace(self, chosen=chosen)

    def _listed(self) -> str:
        return ", ".join(repr(header[:40]) for header in self.headers[:20]) + ", ..." * (len(self.headers) > 20)

    def _place_of_header(self, header: str) -> int | None:
        if header in self.headers:
            return self.headers.index(header)
        return next((at for at, own in enumerate(self.headers) if squeezed(own) == squeezed(header)), None)

    def _place(self, role: str) -> int | None:
        if role in self.chosen or role not in ROLES:
            return self._place_of_header(self.chosen.get(role, role))
        fitting = [
            (ROLES[role].index(spelling_and_unit(header)[0]), at)
            for at, header in enumerate(self.headers)
            if role_of(header) == role and not is_start_of_window(header, self.headers)
        ]
        if not fitting:
            return None
        best = min(fitting)[1]
        if len(fitting) > 1:
            used = f"column {best + 1}, {self.headers[best]!r}, is used as {role}"
            say(f"{self.source}: {used}; --column {role}=HEADER picks another")
        return best

    def header(self, role: str) -> str | None:
        """The header of the column with this role, if there is one."""
        at = self._place(role)
        return None if at is None else self.headers[at]

    def require(self, *roles: str) -> None:
        """Refuse the table unless it has a column for one of these roles."""
        if all(self._place(role) is None for role in roles):
            remedy = f"; head it {roles[0]}, or name it with --column {roles[0]}=HEADER" if roles[0] in ROLES else ""
            raise InputError(f"{self.source} has no {' or '.join(roles)} column, only {self._listed()}{remedy}")

    def texts(self, role: str) -> list[str]:
        """The column's cells without surrounding spaces; all empty if there is no such column."""
        at = self._place(role)
        return [""] * len(self) if at is None else list(map(str.strip, self.columns[at]))

    def structures(self) -> list[str]:
        """Each row's SMILES, or its InChI where it has none. Refuses a table that has neither column."""
        self.require("smiles", "inchi")
        order = ("inchi", "smiles") if "inchi" in self.chosen and "smiles" not in self.chosen else ("smiles", "inchi")
        first, second = map(self.texts, order)
        return [
            text if not is_missing(text) else "" if is_missing(other) else other
            for text, other in zip(first, second, strict=True)
        ]

    def numbers(self, role: str) -> Numbers:
        """All NaN if there is no such column."""
        return parse_numbers(self.texts(role), self.header(role) or role, self.source, role in _SMALL_ROLES)

    def minutes(self, role: str = "rt", unit: TimeUnit | None = None, option: str = "--rt-unit") -> Numbers:
        """Times by each cell's own unit, else `unit`, else the header's. `option` is how the user gives `unit`."""
        header, texts = self.header(role) or role, self.texts(role)
        unit = unit or time_unit(spelling_and_unit(header)[1])
        if not unit and (beside := next(filter(self.header, _TIME_UNIT_HEADERS), None)):
            texts = list(map(with_time_unit, texts, self.texts(beside), strict=True))
        return parse_minutes(texts, unit, header, self.source, option)


def _numbered(headers: list[str]) -> Iterator[tuple[str, int]]:
    seen: Counter[str] = Counter()
    for header in headers:
        seen[header] += 1
        yield header, seen[header]


def read_table(path: Path, columns: Mapping[str, str] | None = None) -> Table:
    """A whole CSV, TSV, xlsx, SDF or SMILES file, gzipped or not. `columns` gives the header for a role."""
    return Table._joined(read_chunks(path, columns))


def read_chunks(path: Path, columns: Mapping[str, str] | None = None, rows: int = 2000) -> Iterator[Table]:
    """As `read_table`, at most `rows` at a time. A table with only a header gives one empty chunk."""
    chosen = dict(columns or {})
    body = _rows(path, {squeezed(header) for header in chosen.values()})
    headers = next(body, [])
    while headers and not headers[-1].strip():
        headers.pop()
    if not headers:
        raise InputError(f"{path} is empty")
    below = next(filter(any, body), [])
    if any(map(str.strip, below)) and all(_UNIT.fullmatch(cell.strip()) for cell in below):
        say(f"{path}: the row of units was joined to the header")
        headers, below = list(map(_with_unit, headers, chain(below, repeat("")), strict=False)), []
    return _chunks(str(path), unguarded(headers), chain([below], body), chosen, rows)


def _with_unit(header: str, cell: str) -> str:
    unit = cell.strip(" []()")
    is_stated = re.search(rf"(?i)[\W_]{re.escape(unit)}\W*$", header)
    return header if is_stated or not unit.strip("-") else f"{header} ({unit})"


def _rows(path: Path, named: set[str]) -> Rows:
    suffix = format_suffix(path)
    if suffix in (".xls", ".ods", ".xlsb", ".numbers"):
        raise InputError(f"{path}: {suffix} files are not read; save it as .xlsx or .csv")
    if suffix in SDF_SUFFIXES:
        from elute.io.sdf import sdf_rows

        return sdf_rows(path)
    if suffix in WORKBOOK_SUFFIXES:
        rows, above = workbook_rows(path, named)
    else:
        rows, above = delimited_rows(read_lines(path), named, path)
    if titles := sum(any(map(str.strip, row)) for row in above):
        say(f"{path}: skipped {titles} line{'s' * (titles > 1)} above the header")
    return rows


def _chunks(source: str, headers: list[str], body: Rows, chosen: Mapping[str, str], size: int) -> Iterator[Table]:
    width, count = len(headers), 0
    filled = (row for row in body if row != headers and "".join(row).strip())
    while (rows := list(islice(filled, size))) or not count:
        if set(map(len, rows)) != {width}:
            for number, row in enumerate(rows, count + 1):
                if any(map(str.strip, row[width:])):
                    raise InputError(
                        f"{source}: row {number} ({row[0][:40]!r}) has more cells than the {width} headers; "
                        "give every column a header, and put quotes around a cell that holds the separator"
                    )
                row[width:] = []
                row += [""] * (width - len(row))
        cells = [unguarded(list(column)) for column in zip(*rows, strict=True)]
        yield Table(source, headers, cells or [[] for _ in headers], chosen)
        count += len(rows) or 1
