"""The two halves of a mirror plot."""

from dataclasses import dataclass

import numpy as np

from elute.arrays import Floats, Ints
from elute.ranking.spectra.mass_error import MassError
from elute.ranking.spectra.peaks import Peaks
from elute.records.spectra import PredictedSpectra

_MATCH_WIDTHS = 3.5


@dataclass(frozen=True, eq=False)
class Mirror:
    """A measured spectrum and a candidate's predicted one. Each is sorted by m/z, and its largest peak is 1."""

    measured_mz: Floats  # as scored: merged, without isotope peaks, and corrected for the run's mass error
    measured_intensity: Floats
    predicted_mz: Floats
    predicted_intensity: Floats
    predicted_formulas: Ints  # [peak, element], for `elute.chem.formulas.write_formula`
    explains: Ints  # for each predicted peak, the measured one that it matches, or -1


def mirror(
    peaks: Peaks, error: MassError, predicted: PredictedSpectra, which: int, energy: int, most_peaks: int
) -> Mirror:
    """With the strongest predicted peaks, and any weaker one that best explains a measured peak."""
    own = np.arange(predicted.start[which], predicted.start[which + 1])
    own = own[np.argsort(-predicted.intensity[own, energy], kind="stable")]
    measured_mz = error.corrected(peaks.mz)
    is_near = np.abs(measured_mz[:, None] - predicted.mz[own]) < _MATCH_WIDTHS * error.width_da(measured_mz)[:, None]
    explained, explains = np.flatnonzero(is_near.any(1)), np.full(len(own), -1)
    explains[is_near.argmax(1)[explained]] = explained
    kept = np.flatnonzero((np.arange(len(own)) < most_peaks) | (explains >= 0))
    kept = kept[np.argsort(predicted.mz[own[kept]])]
    shown = own[kept]
    intensity = predicted.intensity[shown, energy] / max(predicted.intensity[own[0], energy], 1e-12)
    return Mirror(
        measured_mz, peaks.intensity, predicted.mz[shown], intensity, predicted.formulas[shown], explains[kept]
    )
