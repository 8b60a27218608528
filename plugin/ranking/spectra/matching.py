"""Lays predicted spectra over measured ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from elute.arrays import Flags, Floats, Ints
from elute.kernels import kernel
from elute.ranking.spectra.mass_error import MassError
from elute.ranking.spectra.peaks import Peaks
from elute.records.spectra import PredictedSpectra

REACH_WIDTHS = 6.0


@dataclass(frozen=True, eq=False)
class Matches:
    """Heights are square roots of intensities. Spectra are padded with peaks of no height."""

    mz: Floats  # [candidate, peak], measured
    height: Floats  # [candidate, peak], measured
    precursor_mz: Floats  # [candidate]
    found: Floats  # [candidate, peak, energy]: the predicted height at each measured peak
    totals: Floats  # [candidate, 2, energy]: the predicted height of the precursor, and of all the fragments
    roots: Floats  # [candidate, energy]: the sum of the square roots of the predicted fragments' heights

    @property
    def is_fragment(self) -> Flags:
        """[candidate, peak]: a measured peak other than the precursor."""
        return (self.height > 0) & (self.mz < self.precursor_mz[:, None] - 0.5)


@kernel
def _match(
    first: Ints,
    last: Ints,
    predicted_mz: Floats,
    heights: Floats,
    mz: Floats,
    width: Floats,
    counts: Ints,
    ranges: Floats,
) -> tuple[Floats, Floats, Floats]:
    energies = heights.shape[1]
    found = np.zeros((len(mz), mz.shape[1], energies), np.float32)
    totals = np.zeros((len(mz), 2, energies), np.float32)
    roots = np.zeros((len(mz), energies), np.float32)
    for row in range(len(mz)):
        reach = REACH_WIDTHS * width[row, counts[row] - 1]
        for at in range(first[row], last[row]):
            position = predicted_mz[at]
            if position < ranges[row, 0]:
                continue
            part = 0 if position > ranges[row, 1] else 1
            for energy in range(energies):
                totals[row, part, energy] += heights[at, energy]
                roots[row, energy] += part * np.sqrt(heights[at, energy])
            peak, beyond = 0, counts[row]
            while peak < beyond:
                middle = (peak + beyond) // 2
                if mz[row, middle] < position - reach:
                    peak = middle + 1
                else:
                    beyond = middle
            while peak < counts[row] and mz[row, peak] < position + reach:
                widths = (mz[row, peak] - position) / width[row, peak]
                if abs(widths) < REACH_WIDTHS:
                    closeness = (1 + widths**2 / 9) ** -3
                    for energy in range(energies):
                        found[row, peak, energy] += closeness * heights[at, energy]
                peak += 1
    return found, totals, roots


def match(
    predicted: PredictedSpectra,
    which: Ints,
    ion_mz: Floats,
    measured: Sequence[Peaks],
    error: MassError,
    lowest_mz: float,
) -> Matches:
    """Each of `measured` against predicted spectrum `which`, leaving out peaks too light for the instrument."""
    counts = np.array([len(peaks.mz) for peaks in measured])
    is_peak = np.arange(counts.max()) < counts[:, None]
    mz, height = np.zeros((2, *is_peak.shape))
    mz[is_peak] = error.corrected(np.concatenate([peaks.mz for peaks in measured]))
    height[is_peak] = np.sqrt(np.concatenate([peaks.intensity for peaks in measured]))
    stated_mz = np.array([peaks.precursor_mz for peaks in measured])
    precursor_mz = np.where(np.isnan(stated_mz), ion_mz, stated_mz)
    found, totals, roots = _match(
        predicted.start[which].astype(np.int64),
        predicted.start[which + 1].astype(np.int64),
        np.ascontiguousarray(predicted.mz, float),
        np.sqrt(predicted.intensity, dtype=np.float32, order="C"),
        mz,
        error.width_da(mz),
        counts,
        np.column_stack([np.full(len(mz), lowest_mz - 0.5), precursor_mz - 0.5]),
    )
    return Matches(mz, height, precursor_mz, found, totals, roots)
