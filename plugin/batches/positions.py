"""Positions on plates: from well names, from rows and columns, or from consecutive sample ids."""

import math
import re
from collections.abc import Iterator, Sequence

import numpy as np

from elute.arrays import Ints
from elute.records.batches import Labels, Layout

MOST_ROWS, MOST_COLUMNS = 48, 72  # a plate of 3,456 wells

_WELL = re.compile(r"r(\d{1,3})c(\d{1,3})|([a-z]{1,2})[\s:_-]*(\d{1,3})", re.I | re.A)
_WHOLE = re.compile(r"(\d{1,3})(?:\.0+)?", re.A)
_ID = re.compile(r"(.*?)(?<!\d)(\d{1,18})(?:\.0+)?(\D*)", re.A | re.S)


def wells_from_names(names: Sequence[str]) -> tuple[Ints, Ints]:
    """Rows and columns from A01, a1, A-1 or r01c01; -1 for a name that is none of these."""
    parts = {name: _WELL.fullmatch(name) for name in set(names)}
    rows = {name: match[1] or match[3] if match else "" for name, match in parts.items()}
    columns = {name: match[2] or match[4] if match else "" for name, match in parts.items()}
    return wells_from_places([rows[name] for name in names], [columns[name] for name in names])


def wells_from_places(rows: Sequence[str], columns: Sequence[str]) -> tuple[Ints, Ints]:
    """The same from letters or numbers, which count from 1 unless a 0 occurs."""
    row, column = _places(rows), _places(columns)
    is_on_plate = (row >= 0) & (row < MOST_ROWS) & (column >= 0) & (column < MOST_COLUMNS)
    return np.where(is_on_plate, row, -1), np.where(is_on_plate, column, -1)


def _places(texts: Sequence[str]) -> Ints:
    numbers = {text: int(match[1]) for text in set(texts) if (match := _WHOLE.fullmatch(text))}
    first = 0 if 0 in numbers.values() else 1
    place = {text: number - first for text, number in numbers.items()}
    for text in set(texts):
        if re.fullmatch("[a-zA-Z]{1,2}", text):
            letters = [ord(letter) - ord("A") for letter in text.upper()]
            place[text] = letters[-1] + (26 * (letters[0] + 1) if len(letters) > 1 else 0)
    return np.array([place.get(text, -1) for text in texts], int)


def plate_shape(size: int) -> tuple[int, int]:
    """The grid nearest to a standard plate's 2 by 3: 8 by 12 for 96, and 16 by 22 for 352."""
    grids = [(rows, size // rows) for rows in range(1, math.isqrt(size) + 1) if size % rows == 0]
    rows, columns = min(grids, key=lambda grid: abs(math.log(grid[0] / grid[1] * 1.5)))
    if columns > min(3 * rows, MOST_COLUMNS):  # no such plate exists, so its last wells must be empty
        rows = math.ceil(math.sqrt(size / 1.5))
        columns = math.ceil(size / rows)
    return rows, columns


def fill_orders(size: int) -> dict[str, tuple[Ints, Ints]]:
    """The row and column of each of a plate's ids in turn, for each way of filling it."""
    rows, columns = plate_shape(size)
    turn = np.arange(size)
    (row, across), (column, down) = divmod(turn, columns), divmod(turn, rows)
    orders = {
        "rows": (row, across),
        "columns": (down, column),
        "snake-rows": (row, np.where(row % 2, columns - 1 - across, across)),
        "snake-columns": (np.where(column % 2, rows - 1 - down, down), column),
    }
    if size == rows * columns and rows % 2 == columns % 2 == 0:  # four smaller plates, interleaved from A1, A2, B1, B2
        quadrant, turn = divmod(turn, size // 4)
        within = {"rows": divmod(turn, columns // 2), "columns": divmod(turn, rows // 2)[::-1]}
        for name, (row, column) in within.items():
            orders[f"quadrant-{name}"] = 2 * row + quadrant // 2, 2 * column + quadrant % 2
    return orders


def layouts_from_ids(ids: Sequence[str], size: int, first_id: int | None, fill_order: str) -> Iterator[Layout]:
    """Every plausible layout, the most usual first. Ids that differ in more than their last number share no plate."""
    matches = [_ID.fullmatch(text) if len(text) < 200 else None for text in ids]
    series = Labels.of([f"{match[1]}#{match[3]}".upper() if match else "" for match in matches])
    numbers = np.array([int(match[2]) if match else -1 for match in matches], int)
    is_placed = numbers >= (first_id or 0)
    if not is_placed.any():
        return
    codes, numbers = series.codes[is_placed], numbers[is_placed]
    for start, turns in _numberings(codes, numbers, size, first_id).items():
        plate, turn = divmod(turns, size)
        rank = np.unique(plate, return_inverse=True)[1]
        keys, own = np.unique(codes * len(ids) + rank, return_index=True, return_inverse=True)[1:]
        prefixes = [f"{name} " * (len(series.names) > 1) for name in series.names]
        names = [f"{prefixes[codes[row]]}{plate[row] + 1}" for row in keys.tolist()]
        for name, places in fill_orders(size).items():
            if fill_order in ("", name):
                found = np.full((3, len(ids)), -1)
                found[:, is_placed] = own, places[0][turn], places[1][turn]
                yield Layout(Labels(found[0], names), found[1], found[2], f"fill order {name}, {start}")


def _numberings(series: Ints, numbers: Ints, size: int, first_id: int | None) -> dict[str, Ints]:
    """Each id's distance from the first well of the first plate, under each plausible numbering."""
    firsts = _first_ids(int(numbers.min()), size) if first_id is None else [first_id]
    numberings = {f"first id {first}": numbers - first for first in firsts}
    if first_id is None:
        # Ids that jump by more than a plate may have skipped whole plates, or may start a new collection.
        order = np.lexsort((numbers, series))
        jumps = (np.diff(numbers[order]) > size) | (np.diff(series[order]) != 0)
        afresh = np.empty_like(numbers)
        for rows in np.split(order, np.flatnonzero(jumps) + 1):
            first = _first_ids(int(numbers[rows[0]]), size)[0]
            afresh[rows] = numbers[rows] - first + max(-(-(first - firsts[0]) // size), 0) * size
        if all(((afresh - turns) % size).any() for turns in numberings.values()):
            numberings[f"first id {firsts[0]}, and a new plate after each long gap"] = afresh
    return numberings


def _first_ids(lowest: int, size: int) -> list[int]:
    """Numbering starts at a round number just below the lowest id, whose first wells are then gaps; at the lowest id;
    or at 1, on a plate that is not in the table."""
    rounded = [1, *((lowest - 1) // step * step + 1 for step in (1000, 100))]
    usual = [*(first for first in rounded if lowest and 0 <= lowest - first < size // 4), lowest, min(lowest, 1)]
    return [first for at, first in enumerate(usual) if all((first - other) % size for other in usual[:at])]
