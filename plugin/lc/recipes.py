"""Eluents in words, such as `water/acetonitrile 95:5 with 0.1% formic acid`."""

import re

from elute.errors import InputError
from elute.lc.additives import ADDITIVES, SOLVENTS

_SPELLINGS = SOLVENTS | {name: additive.spellings for name, additive in ADDITIVES.items()}
_NAMES = {spelling: name for name, others in _SPELLINGS.items() for spelling in (name, *others)}
_NUMBER = r"\d+(?:[.,]\d+)?"
_PART = re.compile(
    rf"ph ?(?P<ph>{_NUMBER})|(?P<ratio>{_NUMBER}(?: ?[:/] ?{_NUMBER})+)"
    rf"|(?P<amount>{_NUMBER} ?(?:%|[muµμ]?m\b))? ?"
    rf"(?P<name>{'|'.join(map(re.escape, sorted(_NAMES, key=len, reverse=True)))})\b"
    r"|(?:in|with|and|plus|containing|at)\b|[ +,;:/()]|(?P<other>[^ ]+)"
)


def recipe_parts(recipe: str, where: str) -> dict[str, str]:
    """The amount of each solvent and additive, and the pH, as a method file would list them."""
    plain = " ".join(re.sub(r"\(?\b[vw](?:/v)+\)?|\baqueous\b", " ", recipe.lower()).split())
    parts: dict[str, str] = {}
    ratio: list[str] = []
    refusal = InputError(
        f"{where} is not understood: {recipe[:100]!r}; write it like `95% water, 5% acetonitrile, 0.1% formic acid`"
    )
    for part in _PART.finditer(plain):
        name = "pH" if part["ph"] else _NAMES.get(part["name"])
        if part["other"] or name in parts or (ratio and part["ratio"]):
            raise refusal
        if name:
            parts[name] = part["ph"] or part["amount"] or ""
        elif part["ratio"]:
            ratio = re.findall(_NUMBER, part["ratio"])
    solvents = [name for name in parts if name in SOLVENTS]
    unmeasured = [name for name in solvents if not parts[name]]
    if ratio and len(ratio) == len(unmeasured) == len(solvents) and (total := sum(map(_number, ratio))):
        parts |= {name: str(100 * _number(share) / total) for name, share in zip(solvents, ratio, strict=True)}
    elif ratio:
        raise refusal
    elif len(unmeasured) == 1:
        parts[unmeasured[0]] = str(100 - sum(_number(parts[name]) for name in solvents if parts[name]))
    if not all(parts.values()):
        raise refusal
    return parts


def _number(text: str) -> float:
    return float(text.rstrip(" %muµμ").replace(",", "."))
