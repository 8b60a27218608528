"""Adducts in the spellings of SIRIUS, OpenMS, GNPS and the spectral libraries."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np

from elute.arrays import Ints
from elute.chem.formulas import ELECTRON_DA, ELEMENTS, HYDROGEN, MASSES_DA, parse_formula, write_formula
from elute.errors import InputError

_ABBREVIATIONS = {"fa": "CH2O2", "hac": "C2H4O2", "acoh": "C2H4O2", "hoac": "C2H4O2", "ac": "C2H3O2", "oac": "C2H3O2"}
_ABBREVIATIONS |= {"acn": "C2H3N", "mecn": "C2H3N", "meoh": "CH4O", "tfa": "C2HF3O2", "isoprop": "C3H8O"}
_ABBREVIATIONS |= {name.lower(): name for name in ("H", "Na", "K", "Cl", "Br", "NH4", "NH3", "H2O", "HCOO", "CH3COO")}
# The charge that each of these brings, for spellings that state none.
_CARRIERS = {"H": 1, "Na": 1, "K": 1, "NH4": 1, "Cl": -1, "Br": -1, "HCOO": -1, "CH3COO": -1, "C2H3O2": -1}
_SPELLING = re.compile(
    r"\[?(?P<molecules>[1-9]?)(?:M|Cat)(?P<terms>(?:[+-]\d{0,2}[A-Z][A-Z0-9]*)*)"
    r"(?:[\];]|(?=[+-]|$))(?P<charge>[1-9]?[+-]|[+-][1-9]|\+\+|--)?[*.•]?\]?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Adduct:
    """How a molecule becomes an ion. Two spellings of one adduct are equal."""

    molecules: int
    change: tuple[int, ...]  # atoms gained, by element
    charge: int
    name: str = field(compare=False)

    @property
    def polarity(self) -> int:
        return 1 if self.charge > 0 else -1

    @cached_property
    def _change_da(self) -> float:
        return float(np.dot(self.change, MASSES_DA)) - self.charge * ELECTRON_DA

    def mz(self, mass_da: float) -> float:
        """The ion's m/z, from the summed atomic masses of the molecule."""
        return (self.molecules * mass_da + self._change_da) / abs(self.charge)

    def mass_da(self, mz: float) -> float:
        """The inverse of `mz`."""
        return (mz * abs(self.charge) - self._change_da) / self.molecules

    def formula(self, molecule: Ints) -> Ints:
        """The ion's element counts; one is negative if the molecule lacks what the adduct removes."""
        return self.molecules * molecule + np.array(self.change, molecule.dtype)

    def for_charge(self, own_charge: int) -> Adduct:
        """The same ion for a structure that is charged already, and so needs that many protons fewer.

        SIRIUS labels a permanent cation [M+H]+, meaning the ion itself: that gives [M]+.
        """
        carried = self.charge - sum(self.change[ELEMENTS.index(metal)] for metal in ("Na", "K"))
        counts_own_charge = not any(self.change) or self.change[HYDROGEN] == carried - own_charge * self.molecules
        if own_charge == 0 or counts_own_charge or (own_charge > 0 and self == _WATER_LOSS_OF_CATION):
            return self
        change = list(self.change)
        change[HYDROGEN] -= own_charge * self.molecules
        return _named(replace(self, change=tuple(change), name=""))


def _read(text: str) -> Adduct:
    match = _SPELLING.fullmatch(text)
    if not match:
        raise ValueError(text)
    change, implied_charge = np.zeros(len(ELEMENTS), int), 0
    for sign, count, group in re.findall(r"([+-])(\d*)(\w+)", match["terms"]):
        times, formula = int(sign + (count or "1")), _ABBREVIATIONS.get(group.lower(), group)
        change += times * parse_formula(formula)
        implied_charge += times * _CARRIERS.get(formula, 0)
    if stated := match["charge"]:
        charge = int(stated.strip("+-") or len(stated)) * (1 if "+" in stated else -1)
    else:
        charge = implied_charge if match["terms"] else 1
    if not charge:
        raise ValueError(text)
    return Adduct(int(match["molecules"] or 1), tuple(change.tolist()), charge, "")


def _named(adduct: Adduct) -> Adduct:
    if adduct in _USUAL:
        return _USUAL[adduct]
    gained, lost = (write_formula(np.maximum(sign * np.array(adduct.change), 0)) for sign in (1, -1))
    # Plain protons are counted in front, as in [M+3H]3+.
    terms = re.sub(r"([+-])(H|Na|K)(\d+)\b", r"\1\3\2", (gained and f"+{gained}") + (lost and f"-{lost}"))
    molecules, charges = (str(n) if n > 1 else "" for n in (adduct.molecules, abs(adduct.charge)))
    return replace(adduct, name=f"[{molecules}M{terms}]{charges}{'+' if adduct.charge > 0 else '-'}")


_USUAL_NAMES = (
    *("[M+H]+", "[M]+", "[M+Na]+", "[M+K]+", "[M+NH4]+", "[M+H-H2O]+", "[M+H-2H2O]+", "[M+H-NH3]+", "[M-H2O]+"),
    *("[M-H]-", "[M]-", "[M+HCOO]-", "[M+CH3COO]-", "[M+Cl]-", "[M-H-H2O]-", "[M-CH3]-", "[M+H+CH3CN]+"),
    *("[2M+H]+", "[2M+Na]+", "[2M+NH4]+", "[2M-H]-", "[2M+HCOO]-", "[M+2H]2+", "[M-2H]2-"),
)
_USUAL = {_read(name): replace(_read(name), name=name) for name in _USUAL_NAMES}
_WATER_LOSS_OF_CATION = _read("[M-H2O]+")


@lru_cache(maxsize=1024)
def parse_adduct(text: str) -> Adduct | None:
    """The adduct, or None if the text is empty or says that it is unknown, as `[M + ?]+` does."""
    plain = re.sub(r"\s", "", text).replace("\N{MINUS SIGN}", "-").replace("\N{EN DASH}", "-")
    if "?" in plain or plain.lower() in ("", "na", "n/a", "nan", "null", "none", "unknown"):
        return None
    try:
        return _named(_read(plain))
    except ValueError:
        raise InputError(f"the adduct {text!r} is not understood; write it like [M+H]+ or [M-H]-") from None


def adduct_named(name: str) -> Adduct:
    """As `parse_adduct`, where an adduct is required."""
    adduct = parse_adduct(name)
    if adduct is None:
        raise InputError(f"{name!r} names no adduct; write it like [M+H]+ or [M-H]-")
    return adduct


def adduct_polarity(text: str) -> int:
    """+1 or -1 from any spelling, unknown adducts included; 0 if it does not say."""
    try:
        adduct = parse_adduct(text)
    except InputError:
        adduct = None
    return adduct.polarity if adduct else {"+": 1, "-": -1}.get(text.strip()[-1:], 0)


# What a feature may be when nobody says, by polarity, the likeliest first.
COMMON_ADDUCTS = {
    1: tuple(map(adduct_named, ("[M+H]+", "[M+Na]+", "[M+NH4]+", "[M+H-H2O]+", "[M+K]+", "[2M+H]+", "[M+2H]2+"))),
    -1: tuple(map(adduct_named, ("[M-H]-", "[M+HCOO]-", "[M+CH3COO]-", "[M+Cl]-", "[M-H-H2O]-", "[2M-H]-"))),
}
