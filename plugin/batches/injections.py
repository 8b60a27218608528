"""When each row was measured."""

import re
from collections.abc import Sequence
from datetime import datetime
from itertools import accumulate
from typing import TYPE_CHECKING

from elute.io.numbers import is_missing
from elute.io.roles import role_of, squeezed
from elute.io.tables import Table
from elute.records.retention import Injection

if TYPE_CHECKING:
    import pandas as pd


def _plain(text: str) -> str:
    return re.sub(r"^(\d+)\.0+$", r"\1", text.strip())


def label_key(text: str) -> str:
    """Equal for all spellings of a label."""
    return _plain(text).casefold()


def label_texts(texts: Sequence[str]) -> list[str]:
    """Labels with one spelling each, that which comes first: B1 is b1, and 2 is 2.0. Missing ones are empty."""
    spelling: dict[str, str] = {}
    label = {}
    for text in dict.fromkeys(texts):
        plain = _plain(text)
        # A group may well be called "none" or "-", which is then the same as having none.
        label[text] = "" if is_missing(text) else spelling.setdefault(label_key(text), plain)
    return [label[text] for text in texts]


def filled_down(texts: list[str]) -> list[str]:
    """A spreadsheet's merged cells leave each label on its first row only. Any other column stays as it is."""
    given = list(filter(None, texts))
    if len(given) < 2 or not texts[0] or len(set(given)) < len(given) or 2 * len(given) > len(texts):
        return texts
    return [given[count - 1] for count in accumulate(map(int, map(bool, texts)))]


def numbered_times(texts: list[str]) -> list[str]:
    """Times such as 2024-03-01 14:05 as their places in the run. Any other column stays as it is."""
    if not any(":" in text for text in texts):  # else 20240301 would be a time
        return texts
    try:
        times = {text: datetime.fromisoformat(text) for text in set(texts) if not is_missing(text)}
        place = {time: str(at) for at, time in enumerate(sorted(set(times.values())), 1)}
    except ValueError, TypeError:
        return texts
    return [place[times[text]] if text in times else "" for text in texts]


def injections_in(frame: pd.DataFrame) -> list[Injection]:
    """As `read_injections`, without reading the other columns."""
    wanted = [role_of(str(header)) in ("batch", "injection_order") for header in frame.columns]
    return read_injections(Table.from_frame(frame.loc[:, wanted])) or [Injection()] * len(frame)


def read_injections(table: Table) -> list[Injection]:
    """Each row's batch and injection order, as far as the table has them."""
    # Among compounds, a bare "order" is that of elution, or a taxon.
    has_order = "injection_order" in table.chosen or squeezed(table.header("injection_order") or "order") != "order"
    orders = table.numbers("injection_order").values.tolist() if has_order else [float("nan")] * len(table)
    return list(map(Injection, label_texts(table.texts("batch")), orders, strict=True))
