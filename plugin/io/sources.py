"""Inputs as the commands take them: a file, or the same thing in memory."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeGuard

from elute.errors import InputError
from elute.io.numbers import TimeUnit
from elute.io.output import cell_texts
from elute.io.roles import ROLES
from elute.io.tables import SDF_SUFFIXES, WORKBOOK_SUFFIXES, Table, read_chunks, read_table
from elute.io.text import format_suffix, read_lines
from elute.options.sources import ColumnRoles, SpectraSource, StructuresSource
from elute.records.spectra import Spectrum

if TYPE_CHECKING:
    import pandas as pd


def headers_by_role(given: ColumnRoles) -> dict[str, str]:
    pairs = given.items() if isinstance(given, Mapping) else [text.partition("=")[::2] for text in listed(given)]
    for role, header in pairs:
        if role.strip().lower() not in ROLES or not header:
            raise InputError(f"name a column as ROLE=HEADER, not {role!r}; the roles are {', '.join(ROLES)}")
    return {role.strip().lower(): header for role, header in pairs}


def as_table(source: StructuresSource, columns: ColumnRoles = ()) -> Table:
    """A list, a Series or an array is taken as a column of SMILES or InChI."""
    if isinstance(source, str | PathLike):
        return read_table(Path(source), headers_by_role(columns))
    if is_frame(source):
        return Table.from_frame(source, headers_by_role(columns))
    if isinstance(source, Mapping) or not isinstance(source, Collection):
        raise InputError(f"give a file, a DataFrame or a list of structures, not a {type(source).__name__}")
    return Table("the structures", ["smiles"], [cell_texts(source)])


def is_frame(source: object) -> TypeGuard[pd.DataFrame]:
    """Without importing pandas."""
    return hasattr(source, "iloc") and hasattr(source, "columns")


def structure_chunks(source: StructuresSource, columns: ColumnRoles, rows: int) -> Iterator[Table]:
    """As `as_table`, at most `rows` at a time. A table without structures is refused at once."""
    if isinstance(source, str | PathLike):
        chunks = read_chunks(Path(source), headers_by_role(columns), rows)
    else:
        table = as_table(source, columns)
        chunks = (table.take(range(len(table))[start : start + rows]) for start in range(0, len(table) or 1, rows))
    first = next(chunks)
    first.require("smiles", "inchi")
    return chain([first], chunks)


def likely_rows(source: StructuresSource) -> int | None:
    """About how many rows there are, for a progress bar; None where that cannot be counted quickly."""
    if not isinstance(source, str | PathLike):
        return len(source)
    path = Path(source)
    if not path.is_file() or format_suffix(path) in WORKBOOK_SUFFIXES:
        return None
    is_sdf = format_suffix(path) in SDF_SUFFIXES
    return sum(line.startswith("$$$$") if is_sdf else bool(line) for line in read_lines(path))


def as_spectra(source: SpectraSource, rt_unit: TimeUnit | None = None) -> Iterable[Spectrum]:
    if not isinstance(source, str | PathLike):
        return source
    from elute.io.spectra import read_spectra

    return read_spectra(Path(source), rt_unit)


def listed(given: Sequence[str] | str) -> Sequence[str]:
    """The values of an option that may be repeated; in Python one may stand alone."""
    return [given] if isinstance(given, str) else given


def row_names(table: Table, first_row: int = 0) -> list[str]:
    """Each row's name, else its id, else its number; on one line."""
    labels = enumerate(zip(table.texts("name"), table.texts("id"), strict=True), first_row + 1)
    return [" ".join((name or label).split()) or f"row {number}" for number, (name, label) in labels]
