"""Whether a candidate's ion has the feature's m/z, and how common its adduct is in the run."""

import numpy as np

from elute.interfaces import Evidence
from elute.ranking.ions import STATED, ppm_da
from elute.ranking.records import Finding, Measured, Standings, Task

_EXPECTED_PPM, _LEAST_PPM = 3.0, 1.0  # the width of the errors: its prior, and what no instrument beats for long
_PRIOR_FEATURES = 4  # how many features the priors of the offset and the width are worth
_ADDUCT_PRIOR_FEATURES = 40
_RARITIES = 8
_MISFIT = np.exp(-12)  # the likelihood ratio of a mass that is far out
_USUAL_LOG_RATIO = -4.0  # right candidates often fit no better, so only a worse fit casts doubt on a list
_ROUNDS = 12


class Precursor(Evidence):
    def prepare(self, task: Task) -> Evidence | None:
        return self if any(feature.precursor_mz > 0 for feature in task.study.features) else None

    def weigh(self, measured: Measured, standings: Standings) -> Finding:
        lists = standings.lists
        one_ppm = ppm_da(standings.precursor_mz)
        error_ppm = (standings.precursor_mz - standings.ion_mz) / one_ppm
        is_known = ~np.isnan(error_ppm)
        if not is_known.any():
            return Finding(error_ppm)
        rarity = np.array([ion.rarity for ion in standings.ions])
        is_inferred = rarity != STATED
        expected_counts = np.arange(1, _RARITIES + 1) ** -2.5
        expected_counts *= _ADDUCT_PRIOR_FEATURES / expected_counts.sum()

        # Expectation-maximisation, with Student's t errors of six degrees of freedom.
        offset, counts = 0.0, expected_counts
        width = max(_EXPECTED_PPM, min(1000.0, -1.5 * float(np.nanmedian(lists.best(-np.abs(error_ppm))))))
        for _ in range(_ROUNDS):
            stretch = 1 + ((error_ppm - offset) / width) ** 2 / 6
            fit = stretch**-3.5
            log_ratio = np.log(fit + _MISFIT) + is_inferred * np.log(counts / counts.max())[rarity]
            share = np.nan_to_num(lists.shares(standings.log_odds + log_ratio) * fit / (fit + _MISFIT))
            pull, error = (share * 7 / 6 / stretch)[is_known], error_ppm[is_known]
            offset = float(pull @ error / (pull.sum() + _PRIOR_FEATURES))
            squares = pull @ (error - offset) ** 2 + _PRIOR_FEATURES * _EXPECTED_PPM**2
            width = max(_LEAST_PPM, float(np.sqrt(squares / (share.sum() + _PRIOR_FEATURES))))
            counts = expected_counts + np.bincount(rarity[is_inferred], share[is_inferred], _RARITIES)
        columns = {"mass_error_ppm": (error_ppm * one_ppm / standings.precursor_mz * 1e6).round(2)}
        support = np.minimum(np.log(fit + _MISFIT) - _USUAL_LOG_RATIO, 0)
        return Finding(log_ratio, columns, fitted={"offset_ppm": offset, "width_ppm": width}, support=support)
