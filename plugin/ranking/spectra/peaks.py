"""A feature's measured peaks, as they are scored."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from elute.arrays import Floats
from elute.ranking.ions import ppm_da
from elute.records.spectra import Spectrum

MOST_PEAKS = 64  # the weaker ones of a crowded spectrum are mostly noise
_SAME_PEAK_PPM = 10.0
_CARBON_13_DA = 1.003355


@dataclass(frozen=True, eq=False)
class Peaks:
    mz: Floats  # ascending
    intensity: Floats  # the largest is 1
    precursor_mz: float  # may be NaN


def scored_peaks(spectra: Sequence[Spectrum], precursor_mz: float) -> Peaks | None:
    """The spectra as one, without isotope peaks or anything above the precursor. None if no fragment is left."""
    usable = [one for one in spectra if one.intensity.max(initial=0) > 0]
    if not usable:
        return None
    mz = np.concatenate([one.mz for one in usable], dtype=float)
    intensity = np.concatenate([one.intensity / one.intensity.max() for one in usable], dtype=float)
    order = np.lexsort((intensity, mz))
    order = order[(intensity[order] > 0) & ~(mz[order] > precursor_mz + 0.5)]
    mz, intensity = mz[order], intensity[order]
    if not (~(mz > precursor_mz - 0.5)).any():
        return None

    reach_da = _SAME_PEAK_PPM * ppm_da(mz)
    peak = np.cumsum(np.diff(mz, prepend=-np.inf) > reach_da) - 1
    mz, intensity = np.bincount(peak, mz * intensity).astype(float), np.bincount(peak, intensity).astype(float)
    mz /= intensity

    reach_da = _SAME_PEAK_PPM * ppm_da(mz)
    lighter = np.searchsorted(mz, mz - _CARBON_13_DA - reach_da)
    is_isotope = (np.abs(mz - mz[lighter] - _CARBON_13_DA) < reach_da) & (intensity < intensity[lighter] * mz / 1000)
    kept = np.flatnonzero(~is_isotope)
    kept = np.sort(kept[np.argsort(-intensity[kept], kind="stable")[:MOST_PEAKS]])
    return Peaks(mz[kept], intensity[kept] / intensity[kept].max(), precursor_mz)
