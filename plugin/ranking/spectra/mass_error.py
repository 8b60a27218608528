"""The mass error of a run's fragments, fitted to how its peaks lie around the predicted ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from elute.arrays import Floats
from elute.ranking.ions import ppm_da
from elute.ranking.spectra.peaks import Peaks

_LEAST_PPM, _EXPECTED_PPM, _PRIOR_PEAKS = 2.5, 5.0, 4
_STARTS_PPM = (12.0, 600.0)  # accurate mass, and unit resolution
_REACH_DA = 0.5
_DEFECT_DA = 0.04  # all organic ions of one nominal mass lie about this close, so a wrong formula does too
_ROUNDS = 30


@dataclass(frozen=True)
class MassError:
    """Measured less true m/z is `offset_da + offset_ppm * m/z`, give or take the width."""

    offset_da: float = 0.0
    offset_ppm: float = 0.0
    width_ppm: float = _EXPECTED_PPM
    noise_share: float = 0.3  # of the peaks, those that no prediction accounts for

    def corrected(self, mz: Floats) -> Floats:
        return mz - self.offset_da - 1e-6 * self.offset_ppm * mz

    def width_da(self, mz: Floats) -> Floats:
        return self.width_ppm * ppm_da(mz)


def _normal(error: Floats, width: Floats | float) -> Floats:
    density: Floats = np.exp(-0.5 * (error / width) ** 2) / (width * np.sqrt(2 * np.pi))
    return density


def fit_mass_error(examples: Sequence[tuple[Peaks, Floats, Floats]]) -> MassError:
    """From measured peaks, each with the m/z and chances of the peaks that its candidates might give."""
    measured, errors, chances, owners, count = [], [], [], [], 0
    for peaks, predicted_mz, chance in examples:
        peak, near = np.nonzero(np.abs(peaks.mz[:, None] - predicted_mz) < _REACH_DA)
        measured.append(peaks.mz[peak])
        errors.append(peaks.mz[peak] - predicted_mz[near])
        chances.append(chance[near] / np.bincount(peak, chance[near])[peak])
        owners.append(peak + count)
        count += len(peaks.mz)
    if not sum(map(len, errors)):
        return MassError()
    mz, error_da, chance = np.concatenate(measured), np.concatenate(errors), np.concatenate(chances)
    owner, one_ppm = np.unique(np.concatenate(owners), return_inverse=True)[1], ppm_da(mz)
    design = np.column_stack([np.full(len(mz), 2e-4), 1e-6 * mz]) / one_ppm[:, None]
    error_ppm = error_da / one_ppm

    fits = []
    for width in _STARTS_PPM:
        # Expectation-maximisation: a peak is a predicted one, another formula of its nominal mass, or noise.
        offsets, shares = np.zeros(2), np.full(3, 1 / 3)
        same_nominal = np.bincount(owner, chance * _normal(error_da, _DEFECT_DA))
        for _ in range(_ROUNDS):
            exact = shares[0] * chance * _normal((error_ppm - design @ offsets) * one_ppm, width * one_ppm)
            parts = np.stack(
                [np.bincount(owner, exact), shares[1] * same_nominal, np.full(len(same_nominal), shares[2])]
            )
            total = parts.sum(0)
            weight, shares = exact / total[owner], ((parts / total).sum(1) + 1) / (len(total) + 3)
            weighted = design.T * weight
            offsets = np.linalg.solve(weighted @ design + _PRIOR_PEAKS * np.eye(2), weighted @ error_ppm)
            squares = weight @ (error_ppm - design @ offsets) ** 2 + _PRIOR_PEAKS * _EXPECTED_PPM**2
            width = max(_LEAST_PPM, float(np.sqrt(squares / (weight.sum() + _PRIOR_PEAKS))))
        # Unit resolution is rare, and must win clearly.
        evidence = np.log(total).sum() - 5 * np.log(max(width / _STARTS_PPM[0], 1))
        fits.append((evidence, MassError(2e-4 * offsets[0], offsets[1], width, 1 - weight.sum() / count)))
    return max(fits, key=lambda fit: fit[0])[1]
