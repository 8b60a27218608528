"""Finds the separator and the header of a text table, and splits its lines."""

import csv
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, dropwhile, islice
from math import isnan

from elute.errors import InputError
from elute.io.numbers import parse_number
from elute.io.roles import role_of, squeezed

Rows = Iterator[list[str]]

HEAD_ROWS = 60  # the header is sought among these
MOST_COLUMNS = 100_000
_MOST_LINES_IN_CELL = 30
_SEPARATORS = "\t;,|"


def split_lines(lines: Iterable[str], separator: str) -> Rows:
    """Quotes work as in CSV, but a stray one is kept as text and never swallows the rows below it."""
    lines = iter(lines)
    ahead: deque[str] = deque()
    for line in lines:
        if '"' not in line:
            yield line.split(separator)
            continue
        ahead.append(line)
        while ahead:
            row, used = _quoted_row(ahead, lines, separator)
            for _ in range(used):
                ahead.popleft()
            yield row


def _quoted_row(ahead: deque[str], lines: Iterator[str], separator: str) -> tuple[list[str], int]:
    """The next row, and the number of lines that it takes."""
    source = _looking_ahead(ahead, lines)
    reader = csv.reader(source, delimiter=separator, strict=True, skipinitialspace=separator != "\t")
    with suppress(csv.Error):
        row, used = next(reader), reader.line_num
        # TSV is often written without quoting, so lines that each look like a whole row are rows.
        are_rows = all(line.count("\t") == len(row) - 1 > 0 for line in islice(ahead, used))
        if used == 1 or separator != "\t" or not are_rows:
            return row, used
    return ahead[0].split(separator), 1


def _looking_ahead(ahead: deque[str], lines: Iterator[str]) -> Iterator[str]:
    for at in range(_MOST_LINES_IN_CELL):
        if at == len(ahead):
            ahead.extend(islice(lines, 1))
        if at < len(ahead):
            yield ahead[at] + "\n"


def _filled(row: Sequence[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def _likeness_to_header(row: Sequence[str], named: Collection[str]) -> int:
    cells = [cell for cell in row[:200] if 0 < len(cell) < 200]
    roles = {role_of(cell) or squeezed(cell) for cell in cells if role_of(cell) or squeezed(cell) in named}
    if not roles or sum(not isnan(parse_number(cell)) for cell in cells[:10]) >= 2 * len(roles) - 1:
        return 0
    return len(roles) + bool(roles & {"smiles", "inchi"})


def find_header(head: Sequence[Sequence[str]], named: Collection[str]) -> tuple[int, int]:
    """The place of the header among a table's first rows, and how many known headers speak for it."""
    widest = sorted(filter(None, map(_filled, head))) or [0]
    usual = widest[len(widest) // 2]
    likeness = [_likeness_to_header(row, named) if 2 * _filled(row) > min(usual, 4) else 0 for row in head]
    if any(likeness):
        return likeness.index(max(likeness)), max(likeness)
    # A column of row numbers may have no header.
    return next((at for at, row in enumerate(head) if any(row) and _filled(row) + (not row[0]) >= usual), 0), 0


def delimited_rows(lines: Iterator[str], named: Collection[str], source: object) -> tuple[Rows, list[list[str]]]:
    """The rows from the header down, and those above it. `named` are further headers to look for, squeezed."""
    head = list(islice(dropwhile(lambda line: not line.strip(), lines), HEAD_ROWS))
    if any(line.count(separator) > MOST_COLUMNS for line in head for separator in _SEPARATORS):
        raise InputError(f"{source} has more than the limit of {MOST_COLUMNS:,} columns")
    trials = []
    for separator in _SEPARATORS:
        rows = list(split_lines(head, separator)) or [[]]
        at, likeness = find_header(rows, named)
        width = len(rows[at])
        agreeing = sum(len(row) == width for row in rows[at:]) / len(rows) if width > 1 else 0
        trials.append(((likeness, agreeing), separator, at))
    (likeness, _), separator, at = max(trials, key=lambda trial: trial[0])
    if not likeness and (listed := _structure_list(head, lines)):
        return listed, []
    all_rows = split_lines(chain(head, lines), separator)
    return all_rows, list(islice(all_rows, at))


def _structure_list(head: list[str], rest: Iterator[str]) -> Rows | None:
    """A structure on each line, and perhaps its name after a space or a separator."""
    listed = [line for line in head if line.strip() and not line.startswith("#")]
    lines = chain(listed, (line for line in rest if not line.startswith("#")))
    headers = listed[0].split() if listed else [""]
    if role_of(headers[0]) in ("smiles", "inchi"):
        return (line.split(maxsplit=len(headers) - 1) for line in lines)
    sample = [_structure_and_name(line)[0] for line in listed[:9]]
    if 2 * sum(map(_is_structure, sample)) <= len(sample):
        return None
    return chain([["inchi" if sample[0].startswith("InChI=") else "smiles", "name"]], map(_structure_and_name, lines))


def _structure_and_name(line: str) -> list[str]:
    text = line.strip()
    if text.startswith('"'):
        structure, _, name = text[1:].partition('"')
    else:
        structure = re.split(r"\s" if text.startswith("InChI=") else r"[\s,;]", text, maxsplit=1)[0]
        name = text[len(structure) :]
    return [structure, name.lstrip(" \t,;")]


def _is_structure(text: str) -> bool:
    atom = r"\[[^\]]+\]|Cl|Br|[BCNOPSFIcnops*]"
    return bool(re.fullmatch(rf"InChI=.*|(?:{atom})(?:{atom}|[-\d=#%()/\\.:])*+", text))
