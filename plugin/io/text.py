"""Lines of text from a file, gzipped or not, in bounded memory."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from elute.errors import InputError

LONGEST_LINE = 4_000_000  # characters
MOST_UNPACKED_BYTES = 2_000_000_000  # of what is read from one zip archive or workbook
_BLOCK = 1 << 18


def format_suffix(path: Path) -> str:
    """The lower-case extension that names the format: `.tsv` for `Table.TSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


@contextmanager
def reading(source: object) -> Iterator[None]:
    """Turn what can go wrong with a file into a message."""
    try:
        yield
    except UnicodeDecodeError:
        raise InputError(f"{source} is not UTF-8 text; save it as UTF-8 (in Excel, as 'CSV UTF-8' or .xlsx)") from None
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
        raise InputError(f"{source} is damaged, or is not what its name says: {error}") from None
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror or error}") from None


def read_lines(path: Path, errors: str = "strict") -> Iterator[str]:
    """The lines of a file, without their ends."""
    return chain.from_iterable(_blocks_of_lines(path, errors))


def _blocks_of_lines(path: Path, errors: str) -> Iterator[list[str]]:
    opener = gzip.open if is_gzipped(path) else open
    with reading(path), opener(path, "rt", encoding="utf-8-sig", errors=errors) as file:
        unfinished = ""
        while block := file.read(_BLOCK):
            if "\0" in block:
                raise InputError(f"{path} is not UTF-8 text; export it as text, or save it as UTF-8")
            lines = (unfinished + block).split("\n")
            _check_length(lines[0], path)
            unfinished = lines.pop()
            yield lines
        if unfinished:
            yield [unfinished]


def split_text(text: str, source: object) -> list[str]:
    """As `read_lines`, for text that is in memory already."""
    lines = text.replace("\r\n", "\n").split("\n")
    _check_length(max(lines, key=len), source)
    return lines


def _check_length(line: str, source: object) -> None:
    if len(line) > LONGEST_LINE:
        raise InputError(f"{source} has a line longer than the limit of {LONGEST_LINE:,} characters")


def check_unpacked_size(size_bytes: int, source: object) -> None:
    if size_bytes > MOST_UNPACKED_BYTES:
        raise InputError(f"{source} unpacks to more than the limit of {MOST_UNPACKED_BYTES / 1e9:g} GB; split it")
