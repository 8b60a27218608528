"""The terms of a candidate's spectrum score. Their weights are fitted by benchmarks/ranking/fit.py."""

import numpy as np

from elute.arrays import Floats
from elute.ranking.spectra.mass_error import MassError
from elute.ranking.spectra.matching import Matches

TERMS = ("peaks", "strong_peaks", "explained", "predicted_seen", "precursor")
_MISSED = 2e-4


def terms(matches: Matches, error: MassError) -> Floats:
    """[candidate, energy, term]."""
    is_fragment = (matches.height > 0) & (matches.mz < matches.precursor_mz[:, None] - 0.5)
    height = matches.height * is_fragment
    share = height / np.maximum(height.sum(1, keepdims=True), 1e-12)
    survivor, fragments, squares = np.maximum(matches.totals, 1e-12).transpose(1, 0, 2)
    chance = matches.found / fragments[:, None] * is_fragment[..., None]
    # A peak may be a fragment that the model missed, or noise that happens to lie there.
    floor = _MISSED + error.noise_share * 2.5 * error.width_da(matches.mz) / matches.precursor_mz[:, None]
    surprise = np.log((chance + floor[..., None]) / (share + floor)[..., None])
    strong = share**2 / np.maximum((share**2).sum(1, keepdims=True), 1e-12)
    broken = (height.sum(1) / matches.height.sum(1))[:, None]
    predicted = np.clip(fragments / (fragments + survivor), 0.02, 0.98)
    columns = (
        np.einsum("cp,cpe->ce", share, surprise),
        np.einsum("cp,cpe->ce", strong, surprise),
        np.einsum("cp,cpe->ce", share, chance / (chance + 10 * floor[..., None])) - 1,
        np.minimum((chance**2).sum(1) * fragments**2 / squares, 1) - 1,
        -((broken - predicted) ** 2),
    )
    return np.stack(columns, -1).astype(np.float32)
