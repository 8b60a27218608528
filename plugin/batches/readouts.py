"""Read-outs as people write them: numbers, bounds such as <0.5, or ordered classes."""

import math
import re
from typing import NamedTuple

import numpy as np

from elute.arrays import Floats
from elute.errors import InputError
from elute.io.numbers import is_missing, parse_number, parse_numbers
from elute.notes import say
from elute.options.batch_effects import BatchEffectsOptions

MOST_CLASSES = 30
_PLAIN = re.compile(r"[\d.,eE+-]*")
_SIGN = re.compile(r"(?:([<≤])|[>≥])=?\s*(.*)", re.S)
_NAMED_LIMIT = re.compile(r"[lu]?lo[dq]|m?dl|ql", re.I)
# What laboratories and plate readers write for a bound, in lower case.
_BOUND_WORDS = dict.fromkeys(("blq", "bloq", "blod", "bql", "bdl"), "<LOQ") | dict.fromkeys(
    ("alq", "aloq", "aql", "over", "ovrflw", "overflow"), ">LOQ"
)


class Bounds(NamedTuple):
    """See `elute.records.batches.Readouts`."""

    low: Floats
    high: Floats
    remarks: list[str]


def continuous(texts: list[str], header: str, source: str, options: BatchEffectsOptions) -> Bounds:
    """A bound without a number, such as <LOD, is infinite on both sides."""
    below, above, named = np.zeros((3, len(texts)), bool)
    plain = list(texts)
    if not _PLAIN.fullmatch("".join(texts)):
        plain = [_BOUND_WORDS.get(text.lower(), text).removesuffix("%").rstrip() for text in texts]
        for row, match in enumerate(map(_SIGN.fullmatch, plain)):
            if match:
                below[row], above[row], named[row] = bool(match[1]), not match[1], _NAMED_LIMIT.fullmatch(match[2])
                plain[row] = "" if named[row] else match[2]
    values, remarks = parse_numbers(plain, header, source)
    if options.lower_limit is not None:
        beyond = (below & named) | ((values <= options.lower_limit) & ~above)
        values[beyond], below[beyond], named[beyond] = options.lower_limit, True, False
    if options.upper_limit is not None:
        beyond = (above & named) | ((values >= options.upper_limit) & ~below)
        values[beyond], above[beyond], named[beyond] = options.upper_limit, True, False
    low, high = np.where(below, -np.inf, values), np.where(above, np.inf, values)
    gaps = np.isnan(values)
    low[gaps] = high[gaps] = np.nan
    # Which side a named limit is on must last until its read-out's range is known.
    low[named], high[named] = np.where(below[named], -np.inf, np.inf), np.where(below[named], -np.inf, np.inf)
    return Bounds(low, high, remarks)


def place_named_limits(low: Floats, high: Floats, learnt: int) -> None:
    """In place, for [row, read-out]: <LOD becomes "below the lowest value measured", and >ULOQ likewise."""
    for at in np.flatnonzero((np.isinf(low) & (low == high)).any(axis=0)):
        say("a limit without a number, such as <LOD, was taken as the most extreme value; --lower-limit sets it")
        seen = np.concatenate([low[:learnt, at], high[:learnt, at]])
        seen = seen[np.isfinite(seen)]
        below, above = high[:, at] == -np.inf, low[:, at] == np.inf
        if len(seen):
            high[below, at], low[above, at] = seen.min(), seen.max()
        else:
            low[below | above, at] = high[below | above, at] = np.nan


def class_names(texts: list[str], given: str) -> list[str]:
    """Lowest first: the given names, or else the numbers among `texts`."""
    if given:
        names = [name.strip() for name in given.split(",")]
        if len({_class_key(name) for name in names if name}) < max(len(names), 2):
            raise InputError("--classes needs two or more different names, lowest first, as in low,medium,high")
    else:
        written = [text for text in dict.fromkeys(texts) if not is_missing(text)]
        numbers = sorted({number for number in map(parse_number, written) if not math.isnan(number)})
        if len(numbers) < 2 and any(math.isnan(parse_number(text)) for text in written):
            raise InputError(
                f"the order of the classes ({', '.join(sorted(written)[:8])}) is not known; "
                "give them lowest first, as in --classes low,medium,high"
            )
        names = [f"{number:.15g}" for number in numbers]
    if len(names) > MOST_CLASSES:
        raise InputError(f"there are {len(names):,} classes, and the limit is {MOST_CLASSES}; leave out --ordinal")
    return names


def _class_key(text: str) -> float | str:
    number = parse_number(text)
    return text.casefold() if math.isnan(number) else number


def ordinal(texts: list[str], header: str, classes: list[str]) -> Bounds:
    by_key = {_class_key(name): at for at, name in enumerate(classes)}
    place = {text: by_key.get(_class_key(text), np.nan) for text in set(texts)}
    remark = {
        text: f"{header} {text[:40]!r} is not one of the classes" if np.isnan(at) and not is_missing(text) else ""
        for text, at in place.items()
    }
    places = np.array([place[text] for text in texts], float)
    return Bounds(places, places, [remark[text] for text in texts])
