"""Collision energies and instruments, as libraries and people write them."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from elute.errors import InputError

Unit = Literal["NCE", "eV", ""]
Instrument = Literal["orbitrap", "tof", "trap", ""]  # "trap" is resonant excitation, whatever then weighs the ions

MOST_ENERGY = 500.0
_NUMBER = r"\d+(?:\.\d+)?"


@dataclass(frozen=True)
class Collision:
    """How an ion was broken. Whatever is unknown is empty."""

    energies: tuple[float, ...] = ()  # one, several steps, or the two ends of a ramp
    unit: Unit = ""
    is_ramp: bool = False
    instrument: Instrument = ""

    @property
    def energy_text(self) -> str:
        """A spelling that `parse_collision` reads back."""
        numbers = ("-" if self.is_ramp else "/").join(f"{energy:g}" for energy in self.energies)
        return f"{numbers} {self.unit}".strip()


def _instrument(text: str) -> Instrument:
    if re.search(r"tof|maxis|impact|synapt|xevo|qqq|qq\b|triple", text):
        return "tof"
    if re.search(r"itft|ltq|trap|\bit\b", text) and re.search(r"\bcid\b", text):
        return "trap"
    if re.search(r"orbi|qft|itft|\bft\b|exactive|exploris|hcd", text):
        return "orbitrap"
    return "trap" if re.search(r"trap|\bit\b", text) else ""


@lru_cache(maxsize=4096)
def parse_collision(energy: str = "", instrument: str = "") -> Collision:
    """Read an energy such as `35 NCE`, `30-50 eV` or `HCD (NCE 20-30-40%)`, and an instrument such as `LC-ESI-QTOF`.

    A bare number keeps an empty unit: nothing is guessed here.
    """
    text = energy.lower().strip()
    kind = _instrument(f"{instrument.lower()} {text}")
    if text in ("", "na", "n/a", "nan", "null", "none", "unknown", "[]"):
        return Collision(instrument=kind)
    # One comma before one digit is a decimal comma; others separate steps.
    text = re.sub(r"^([^,]*\d),(\d)(?![\d.])([^,]*)$", r"\1.\2\3", text)
    energies = tuple(float(number) for number in re.findall(rf"(?<![\d.]){_NUMBER}", text))
    is_nce, is_ev = bool(re.search(r"nce|%|nominal", text)), bool(re.search(r"(?<![a-z])e?v\b|electronvolt", text))
    if not energies or max(energies) > MOST_ENERGY or (is_nce and is_ev) or re.search(r"m/?z|kv|\bor\b", text):
        raise InputError(f"the collision energy {energy!r} is not understood; write it like 35 NCE or 20/40 eV")
    is_range = bool(re.search(rf"{_NUMBER}\D*?(-|\bto\b|\N{{EN DASH}})>?\s*\d", text)) and "step" not in text
    is_ramp = len(energies) == 2 and (is_range or "ramp" in text) and not text.startswith(("-", "[-"))
    if not any(energies) and not (is_nce or is_ev):  # exporters write 0 for "not recorded"
        return Collision(instrument=kind)
    return Collision(energies, "NCE" if is_nce else "eV" if is_ev else "", is_ramp, kind)
