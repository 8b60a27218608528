"""The terms of a candidate's spectrum score. Their weights are fitted by benchmarks/ranking/fit.py."""

import numpy as np

from elute.arrays import Floats
from elute.ranking.spectra.mass_error import MassError
from elute.ranking.spectra.matching import Matches

TERMS = ("overlap", "strong_peaks", "heavy_peaks", "precursor", "sharpness")
SUPPORT_TERMS = ("support", "support_overlap", "support_low_overlap")
_MISSED = 2e-4
_PEAKS_POWER = 0.4  # more peaks say more, but they are far from independent
_DOUBTFUL_PEAKS = 3  # so few may all be noise
_LOW_OVERLAP = 0.4


def overlap_and_terms(matches: Matches, error: MassError) -> tuple[Floats, Floats]:
    """The fragments' Bhattacharyya coefficient [candidate, energy], and the terms [candidate, energy, term].

    A perfect prediction has an overlap of 1, and terms of 0.
    """
    is_fragment = matches.is_fragment
    height = matches.height * is_fragment
    share, mass_share = _shares(height), _shares(matches.mz * is_fragment)
    survivor, fragments = np.maximum(matches.totals, 1e-12).transpose(1, 0, 2)
    chance = matches.found / fragments[:, None]
    overlap = np.einsum("cp,cpe->ce", np.sqrt(share), np.sqrt(chance))
    # A peak may be a fragment that the model missed, or noise that happens to lie there.
    floor = _MISSED + error.noise_share * 2.5 * error.width_da(matches.mz) / matches.precursor_mz[:, None]
    log_chance = np.log((chance + floor[..., None]) / (share + floor)[..., None])
    is_foreseen = chance / (chance + floor[..., None]) - (share / (share + floor))[..., None]
    # Only a surviving precursor counts against a candidate: a missing one may have been filtered out.
    too_fragile = fragments / (fragments + survivor) - (height.sum(1) / matches.height.sum(1))[:, None]
    # A prediction spread over many ions overlaps a little with anything.
    breadth = np.maximum(matches.roots / np.sqrt(fragments), 1) / np.sqrt(share).sum(1, keepdims=True).clip(min=1)
    worth = is_fragment.sum(1, keepdims=True) ** _PEAKS_POWER
    columns = (
        worth * (overlap - 1),
        worth * np.einsum("cp,cpe->ce", share, log_chance),
        worth * np.einsum("cp,cpe->ce", mass_share, is_foreseen),
        -np.maximum(too_fragile, 0),
        -worth * np.log(breadth),
    )
    return overlap, np.stack(columns, -1)


def support_terms(overlap: Floats, peaks: Floats) -> Floats:
    """[candidate, term], for whether its list holds the answer. Unlike the score, overlaps compare across spectra."""
    trust = peaks / (peaks + _DOUBTFUL_PEAKS)
    return np.column_stack([trust, trust * overlap, trust * np.minimum(overlap, _LOW_OVERLAP)])


def _shares(values: Floats) -> Floats:
    shares: Floats = values / np.maximum(values.sum(1, keepdims=True), 1e-12)
    return shares
