"""Column names as people write them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher

from elute.records.methods import Mode

_REVERSED_PHASE = re.compile(r"c-?(4|8|12|16|18|30)(?!\d)|\brp|ods|\bt3\b|phenyl|pfp|\bf5\b|hypercarb")
_POLAR_PHASE = re.compile(r"amide|amino|nh2|diol|silica|\bzic\b|glycan|hydride|\bsil?\b")
_POLAR_USP_CODES = {"L3", "L8", "L20", "L68", "L86", "L114", "L122"}
_REVERSED_USP_CODES = {"L1", "L7", "L11", "L26", "L43", "L60", "L62"}
_NUMBER = r"(\d,\d+(?![\d.])|\d+(?:\.\d+)?)"
_MILLIMETRES_IN = {"mm": 1, "cm": 10, "um": 1e-3}
_DIMENSIONS = re.compile(rf"\b{_NUMBER}\s*([mcu]m)?\s*[x\N{{MULTIPLICATION SIGN}}]\s*{_NUMBER}\s*([mcu]m)?")
_SIZES = re.compile(rf"{_DIMENSIONS.pattern}|\b{_NUMBER}\s*([mcu]m|å)\b")
# Words that say who sells a column, or for which pressure, and not what is in it.
_TRADE_WORDS = frozenset(
    {"waters", "agilent", "thermo", "fisher", "scientific", "phenomenex", "merck", "supelco", "restek", "column"}
    | {"acquity", "uplc", "hplc", "uhplc", "rrhd", "rrht", "rslc", "infinitylab", "premier", "xp"}
)


def mode_of_column(name: str, usp_code: str = "") -> Mode | None:
    """The mode that the name, else the USP code, gives away."""
    plain = name.lower()
    if "hilic" in plain:
        return "HILIC"
    if _REVERSED_PHASE.search(plain):  # before the polar words, for "RP-Amide"
        return "RP"
    if _POLAR_PHASE.search(plain) or usp_code in _POLAR_USP_CODES:
        return "HILIC"
    return "RP" if usp_code in _REVERSED_USP_CODES else None


def sizes_in_name(name: str) -> dict[str, str]:
    """What a name such as "BEH C18 2.1 x 50 mm, 1.7 µm" says, under the keys of a method file."""
    sizes, plain = {}, _plain(name)
    if match := _DIMENSIONS.search(plain):
        both = (match.group(1, 2), match.group(3, 4))
        diameter, length = sorted(float(size.replace(",", ".")) * _MILLIMETRES_IN[unit or "mm"] for size, unit in both)
        sizes = {"id": f"{diameter} mm", "length": f"{length} mm"}
    if match := re.search(rf"\b{_NUMBER}\s*um\b", _DIMENSIONS.sub(" ", plain)):
        sizes["particle.size"] = match[1]
    return sizes


@dataclass(frozen=True)
class ColumnMatch:
    name: str  # the known name; empty if there is none
    note: str  # what to tell the user; empty if the name was exact


def match_column(name: str, known_names: Iterable[str] | Mapping[str, int]) -> ColumnMatch:
    """The known column that a loose name such as "BEH C18" means.

    A known name fits if it has every telling word of the loose one. Of several, the one with the fewest other words is
    taken, and of those the most used, where `known_names` maps each name to a count.
    """
    uses = dict(known_names) if isinstance(known_names, Mapping) else dict.fromkeys(known_names, 0)
    if not name or name in uses:
        return ColumnMatch(name, "")
    words = _words(name)
    telling = words - _TRADE_WORDS

    def distance(known: str) -> tuple[int, int, int, str]:
        return len(_words(known) - _TRADE_WORDS - words), len(words - _words(known)), -uses[known], known

    fitting = sorted((known for known in uses if telling <= _words(known)), key=distance)
    names_a_product = any(not _REVERSED_PHASE.fullmatch(word) and word not in ("hilic", "amide") for word in telling)
    if fitting and names_a_product:
        is_exact = words == _words(fitting[0])
        return ColumnMatch(fitting[0], "" if is_exact else f"the column {name!r} is taken to be {fitting[0]}")
    nearest = "; ".join(nearest_columns(name, uses)[:3])
    return ColumnMatch("", f"the column {name!r} is not known, so a typical one is assumed. The nearest are: {nearest}")


def search_columns(query: str, known_names: Iterable[str]) -> list[str]:
    """The known names that hold every word of the query, whole or in part."""
    words = _words(query)
    return [known for known in known_names if all(any(word in part for part in _words(known)) for word in words)]


def nearest_columns(name: str, known_names: Iterable[str]) -> list[str]:
    """The known names, those most like `name` first."""
    words = _words(name)

    def likeness(known: str) -> float:
        theirs = _words(known)
        found = sum(max((SequenceMatcher(None, word, other).ratio() for other in theirs), default=0) for word in words)
        return found - 0.01 * len(theirs)

    return sorted(known_names, key=likeness, reverse=True)


def _plain(name: str) -> str:
    return re.sub(r"\b(c|rp)[- ](\d)", r"\1\2", re.sub("[µμ]", "u", name.lower()))


def _words(name: str) -> frozenset[str]:
    return frozenset(re.findall(r"[a-z0-9+]+", _SIZES.sub(" ", _plain(name))))
