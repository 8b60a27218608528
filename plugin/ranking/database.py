"""A structure database, indexed by mass once and then reused."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from elute import __version__
from elute.chem.formulas import HYDROGEN, MASSES_DA
from elute.chem.structures import Structures
from elute.errors import InputError
from elute.io.output import atomic_path
from elute.io.sources import headers_by_role, structure_chunks
from elute.io.tables import Table
from elute.io.text import reading
from elute.notes import say
from elute.options.groups import ParallelOptions
from elute.options.sources import ColumnRoles, StructuresSource
from elute.parallel import map_chunks

FORMAT_VERSION = 1
_CHUNK_ROWS = 2000


class Entry(NamedTuple):
    number: int  # its row in the database, from 1
    structure: str
    cells: list[str]


@dataclass(frozen=True)
class Database:
    connection: sqlite3.Connection
    headers: list[str]

    def between(self, least_da: float, most_da: float) -> list[Entry]:
        """The structures in this range of mass. A charged one counts with the protons that would make it neutral."""
        query = "SELECT rowid, structure, cells FROM entries WHERE mass_da BETWEEN ? AND ? ORDER BY rowid"
        rows = self.connection.execute(query, (least_da, most_da))
        return [Entry(number, structure, json.loads(cells)) for number, structure, cells in rows]


def _entries(table: Table) -> tuple[list[str], list[tuple[float, str, str]]]:
    structures = Structures.parse(table.structures())
    masses_da = structures.masses_da - structures.charges * MASSES_DA[HYDROGEN]
    cells = map(json.dumps, zip(*table.columns, strict=True))
    return table.headers, list(zip(np.asarray(masses_da).tolist(), structures.texts, cells, strict=True))


def _build(connection: sqlite3.Connection, chunks: Iterable[Table], options: ParallelOptions) -> None:
    connection.executescript("""
        PRAGMA journal_mode = OFF;
        CREATE TABLE entries (mass_da REAL, structure TEXT, cells TEXT);
        CREATE TABLE about (headers TEXT, entries INTEGER, usable INTEGER);
    """)
    headers: list[str] = []
    for headers, entries in map_chunks(_entries, chunks, options, label="indexing"):  # noqa: B007  # all have the same
        connection.executemany("INSERT INTO entries VALUES (?, ?, ?)", entries)  # SQLite stores NaN as NULL
    connection.execute("CREATE INDEX by_mass ON entries (mass_da)")
    connection.execute("INSERT INTO about SELECT ?, count(*), count(mass_da) FROM entries", (json.dumps(headers),))
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    connection.commit()


def _index_path(source: Path, columns: Mapping[str, str], folder: Path | None) -> Path:
    """Named after all that its contents depend on, so that a changed database never meets an old index."""
    with reading(source), source.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update(json.dumps([FORMAT_VERSION, __version__, source.suffixes, sorted(columns.items())]).encode())
    cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111  # never raises
    return (folder or cache / "elute") / f"index-{digest.hexdigest()[:24]}.sqlite"


def _stored(index: Path) -> sqlite3.Connection | None:
    """None if it is missing or damaged."""
    with suppress(sqlite3.Error):
        connection = sqlite3.connect(f"{index.absolute().as_uri()}?mode=ro&immutable=1", uri=True)
        with suppress(sqlite3.Error):
            version = connection.execute("PRAGMA user_version").fetchone()[0]
            if version == FORMAT_VERSION and connection.execute("SELECT * FROM about").fetchone():
                return connection
        connection.close()
    return None


def _temporary(source: StructuresSource, columns: ColumnRoles, options: ParallelOptions) -> sqlite3.Connection:
    connection = sqlite3.connect("")  # SQLite deletes this one itself, even after a kill
    _build(connection, structure_chunks(source, columns, _CHUNK_ROWS), options)
    return connection


def _connect(
    source: StructuresSource, columns: ColumnRoles, folder: Path | None, options: ParallelOptions
) -> sqlite3.Connection:
    if not (isinstance(source, str | os.PathLike) and Path(source).is_file()):  # a table in memory, or a pipe
        return _temporary(source, columns, options)
    index = _index_path(Path(source), headers_by_role(columns), folder)
    if stored := _stored(index):
        return stored
    connection = _temporary(source, columns, options)
    try:
        index.parent.mkdir(parents=True, exist_ok=True)
        with atomic_path(index) as hidden, closing(sqlite3.connect(hidden)) as copy:
            connection.backup(copy)
        say(f"{source} is now indexed, in {index}")
    except OSError, InputError, sqlite3.Error:
        say(f"the index of {source} cannot be kept in {index.parent}; name a writable place with --index-folder")
    return connection


@contextmanager
def open_database(
    source: StructuresSource, columns: ColumnRoles, folder: Path | None, options: ParallelOptions
) -> Iterator[Database]:
    try:
        with closing(_connect(source, columns, folder, options)) as connection:
            headers, entries, usable = connection.execute("SELECT * FROM about").fetchone()
            if not usable:
                raise InputError("the database holds no usable structure")
            if usable < entries:
                say(
                    f"{entries - usable:,} of the database's {entries:,} structures are skipped, as unusable or "
                    "labelled; `elute predict-rt` gives each one's status"
                )
            yield Database(connection, json.loads(headers))
    except sqlite3.Error as error:
        raise InputError(f"the database's index cannot be used: {error}") from None
