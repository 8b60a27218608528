"""What a page is drawn from, and its way into JSON."""

import base64
import gzip
import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

type Json = dict[str, Any]


class Content(NamedTuple):
    overview: Json  # read as the page opens
    blocks: Iterable[str] = ()  # each is `packed`, and is opened only when it is looked at


def as_json(value: object) -> str:
    """Without a `<`, so that no text can end the element that holds it."""
    return json.dumps(value, separators=(",", ":"), allow_nan=False).replace("<", r"\u003c")


def packed(value: object) -> str:
    return base64.b64encode(gzip.compress(as_json(value).encode(), 4, mtime=0)).decode()


def cells(values: ArrayLike) -> list[Any]:
    """Plain values, with None for any that is missing or infinite."""
    column = pd.Series(values)
    plain: list[Any] = column.astype(object).where(column.notna() & ~column.isin([np.inf, -np.inf]), None).tolist()
    return plain


def records(columns: Mapping[str, Any] | pd.DataFrame) -> list[Json]:
    """An object for each row."""
    plain = {str(name): cells(values) for name, values in columns.items()}
    return [dict(zip(plain, row, strict=True)) for row in zip(*plain.values(), strict=True)]
