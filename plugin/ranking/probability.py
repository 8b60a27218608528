"""From the evidence to probabilities, leaving room for an answer that is not on its feature's list."""

from collections.abc import Mapping

import numpy as np

from elute.arrays import Floats
from elute.ranking.lists import Lists

TERMS = ("spectrum", "spectrum_fit", "retention_fit", "certainty", "length")
_WEIGHED_APART = ("score", "spectrum", "coelution", "retention")
_EXPECTED_LISTED, _PRIOR_FEATURES = 0.75, 12


def log_odds(log_ratios: Mapping[str, Floats], lists: Lists) -> tuple[Floats, dict[str, Floats]]:
    """The sum of the evidence, and its parts.

    Each part is shifted so that 0 is neutral: a candidate about which it cannot speak keeps its probability.
    """
    total, parts = np.zeros(len(lists.owner)), {}
    for name, log_ratio in log_ratios.items():
        parts[name] = lists.centred(log_ratio, total)
        total = total + np.nan_to_num(parts[name])
    return total, parts


def _fit(log_ratio: Floats, shares: Floats, lists: Lists) -> Floats:
    """What the evidence says of each list's likely candidates; 0 where it cannot say."""
    return lists.total(shares * np.nan_to_num(log_ratio))


def listed_terms(log_ratios: Mapping[str, Floats], shares: Floats, lists: Lists) -> Floats:
    """[feature, term]: the signs that a list holds its answer."""
    silent = np.full(len(shares), np.nan)
    spectrum, retention = log_ratios.get("spectrum", silent), log_ratios.get("retention", silent)
    has_spectrum = lists.total(shares * ~np.isnan(spectrum))
    certainty = np.log(np.maximum(lists.total(shares**2 / lists.row_share), 1e-9))
    length = np.log(np.maximum(lists.sizes, 1))
    columns = (_fit(spectrum, shares, lists), _fit(retention, shares, lists), has_spectrum * certainty)
    return np.column_stack([has_spectrum, *columns, has_spectrum * length])


def probabilities(
    log_ratios: Mapping[str, Floats], total: Floats, lists: Lists, weights: Mapping[str, float]
) -> tuple[Floats, float]:
    """Each row's probability, and the share of the run's lists that seem to hold their answer."""
    shares = lists.shares(total)
    evidence = listed_terms(log_ratios, shares, lists) @ np.array([weights[term] for term in TERMS])
    for name, log_ratio in log_ratios.items():
        if name not in _WEIGHED_APART:
            evidence += _fit(log_ratio, shares, lists)
    ratio, has_rows, listed_share = np.exp(np.clip(evidence, -30, 30)), lists.sizes > 0, _EXPECTED_LISTED
    for _ in range(30):  # expectation-maximisation
        listed = listed_share * ratio / (listed_share * ratio + 1 - listed_share)
        listed_share = (listed[has_rows].sum() + _EXPECTED_LISTED * _PRIOR_FEATURES) / (
            has_rows.sum() + _PRIOR_FEATURES
        )
    return shares * listed[lists.owner], float(listed_share)
