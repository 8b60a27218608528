"""Writes millions of peaks without a Python step for each.

A field is an array of byte strings, one for each line, looked up in a small table. NumPy pads them with zero bytes,
so laying the fields side by side and dropping the zeros gives the text.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from elute.arrays import Array, Floats, Ints
from elute.chem.formulas import ELEMENTS

_END = b"\1"


@lru_cache(maxsize=256)
def _numerals(pattern: str, count: int) -> Array:
    return np.array([pattern.format(number) for number in range(count)], bytes)


def decimal_fields(values: Floats, decimals: int) -> list[Array]:
    """Of values from 0 up, with 1 to 6 decimals."""
    whole, fraction = np.divmod(np.rint(values * 10**decimals).astype(np.int64), 10**decimals)
    fields = [_numerals("{}.", 1 << int(whole.max(initial=0)).bit_length())[whole]]
    if decimals > 3:
        leading, fraction = np.divmod(fraction, 1000)
        fields.append(_numerals(f"{{:0{decimals - 3}}}", 10 ** (decimals - 3))[leading])
    digits = min(decimals, 3)
    return [*fields, _numerals(f"{{:0{digits}}}", 10**digits)[fraction]]


def formula_fields(formulas: Ints) -> list[Array]:
    return [
        _element_texts(symbol, most)[formulas[:, element]]
        for element, (symbol, most) in enumerate(zip(ELEMENTS, formulas.max(axis=0, initial=0).tolist(), strict=True))
        if most
    ]


@lru_cache(maxsize=1024)
def _element_texts(symbol: str, most: int) -> Array:
    return np.array(["", symbol, *(f"{symbol}{count}" for count in range(2, most + 1))], bytes)


def worded_field(values: Ints, words: dict[int, str]) -> Array:
    """The word for each value; `words` has every whole number from its least key to its greatest."""
    return np.array([words[key] for key in sorted(words)], bytes)[values - min(words)]


def joined(fields: Sequence[Array | bytes], start: Ints) -> list[str]:
    """The lines `start[i]:start[i + 1]` as one text, for each i. No text is empty of lines."""
    ends = np.zeros(start[-1], "S1")
    ends[start[1:] - 1] = _END
    columns = [np.asarray(field) for field in (*fields, ends)]
    lines = np.empty(len(ends), [(str(at), column.dtype) for at, column in enumerate(columns)])
    for at, column in enumerate(columns):
        lines[str(at)] = column
    return lines.tobytes().translate(None, b"\0").decode().split(_END.decode())[:-1]


def formula_texts(formulas: Ints) -> list[str]:
    return joined(formula_fields(formulas), np.arange(len(formulas) + 1))
