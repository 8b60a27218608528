"""SD files as tables: a row for each record, with its title, its SMILES and its data fields."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from rdkit import Chem, rdBase

from elute.errors import InputError
from elute.io.delimited import MOST_COLUMNS, Rows
from elute.io.roles import role_of
from elute.io.text import read_lines

MOST_RECORD_LINES = 100_000
MOST_MOLFILE_LINES = 3000
_FIELD = re.compile(r">[^<]*<([^>]*)>")


def sdf_rows(path: Path) -> Rows:
    """The header, then the rows. The file is read twice, since any record may bring a new field."""
    names: dict[str, None] = {}
    for _, fields in _records(path):
        names |= dict.fromkeys(fields)
        if len(names) > MOST_COLUMNS:
            raise InputError(f"{path} has more than the limit of {MOST_COLUMNS:,} fields")
    roles = {role_of(name) for name in names}
    yield ["title" if "name" in roles else "name", "smiles", *(_apart(name) for name in names)]
    for block, fields in _records(path):
        written = (text for name, text in fields.items() if role_of(name) in ("smiles", "inchi"))
        structure = _smiles(block) or next(filter(None, written), "unreadable-molfile")
        yield [block[0].strip() if block else "", structure, *(fields.get(name, "") for name in names)]


def _smiles(block: list[str]) -> str:
    """Not sanitised here: the structure parser does that, within its limits, and says what is wrong."""
    if len(block) > MOST_MOLFILE_LINES:
        return "oversized-molfile"
    with rdBase.BlockLogs(), suppress(RuntimeError, ValueError):
        if molecule := Chem.MolFromMolBlock("\n".join(block), sanitize=False, strictParsing=False):
            molecule.UpdatePropertyCache(strict=False)
            Chem.FastFindRings(molecule)
            return str(Chem.MolToSmiles(Chem.RemoveHs(molecule, sanitize=False), canonical=False))
    return ""


def _apart(name: str) -> str:
    return f"sdf_{name}" if name.lower() == "smiles" else name


def _records(path: Path) -> Iterator[tuple[list[str], dict[str, str]]]:
    lines: list[str] = []
    for line in read_lines(path):
        if line.startswith("$$$$"):
            if any(lines):
                yield _parted(lines)
            lines = []
        elif len(lines) < MOST_RECORD_LINES:
            lines.append(line)
        else:
            raise InputError(f"{path} has a record longer than the limit of {MOST_RECORD_LINES:,} lines")
    if any(map(str.strip, lines)):
        yield _parted(lines)


def _parted(lines: list[str]) -> tuple[list[str], dict[str, str]]:
    end = next((at + 1 for at, line in enumerate(lines) if line.startswith("M  END")), len(lines))
    fields: dict[str, list[str]] = {}
    values: list[str] = []
    for line in lines[end:]:
        if match := _FIELD.match(line):
            values = fields.setdefault(match[1], [])
        elif line.strip():
            values.append(line)
    return lines[:end], {name: "\n".join(texts) for name, texts in fields.items()}
