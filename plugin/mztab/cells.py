"""Values as mzTab-M spells them."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from elute.io.formula_guard import guarded
from elute.io.output import cell_texts

NULL = "null"
type Columns = dict[str, list[str]]

_BREAKS = re.compile(r"[\t\r\n]+")


def texts(column: Iterable[Any]) -> list[str]:
    cells = cell_texts(column)
    if _BREAKS.search("".join(cells)):
        cells = [_BREAKS.sub(" ", cell) for cell in cells]
    return [cell or NULL for cell in guarded(list(map(str.strip, cells)))]


def decimals(values: Iterable[float], places: int, missing: str = NULL) -> list[str]:
    """The format forbids exponents. A column that may not be null has `missing="NaN"`."""
    return [f"{value:.{places}f}" if math.isfinite(value) else missing for value in values]


def joined(values: Iterable[str]) -> str:
    """Several values in one cell. The format cannot escape its separator."""
    return "|".join(value.replace("|", "/") for value in values) or NULL


def serial_numbers(count: int) -> list[str]:
    return list(map(str, range(1, count + 1)))


def optional_columns(named: Iterable[tuple[object, Iterable[Any]]]) -> Columns:
    """Any columns, under headers that are allowed and distinct."""
    columns: Columns = {}
    for name, column in named:
        header = "opt_global_" + re.sub(r"[^\w\[\]:-]+", "_", str(name).removeprefix("opt_global_"), flags=re.ASCII)
        while header in columns:
            header += "_"
        columns[header] = texts(column)
    return columns


def section(header_prefix: str, row_prefix: str, columns: Mapping[str, list[str]]) -> Iterator[str]:
    """Nothing if it has no rows."""
    if any(columns.values()):
        yield "\n" + "\t".join([header_prefix, *columns]) + "\n"
        yield from ("\t".join([row_prefix, *row]) + "\n" for row in zip(*columns.values(), strict=True))
