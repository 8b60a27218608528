"""Measured spectra, grouped by the precursor ion that gave them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from elute.arrays import Flags, Floats, Ints
from elute.chem.adducts import Adduct, parse_adduct
from elute.chem.collisions import Collision
from elute.chem.structures import Structures
from elute.errors import InputError
from elute.models.spectra.precursors import Precursors
from elute.notes import say
from elute.records.spectra import Spectrum

MOST_PEAKS = 96
_PRECURSOR_TOLERANCE_DA = 0.1


@dataclass(frozen=True, eq=False)
class Example:
    """One spectrum, cut to its strongest peaks."""

    mz: Floats
    shares: Floats  # square-root intensities that add up to 1
    collision: Collision
    laboratory: str

    @property
    def tolerance_da(self) -> Floats:
        ppm, least_da = (10, 0.0012) if self.collision.instrument == "orbitrap" else (18, 0.0035)
        return (self.mz * ppm * 1e-6).clip(min=least_da)


@dataclass(frozen=True, eq=False)
class Library:
    """A row is a structure as one adduct."""

    structures: Structures
    adducts: list[Adduct]
    examples: list[list[Example]]

    @classmethod
    def of(cls, spectra: Iterable[Spectrum]) -> Self:
        """Leaves out, aloud, the spectra that cannot teach anything."""
        given = list(spectra)
        structures, skipped = Structures.parse(spectrum.structure for spectrum in given), Counter[str]()
        groups: dict[tuple[bytes, Adduct], tuple[int, list[Example]]] = {}
        for row, spectrum in enumerate(given):
            try:
                adduct = _checked_adduct(spectrum, structures.masses_da[row], int(structures.charges[row]))
            except InputError as error:
                skipped[str(error)] += 1
                continue
            key = structures.keys[row], adduct
            groups.setdefault(key, (row, []))[1].append(_example(spectrum))
        for reason, count in skipped.most_common():
            say(f"{count:,} of {len(given):,} spectra are left out: {reason}")
        if not groups:
            raise InputError("no spectrum can be trained on: each needs peaks, a SMILES or InChI, and an adduct")
        rows, examples = zip(*groups.values(), strict=True)
        library = cls(structures.take(rows), [adduct for _, adduct in groups], list(examples))
        return library.where(Precursors.of(library.structures, library.adducts).are_possible)

    def where(self, kept: Flags) -> Self:
        rows: Ints = np.flatnonzero(kept)
        adducts, examples = [self.adducts[row] for row in rows], [self.examples[row] for row in rows]
        return replace(self, structures=self.structures.take(rows), adducts=adducts, examples=examples)


def _checked_adduct(spectrum: Spectrum, mass_da: float, charge: int) -> Adduct:
    if np.isnan(mass_da):
        raise InputError("they have no usable structure")
    adduct = parse_adduct(spectrum.adduct)
    if adduct is None or abs(adduct.charge) > 1:
        raise InputError("they name no singly charged adduct")
    adduct = adduct.for_charge(charge)
    if abs(adduct.mz(mass_da) - spectrum.precursor_mz) > _PRECURSOR_TOLERANCE_DA:
        raise InputError("their precursor does not fit their structure and adduct")
    if not spectrum.intensity.any():
        raise InputError("they have no peaks")
    return adduct


def _example(spectrum: Spectrum) -> Example:
    strongest = np.sort(np.argsort(-spectrum.intensity, kind="stable")[:MOST_PEAKS])
    roots = np.sqrt(spectrum.intensity[strongest])
    laboratory = spectrum.fields.get("contributor", "")
    return Example(spectrum.mz[strongest], (roots / roots.sum()).astype(np.float32), spectrum.collision, laboratory)
