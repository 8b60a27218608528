"""Molecular formulas as counts of the elements that elute knows, and their exact masses."""

import re

import numpy as np
from rdkit import Chem

from elute.arrays import Floats, Ints

# In Hill order, so that a formula is written by walking along it.
ELEMENTS = ("C", "H", "As", "B", "Br", "Cl", "F", "I", "K", "N", "Na", "O", "P", "S", "Se", "Si")
CARBON, HYDROGEN = 0, 1
ELECTRON_DA = 0.000548579909

_TABLE = Chem.GetPeriodicTable()
ATOMIC_NUMBERS = np.array([_TABLE.GetAtomicNumber(symbol) for symbol in ELEMENTS])
# By atomic number; 0 is a wildcard atom.
ISOTOPE_MASSES_DA = np.array([0.0] + [_TABLE.GetMostCommonIsotopeMass(number) for number in range(1, 119)])
MASSES_DA = ISOTOPE_MASSES_DA[ATOMIC_NUMBERS]


def parse_formula(text: str) -> Ints:
    """Element counts of a plain formula such as CH3COOH. Raises ValueError for anything else."""
    parts = re.findall(r"([A-Z][a-z]?)(\d{0,4})", text)
    if not parts or "".join(symbol + count for symbol, count in parts) != text:
        raise ValueError(f"{text!r} is not a formula")
    counts = np.zeros(len(ELEMENTS), np.int64)
    for symbol, count in parts:
        counts[ELEMENTS.index(symbol)] += int(count or 1)
    return counts


def write_formula(counts: Ints) -> str:
    return "".join(symbol + (str(n) if n > 1 else "") for symbol, n in zip(ELEMENTS, counts.tolist(), strict=True) if n)


def ion_mz(counts: Ints, charge: int | Ints) -> Floats:
    """The exact m/z of ions with these element counts, electrons included."""
    mz: Floats = (counts @ MASSES_DA - charge * ELECTRON_DA) / np.abs(charge)
    return mz
