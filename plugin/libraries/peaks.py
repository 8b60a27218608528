"""Makes a predictor's peaks into a library's: the strongest, merged, scaled, and with isotopes on request."""

from typing import NamedTuple

import numpy as np
from rdkit import Chem

from elute.arrays import Floats, Ints
from elute.chem.formulas import ATOMIC_NUMBERS, MASSES_DA

BASE_PEAK, WEAKEST_PEAK = 1000.0, 0.1
SAME_MZ = 2e-4  # closer peaks look equal to four decimals


def _heavier_isotopes(step: int) -> tuple[Floats, Floats]:
    """For each element, the isotope `step` neutrons above the main one: its relative abundance, and its extra mass."""
    table = Chem.GetPeriodicTable()
    main = [(number, table.GetMostCommonIsotope(number)) for number in ATOMIC_NUMBERS.tolist()]
    shares = [table.GetAbundanceForIsotope(z, a + step) / table.GetAbundanceForIsotope(z, a) for z, a in main]
    return np.array(shares), np.array([table.GetMassForIsotope(z, a + step) for z, a in main]) - MASSES_DA


class Peaks(NamedTuple):
    record: Ints
    mz: Floats
    intensity: Floats
    source: Ints  # its row of the formulas
    isotope: Ints

    def take(self, at: Ints) -> Peaks:
        return Peaks(self.record[at], self.mz[at], self.intensity[at], self.source[at], self.isotope[at])


def strongest(peaks: Peaks, most_peaks: int) -> Peaks:
    """At most that many in each record, and none without intensity."""
    peaks = peaks.take(np.flatnonzero(peaks.intensity > 0))
    if np.bincount(peaks.record).max(initial=0) <= most_peaks:
        return peaks
    order = np.lexsort((-peaks.intensity, peaks.record))
    records = peaks.record[order]
    return peaks.take(order[np.arange(len(order)) - records.searchsorted(records) < most_peaks])


def with_isotopes(peaks: Peaks, formulas: Ints) -> Peaks:
    """Adds M+1 and M+2, each at the mean mass of its isotopologues, as when the whole pattern is isolated."""
    counts = formulas[peaks.source].astype(float)
    (one, one_da), (two, two_da) = _heavier_isotopes(1), _heavier_isotopes(2)
    first, first_moment = counts @ one, counts @ (one * one_da)
    second = counts @ two + (first**2 - counts @ one**2) / 2
    second_moment = counts @ (two * two_da) + first * first_moment - counts @ (one**2 * one_da)
    charge = charges(counts, peaks.mz)
    heavier = [
        peaks._replace(
            mz=peaks.mz + moment / np.maximum(share, 1e-30) / charge,
            intensity=peaks.intensity * share,
            isotope=peaks.isotope + step,
        )
        for step, share, moment in ((1, first, first_moment), (2, second, second_moment))
    ]
    return Peaks(*map(np.concatenate, zip(peaks, *heavier, strict=True)))


def charges(formulas: Ints | Floats, monoisotopic_mz: Floats) -> Ints:
    """How many charges each ion carries."""
    return np.maximum(np.rint(formulas @ MASSES_DA / monoisotopic_mz), 1).astype(int)  # type: ignore[no-any-return]


def finished(peaks: Peaks) -> Peaks:
    """In order of record and m/z. Equal masses become one peak, with the formula of the stronger."""
    if not len(peaks.mz):
        return peaks
    places = peaks.record * (peaks.mz.max() + 1) + peaks.mz
    order = np.argsort(places)
    peaks = peaks.take(order)
    is_new = np.diff(places[order], prepend=-1) > SAME_MZ
    group, starts = np.cumsum(is_new) - 1, np.flatnonzero(is_new)
    leaders = np.flatnonzero(peaks.intensity == np.maximum.reduceat(peaks.intensity, starts)[group])
    summed = np.add.reduceat(peaks.intensity, starts)
    peaks = peaks.take(leaders[np.diff(group[leaders], prepend=-1) > 0])
    is_first = np.diff(peaks.record, prepend=-1) > 0
    scaled = BASE_PEAK * summed / np.maximum.reduceat(summed, np.flatnonzero(is_first))[np.cumsum(is_first) - 1]
    return peaks._replace(intensity=scaled).take(np.flatnonzero(scaled >= WEAKEST_PEAK))
