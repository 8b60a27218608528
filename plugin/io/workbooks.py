"""Excel workbooks as rows of text."""

import gzip
import io
import warnings
import zipfile
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from datetime import time, timedelta
from itertools import chain, islice
from pathlib import Path
from typing import Any

from elute.errors import InputError
from elute.io.delimited import HEAD_ROWS, Rows, find_header
from elute.io.roles import squeezed
from elute.io.text import check_unpacked_size, is_gzipped, reading
from elute.notes import say

MOST_WORKBOOK_BYTES = 200_000_000


def workbook_rows(path: Path, named: Collection[str]) -> tuple[Rows, list[list[str]]]:
    """The rows of the sheet that looks most like a table and of those with the same header; and what is above it."""
    with _opened(path) as sheets:
        heads = [list(islice(_sheet_rows(sheet), HEAD_ROWS)) for sheet in sheets]
        titles = [sheet.title for sheet in sheets]
    found = {at: find_header(head, named) for at, head in enumerate(heads) if head}
    if not found:
        return iter(()), []
    keys = {at: [squeezed(cell) for cell in heads[at][row] if cell.strip()] for at, (row, _) in found.items()}
    best = max(found, key=lambda at: found[at][1])
    header_rows = {at: row for at, (row, _) in found.items() if keys[at] == keys[best]}
    if len(found) > 1:
        left_out = ", ".join(repr(titles[at]) for at in found if at not in header_rows)
        used = ", ".join(repr(titles[at]) for at in header_rows)
        say(f"{path}: read the sheets {used}" + (f", but not {left_out}, whose headers differ" if left_out else ""))
    header_row = header_rows[best]
    return chain([heads[best][header_row]], _bodies(path, header_rows)), heads[best][:header_row]


def _bodies(path: Path, header_rows: dict[int, int]) -> Rows:
    with _opened(path) as sheets:
        for at, header_row in header_rows.items():
            yield from islice(_sheet_rows(sheets[at]), header_row + 1, None)


@contextmanager
def _opened(path: Path) -> Iterator[list[Any]]:
    import openpyxl

    with reading(path), gzip.open(path) if is_gzipped(path) else path.open("rb") as file:
        content = io.BytesIO(file.read(MOST_WORKBOOK_BYTES + 1))
        if content.getbuffer().nbytes > MOST_WORKBOOK_BYTES:
            raise InputError(f"{path} is larger than the limit of {MOST_WORKBOOK_BYTES / 1e6:g} MB; save it as CSV")
    try:
        check_unpacked_size(sum(part.file_size for part in zipfile.ZipFile(content).infolist()), path)
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which are not used
            book = openpyxl.load_workbook(content, read_only=True, data_only=True)
        with closing(book):
            yield [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error type of its own for a damaged file
        raise InputError(
            f"{path} is not a readable .xlsx workbook ({error}); save it again, without a password"
        ) from None


def _sheet_rows(sheet: Any) -> Rows:
    sheet.reset_dimensions()  # some programs store wrong ones
    return filter(any, ([_text(cell) for cell in row] for row in sheet.iter_rows()))


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, int | float) and not isinstance(value, bool):
        shown = cell.number_format or ""
        if shown.endswith("%"):
            return f"{value * 100:.12g}%"
        if value == int(value) and abs(value) < 1e15:
            return str(int(value)).zfill(0 if shown.strip("0") else len(shown))
    # Times are read as they are shown: Excel stores a typed 11:03 as hours and minutes.
    if isinstance(value, time) and "s" not in cell.number_format.lower():
        return f"{value.hour}:{value.minute:02}"
    if isinstance(value, timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}" + f":{seconds:06.3f}".removesuffix(".000") * (
            "s" in cell.number_format.lower()
        )
    return "" if value is None else str(value)
