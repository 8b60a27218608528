"""Writes files whole or not at all, and tables in the format that their name says."""

import gzip
import io
import os
import re
import secrets
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from elute.errors import InputError
from elute.io.formula_guard import guarded
from elute.io.text import format_suffix, is_gzipped
from elute.notes import say

if TYPE_CHECKING:
    import pandas as pd

type Inputs = Iterable[Path | None]
type WriteColumns = Callable[[Sequence[Iterable[Any]]], None]

MOST_SHEET_ROWS = 1_048_576
MOST_SHEET_CELL_CHARACTERS = 32_767


def check_output(path: Path, inputs: Inputs = ()) -> None:
    """Refuse a place that cannot be written, or that holds an input. Call it before long work."""
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file to write")
    if _is_stream(path):
        return
    for given in filter(None, inputs if path.exists() else ()):
        if given.exists() and (path.samefile(given) or path.resolve().is_relative_to(given.resolve())):
            raise InputError(f"{path} is part of the input, and would be overwritten; choose another name for it")
    folder = path.resolve().parent
    if not folder.is_dir():
        raise InputError(f"cannot write {path}: the folder {path.parent} does not exist")
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise InputError(f"cannot write {path}: permission denied")


def _is_stream(path: Path) -> bool:
    """A pipe or a device, such as /dev/stdout, is written to and never replaced."""
    return path.exists() and (not path.is_file() or path.parent in (Path("/dev"), Path("/dev/fd")))


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None


def _hidden_beside(target: Path) -> Path:
    return target.with_name(f".{secrets.token_hex(4)}.partial.{target.name[-100:]}")


def _put_in_place(finished: Path, target: Path) -> None:
    if target.exists():
        finished.chmod(stat.S_IMODE(target.stat().st_mode))
    finished.replace(target)


@contextmanager
def atomic_path(path: Path, inputs: Inputs = ()) -> Iterator[Path]:
    """For libraries that write by name: a hidden name with the same extension, which becomes `path` on success."""
    check_output(path, inputs)
    if _is_stream(path):
        yield path
        return
    target = path.resolve()
    hidden = _hidden_beside(target.with_name(path.name))
    try:
        with _writing(path):
            yield hidden
            _put_in_place(hidden, target)
    finally:
        hidden.unlink(missing_ok=True)


def _nameless_file(folder: Path) -> IO[bytes] | None:
    """A file that vanishes with the process, even on a kill. Linux offers these on most file systems."""
    with suppress(AttributeError, OSError):
        if Path("/proc/self/fd").is_dir():
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb")
    return None


@contextmanager
def _atomic_file(path: Path, inputs: Inputs) -> Iterator[IO[bytes]]:
    with atomic_path(path, inputs) as hidden, _writing(path):
        is_stream = hidden == path
        nameless = None if is_stream else _nameless_file(hidden.parent)
        with nameless or hidden.open("ab") as file:
            yield file
            file.flush()
            if not is_stream:
                os.fsync(file.fileno())
            if nameless:
                # Python follows the link, as is needed here, only when it is given a folder's descriptor.
                os.link(f"/proc/self/fd/{file.fileno()}", hidden, src_dir_fd=file.fileno())


@contextmanager
def atomic_bytes(path: Path, inputs: Inputs = ()) -> Iterator[IO[bytes]]:
    """A binary file, gzipped if its name says so, that appears only when the block ends without an error."""
    with _atomic_file(path, inputs) as file:
        if is_gzipped(path):
            with gzip.GzipFile("", "wb", 3, file, mtime=0) as packed:
                yield packed  # type: ignore[misc]
        else:
            yield file


@contextmanager
def atomic_text(path: Path, inputs: Inputs = ()) -> Iterator[IO[str]]:
    """As `atomic_bytes`, for UTF-8 text."""
    with atomic_bytes(path, inputs) as file:
        text = io.TextIOWrapper(file, "utf-8", newline="")
        yield text
        text.detach()


def cell_texts(column: Iterable[Any]) -> list[str]:
    """Any column as text. NaN and None are empty, and floats keep every digit: round them first."""
    if getattr(column, "dtype", None) == np.float32:
        column = np.asarray(column).astype(str).astype(float)
    if getattr(column, "dtype", None) == np.float64:
        return [repr(value) if value == value else "" for value in np.asarray(column).tolist()]
    values = column.tolist() if hasattr(column, "tolist") else list(column)
    if set(map(type, values)) <= {str}:
        return values
    texts = zip(values, map(str, values), strict=True)
    return [
        "" if text in ("nan", "None", "<NA>", "NaT") and not isinstance(value, str) else text for value, text in texts
    ]


def extended_headers(own: Sequence[str], added: Sequence[str]) -> list[str]:
    """The user's headers and then elute's. One of the user's that would clash gets the prefix `input_`."""
    headers = []
    for header in own:
        free = header
        while free in added or (free != header and free in own):
            free = f"input_{free}"
        if free != header:
            say(f"the input already has a column {header!r}, which is kept as {free!r}")
        headers.append(free)
    return [*headers, *added]


@contextmanager
def table_writer(path: Path, headers: Sequence[str], inputs: Inputs = ()) -> Iterator[WriteColumns]:
    """A function that appends rows, given as a column for each header. `.csv` and `.xlsx` choose those; else TSV."""
    suffix = format_suffix(path)
    if suffix in (".xls", ".ods", ".sdf", ".parquet"):
        raise InputError(f"{path}: tables are not written as {suffix}; name it .tsv, .csv or .xlsx")
    with atomic_bytes(path, inputs) as file:
        writer = (
            _sheet_writer(file, path) if suffix == ".xlsx" else _text_writer(file, "," if suffix == ".csv" else "\t")
        )
        with writer as write:
            write([[header] for header in headers])
            yield write


def write_frame(path: Path, frame: pd.DataFrame, inputs: Inputs = ()) -> None:
    with table_writer(path, [str(header) for header in frame.columns], inputs) as write:
        for start in range(0, len(frame), 20_000):
            write([column for _, column in frame.iloc[start : start + 20_000].items()])


@contextmanager
def _text_writer(file: IO[bytes], separator: str) -> Iterator[WriteColumns]:
    special = f'{separator}"\n\r'

    def quoted(cells: Sequence[str]) -> Sequence[str]:
        joined = "".join(cells)
        if not any(mark in joined for mark in special):
            return cells
        needs_quotes = re.compile(f"[{special}]").search
        return ['"' + cell.replace('"', '""') + '"' if needs_quotes(cell) else cell for cell in cells]

    def write(columns: Sequence[Iterable[Any]]) -> None:
        rows = zip(*(quoted(guarded(cell_texts(column))) for column in columns), strict=True)
        file.write("\n".join([*map(separator.join, rows), ""]).encode())

    yield write


@contextmanager
def _sheet_writer(file: IO[bytes], path: Path) -> Iterator[WriteColumns]:
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("elute")
    sheet.freeze_panes = "A2"
    written = 0

    def cell(text: str) -> Any:
        # Only what Excel holds exactly becomes a number: not 007, and not an id of 18 digits.
        if re.fullmatch(r"(-?[1-9][0-9]{0,10}|0)(\.[0-9]{1,20})?|-0\.[0-9]{1,20}|-?[1-9](\.[0-9]+)?e-[0-9]+", text):
            return float(text)
        if len(text) > MOST_SHEET_CELL_CHARACTERS or ILLEGAL_CHARACTERS_RE.search(text):
            raise InputError(f"{path}: Excel cannot hold the cell that starts {text[:30]!r}; write .tsv or .csv")
        if not text.startswith(("=", "#")):
            return text or None
        plain = WriteOnlyCell(sheet, text)
        plain.data_type = "s"
        return plain

    def write(columns: Sequence[Iterable[Any]]) -> None:
        nonlocal written
        for row in zip(*map(cell_texts, columns), strict=True):
            written += 1
            if written > MOST_SHEET_ROWS:
                raise InputError(f"{path}: a sheet holds {MOST_SHEET_ROWS:,} rows at most; write .tsv or .csv")
            sheet.append([cell(text) for text in row])

    try:
        yield write
    finally:
        sheet.close()
    packed = io.BytesIO()  # zipping seeks, which gzip and pipes cannot
    book.save(packed)
    file.write(packed.getbuffer())
