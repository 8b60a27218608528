"""Turns a record's fields and peak lines into a spectrum, whichever program spelt them."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from elute.arrays import Floats
from elute.chem.adducts import adduct_polarity
from elute.chem.collisions import Collision, parse_collision
from elute.errors import InputError
from elute.io.numbers import MINUTES_IN, TimeUnit, is_missing, parse_number, split_time
from elute.notes import say
from elute.records.spectra import Spectrum

MOST_PEAKS = 200_000
RT_UNIT_OPTION = "--spectra-rt-unit"

_ID_KEYS = (
    "feature_id",
    "featureid",
    "peakid",
    "alignmentid",
    "spectrum_id",
    "scans",
    "name",
    "title",
    "compound_name",
)
_PRECURSOR_KEYS = ("precursormz", "pepmass", "precursor_mz", "precursor m/z", "precursor", "parent")
_ADDUCT_KEYS = ("precursor_type", "precursortype", "adduct", "adductionname", "ion")
_TIME_KEYS: dict[str, TimeUnit | None] = {"rtinseconds": "s", "rtinminutes": "min"}
_TIME_KEYS |= dict.fromkeys(("retentiontime", "retention_time", "retention time", "rt"))
_STRUCTURE_KEYS = ("smiles", "inchi", "computed smiles", "computed inchi")


def too_long(source: str) -> InputError:
    return InputError(f"{source} has a spectrum with more than the limit of {MOST_PEAKS:,} peaks; centroid it first")


def _first(fields: Mapping[str, str], keys: Iterable[str]) -> str:
    for key in keys:
        if key in fields and not is_missing(fields[key]):
            return fields[key]
    return ""


class Block(NamedTuple):
    fields: dict[str, str]  # with lower-case keys
    peaks: list[str]

    @property
    def id(self) -> str:
        return next((self.fields[key] for key in _ID_KEYS if self.fields.get(key, "") not in ("", "-1")), "")

    @property
    def is_ms2(self) -> bool:
        level = _first(self.fields, ("mslevel", "ms_level", "spectrum_type", "spectrumtype"))
        return not re.fullmatch(r"(?i)ms|(ms)?[13-9]", level) if level else True


def to_spectra(blocks: Iterable[Block], source: str, rt_unit: TimeUnit | None = None) -> Iterator[Spectrum]:
    """The MS2 spectra among the blocks. What is wrong with one does not stop the rest, and is said at the end."""
    faults: dict[str, tuple[int, str]] = {}
    for number, block in enumerate(blocks, 1):
        if block.is_ms2:
            found: list[str] = []
            spectrum = _spectrum(block, number, source, rt_unit, found)
            for fault in found:
                count, example = faults.get(fault, (0, spectrum.id))
                faults[fault] = count + 1, example
            yield spectrum
    for fault, (count, example) in faults.items():
        say(f"{source}: in {count} {'spectrum' if count == 1 else 'spectra'} (first {example[:60]!r}), {fault}")


def _spectrum(block: Block, number: int, source: str, rt_unit: TimeUnit | None, faults: list[str]) -> Spectrum:
    fields = block.fields
    if "=" in (comment := _first(fields, ("comments", "comment"))):
        # MoNA writes "key=value", and MS-DIAL |KEY=value|.
        for key, value in re.findall(r'(?:^|["|])([^"|=]{1,40})=([^"|]*)', comment):
            fields.setdefault(key.strip().lower(), value)
    mz, intensity = _peaks(block, source, faults)
    adduct = _first(fields, _ADDUCT_KEYS)
    precursor_mz = parse_number(_first(fields, _PRECURSOR_KEYS).replace("\t", " ").partition(" ")[0])
    return Spectrum(
        block.id or str(number),
        mz,
        intensity,
        precursor_mz if precursor_mz > 0 else math.nan,
        _polarity(fields, adduct, faults),
        _minutes(fields, rt_unit, faults),
        adduct,
        _collision(fields, faults),
        _first(fields, _STRUCTURE_KEYS).strip('"'),
        fields,
    )


def _peaks(block: Block, source: str, faults: list[str]) -> tuple[Floats, Floats]:
    try:
        pairs = np.array(" ".join(block.peaks).split(), float).reshape(len(block.peaks), 2)
    except ValueError:
        pairs = np.array([pair for line in block.peaks for pair in _pairs(line)], float).reshape(-1, 2)
    if len(pairs) > MOST_PEAKS:
        raise too_long(source)
    stated = _first(block.fields, ("num peaks", "numpeaks", "num_peaks"))
    if stated.isdigit() and stated.lstrip("0") != str(len(pairs)).lstrip("0"):
        faults.append("the number of peaks is not the stated one: the file may be cut short")
    if len(pairs) and not (pairs.min() > 0 and pairs.max() < math.inf):
        if not np.isfinite(pairs).all():
            faults.append("peaks that are not numbers were left out")
        pairs = pairs[((pairs > 0) & np.isfinite(pairs)).all(axis=1)]
    mz, intensity = pairs.T.take(pairs[:, 0].argsort(kind="stable"), axis=1)
    return mz, intensity


def _pairs(line: str) -> Iterator[tuple[float, float]]:
    """Peaks with annotations, or several on a line: `41.0 12 "C3H5+"`, `41 12; 43 80;` or `(41 12) (43 80)`."""
    for place, part in enumerate(re.split(r"[;)]", re.sub(r'"[^"]*"', "", line))):
        words = re.split(r"[\s:]+", part.strip(" \t("))
        if len(words) == 1:
            words = words[0].split(",")
        pair = parse_number(words[0].rstrip(",")), parse_number(words[1]) if len(words) > 1 else math.nan
        if place == 0 or not math.isnan(sum(pair)):  # else it is the rest of an annotation
            yield pair


def text_polarity(text: str) -> int:
    """+1 or -1 from an ion mode such as `Positive`, `neg`, `N` or `ESI+`; 0 if it does not say."""
    plain = text.strip().lower()
    if plain in ("n", "-1") or "neg" in plain or plain.endswith("-"):
        return -1
    return int(plain in ("p", "1", "+1") or "pos" in plain or plain.endswith("+"))


def _polarity(fields: Mapping[str, str], adduct: str, faults: list[str]) -> int:
    """The charge counts least, since negative runs are exported with positive charges."""
    charge = fields.get("charge", "")
    by_charge = -1 if "-" in charge else int("+" in charge and charge.strip("+") != "0")
    by_mode = text_polarity(fields.get("ionmode") or fields.get("ion_mode") or fields.get("polarity") or "")
    polarity = adduct_polarity(adduct) or by_mode or by_charge or int(charge.isdigit() and charge != "0")
    if -polarity in {by_charge, by_mode} - {0}:
        faults.append("the charge disagrees with the adduct or the ion mode; the adduct, else the mode, was believed")
    return polarity


def _minutes(fields: Mapping[str, str], rt_unit: TimeUnit | None, faults: list[str]) -> float:
    for key, key_unit in _TIME_KEYS.items():
        if key in fields and not is_missing(fields[key]):
            number, own_unit = split_time(fields[key])
            time = parse_number(number)
            unit = own_unit or rt_unit or key_unit or ("min" if "peakid" in fields else None)  # as MS-DIAL writes
            if math.isnan(time):
                faults.append("the retention time is not a number, and was left out")
            elif time > 0 and unit:  # exporters write 0 or -1 for "not recorded"
                return time * MINUTES_IN[unit]
            elif time > 0:
                faults.append(f"the retention time has no unit, and was left out; give {RT_UNIT_OPTION} min or s")
    return math.nan


def _collision(fields: Mapping[str, str], faults: list[str]) -> Collision:
    energy = _first(fields, ("collision_energy", "collisionenergy", "collision energy", "ce"))
    instrument = _first(fields, ("instrument_type", "instrumenttype", "source_instrument", "instrument"))
    instrument = f"{instrument} {_first(fields, ('fragmentation_mode', 'fragmentation_method'))}"[:200]
    try:
        return parse_collision(energy[:200], instrument)
    except InputError:
        faults.append("the collision energy is not understood, and counts as unknown")
        return parse_collision("", instrument)
