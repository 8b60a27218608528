"""Numbers and times as people type them."""

import math
import re
import unicodedata
from collections.abc import Sequence
from itertools import compress
from typing import Literal, NamedTuple

import numpy as np

from elute.arrays import Floats
from elute.errors import InputError
from elute.notes import say

TimeUnit = Literal["min", "s"]
MINUTES_IN: dict[str, float] = {"min": 1.0, "s": 1 / 60}
LONGEST_LIKELY_RUN_MIN = 150.0

_MISSING = frozenset(
    ("", "na", "n/a", "#n/a", "n.a.", "nan", "null", "none", "nd", "n.d.", "no record", "-", "--", "?")
)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?P<mark>[.,])\d{3}(?:(?P=mark)\d{3})*(?P<fraction>(?!(?P=mark))[.,]\d+)?")
_TIME = re.compile(
    r"\[?(?:PT)?(?P<number>[^a-z\[\]]+(?:e[+-]?\d+)?)(?P<unit>m|mins?|minutes?|s|secs?|seconds?)?\.?\]?", re.I
)
_CLOCK = re.compile(r"(?:(\d{1,2}):)?(\d{1,3}):([0-5]\d(?:[.,]\d+)?)")
_WHOLE_MINUTES = re.compile(r"\d+:\d\d:00")


class Numbers(NamedTuple):
    values: Floats  # NaN where a cell is empty or unreadable
    remarks: list[str]  # for each cell; empty unless it is unreadable


def is_missing(text: str) -> bool:
    """Whether a cell is one of the ways of writing nothing, such as N/A."""
    return text.strip().lower() in _MISSING


def parse_number(text: str, decimal_mark: str = "") -> float:
    """A finite number, or NaN. A lone comma or point is the decimal mark, unless `decimal_mark` is the other one."""
    plain = re.sub(r"(?<=\d)[\s'\u2019](?=\d{3}(?!\d))", "", unicodedata.normalize("NFKC", text).strip())
    plain = plain.replace("\N{MINUS SIGN}", "-").replace("\N{EN DASH}", "-")
    grouped = _GROUPED.fullmatch(plain)
    if grouped and (_shown_decimal_mark(plain) or decimal_mark) not in ("", grouped["mark"]):
        plain = plain.replace(grouped["mark"], "")
    try:
        number = float(plain.replace(",", "."))
    except ValueError:
        return math.nan
    return number if math.isfinite(number) and "_" not in plain else math.nan


def _shown_decimal_mark(text: str) -> str:
    """The decimal mark that this number proves, as 0,5 and 1,234.5 do and 1,234 does not."""
    if grouped := _GROUPED.fullmatch(text):
        is_proven = grouped["fraction"] or text.count(grouped["mark"]) > 1
        return {",": ".", ".": ","}[grouped["mark"]] if is_proven else ""
    return match[1] if (match := re.fullmatch(r"[^.,]*([.,])\d[^.,]*", text)) else ""


def _decimal_mark(texts: Sequence[str], where: str, is_small: bool) -> str:
    """The mark that settles whether 1,234 is about one or about a thousand in this column."""
    doubtful = [text for text in texts if _GROUPED.fullmatch(text) and not _shown_decimal_mark(text)]
    if not doubtful:
        return ""
    shown = {_shown_decimal_mark(text) for text in texts} - {""}
    marks = {text[-4] for text in doubtful}
    if len(marks) == 1 and (marks == shown or (marks == {"."} and not shown)):
        return marks.pop()
    if len(shown) == 1 and any("," in text and "." in text for text in texts):
        return shown.pop()
    if marks == {","} and not shown and is_small:
        return ","
    raise InputError(
        f"{where}: {doubtful[0]} may be a decimal or thousands; write decimal points and no thousands separators"
    )


def parse_numbers(texts: Sequence[str], label: str, source: object, is_small: bool = False) -> Numbers:
    """A column of numbers, named in messages by `label` and `source`. `is_small` if it cannot be all thousands."""
    try:
        values = np.array([text or "nan" for text in texts], float)
        if not np.isinf(values).any() and "_" not in "".join(texts):
            return Numbers(values, [""] * len(texts))
    except ValueError:
        pass
    distinct = list(dict.fromkeys(texts))
    mark = _decimal_mark([text.strip() for text in distinct], f"{source}, column {label!r}", is_small)
    return _numbers(texts, {text: parse_number(text, mark) for text in distinct}, label, "a number")


def _numbers(texts: Sequence[str], value_of: dict[str, float], label: str, kind: str) -> Numbers:
    remark_of = {
        text: f"{label} {text[:40]!r} is not {kind}" if math.isnan(value) and not is_missing(text) else ""
        for text, value in value_of.items()
    }
    return Numbers(np.array([value_of[text] for text in texts], float), [remark_of[text] for text in texts])


def time_unit(word: str) -> TimeUnit | None:
    """The unit that a word such as `sec` or `minutes` names."""
    return None if not word else "s" if word[0] in "sS" else "min"


def split_time(text: str) -> tuple[str, TimeUnit | None]:
    """The number in a time such as `[0.21 minute]`, `95 s` or `3:20`, and its unit if it has one."""
    plain = text.strip()
    if clock := _CLOCK.fullmatch(plain):
        return repr(int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + parse_number(clock[3])), "s"
    match = _TIME.fullmatch(plain) if len(plain) < 100 else None
    return (match["number"].strip(), time_unit(match["unit"])) if match else (plain, None)


def with_time_unit(text: str, word: str) -> str:
    """The time followed by `word`, if it has no unit and that is one."""
    return (
        f"{text} {word}"
        if not is_missing(text) and not split_time(text)[1] and split_time(f"{text} {word}")[1]
        else text
    )


def parse_minutes(texts: Sequence[str], unit: TimeUnit | None, label: str, source: object, option: str) -> Numbers:
    """A column of times. A cell's own unit comes first, then `unit`; without either it is minutes, and that is said."""
    distinct = list(dict.fromkeys(texts))
    parts = [split_time(text) for text in distinct]
    are_minutes = all((own or unit) != "s" for _, own in parts)
    values = parse_numbers([number for number, _ in parts], label, source, are_minutes).values
    values[values < 0] = np.nan
    bare = values[np.array([own is None for _, own in parts], bool) & ~np.isnan(values)]
    if unit is None and len(bare):
        if np.sort(bare)[3 * (len(bare) - 1) // 4] > LONGEST_LIKELY_RUN_MIN or any(own == "s" for _, own in parts):
            raise InputError(
                f"{source}: column {label!r} states no unit, and its times (up to {bare.max():g}) may be seconds; "
                f"give {option} s or {option} min, or put the unit in the header"
            )
        say(f"{source}: column {label!r} states no unit and was read as minutes; {option} s reads it as seconds")
    minutes = values * np.array([MINUTES_IN[own or unit or "min"] for _, own in parts])
    for text in compress(distinct, minutes > LONGEST_LIKELY_RUN_MIN):
        if _WHOLE_MINUTES.fullmatch(text.strip()):
            raise InputError(
                f"{source}: in column {label!r}, {text} is over {LONGEST_LIKELY_RUN_MIN:g} min; a spreadsheet may have "
                "taken minutes and seconds for hours and minutes, so write the times as decimal minutes"
            )
    return _numbers(texts, dict(zip(distinct, minutes.tolist(), strict=True)), label, "a time")


def check_times(rt_min: Floats, run_min: float, source: object, option: str) -> None:
    """Refuse times that cannot be from a run of this length, as when their unit is not what the file says."""
    known = rt_min[rt_min > 0]
    if not len(known) or not run_min > 0:
        return
    if np.mean(known > 1.5 * run_min) > 0.5:
        problem, unit = "most lie far beyond its end", "s"
    elif len(known) >= 5 and known.max() < run_min / 50:
        problem, unit = "all lie at its very start", "min"
    else:
        return
    raise InputError(
        f"{source}: the retention times ({known.min():.3g} to {known.max():.3g} min) do not fit the {run_min:g} min "
        f"gradient: {problem}; check the gradient, or give {option} {unit} if that is their real unit"
    )
