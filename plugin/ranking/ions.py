"""Which ion a candidate would have to be, to appear at its feature's m/z."""

import math
from typing import NamedTuple

import numpy as np

from elute.arrays import Floats
from elute.chem.adducts import COMMON_ADDUCTS, Adduct, parse_adduct
from elute.errors import InputError
from elute.records.studies import Feature

STATED = -1
CLOSE_PPM = 25.0  # wider than any accurate-mass instrument's error, and far narrower than the gap between adducts
_ROUGH_DA = 0.5  # for precursors that were rounded, or measured at unit resolution


class Ion(NamedTuple):
    adduct: Adduct | None  # None if nothing says which it is
    mz: float
    rarity: int  # the adduct's place among the common ones, or STATED
    remark: str = ""


NO_ION = Ion(None, math.nan, STATED)


def ppm_da(mz: float | Floats) -> Floats:
    """One ppm of mass error at this m/z. Errors stop shrinking at low masses."""
    return 1e-6 * np.maximum(mz, 200.0)


def common_adducts(polarity: int) -> list[tuple[int, Adduct]]:
    """Each adduct that a feature may be, after its rarity; the commonest first."""
    signs = (polarity,) if polarity else (1, -1)
    return sorted((pair for sign in signs for pair in enumerate(COMMON_ADDUCTS[sign])), key=lambda pair: pair[0])


_COMMON = {polarity: common_adducts(polarity) for polarity in (1, -1, 0)}


def stated_adduct(text: str, feature: Feature) -> tuple[Adduct | None, str]:
    """The candidate's own adduct, else that of its feature's spectra; and a remark if it cannot be read."""
    try:
        return parse_adduct(text or next((one.adduct for one in feature.spectra if one.adduct), "")), ""
    except InputError as error:
        return None, str(error)


def infer_ion(mass_da: float, charge: int, stated: str, feature: Feature) -> Ion:
    """The stated adduct if its mass fits, else the commonest that fits."""
    adduct, remark = stated_adduct(stated, feature)
    choices = [(STATED, adduct), *_COMMON[adduct.polarity]] if adduct else _COMMON[feature.polarity]

    def ion(rarity: int, choice: Adduct, said: str) -> Ion:
        own = choice.for_charge(charge) if charge else choice
        return Ion(own, own.mz(mass_da), rarity, said)

    if math.isnan(mass_da) or math.isnan(feature.precursor_mz):
        return ion(*choices[0], remark) if adduct or feature.spectra else NO_ION._replace(remark=remark)
    for tolerance_da in (float(CLOSE_PPM * ppm_da(feature.precursor_mz)), _ROUGH_DA):
        for rarity, choice in choices:
            found = ion(rarity, choice, remark)
            if abs(found.mz - feature.precursor_mz) <= tolerance_da:
                if adduct and rarity != STATED:
                    return found._replace(remark=f"its mass fits {choice.name}, not the stated {adduct.name}")
                return found
    return ion(*choices[0], remark or "its mass does not fit the precursor")
