"""From the evidence to probabilities, leaving room for an answer that is not on its feature's list."""

from collections.abc import Iterable, Mapping

import numpy as np

from elute.arrays import Floats
from elute.ranking.lists import Lists
from elute.ranking.records import Finding

_EXPECTED_LISTED = 0.9
# How many features that prior is worth. It grows with the run, because a noisy instrument makes all lists fit badly.
_PRIOR_FEATURES, _PRIOR_PER_FEATURE = 12, 0.1
_ROUNDS = 30


def log_odds(findings: Mapping[str, Finding], lists: Lists) -> tuple[Floats, dict[str, Floats]]:
    """The sum of the evidence, and its parts.

    Each part is shifted so that 0 is neutral: a candidate about which it cannot speak keeps its probability.
    """
    total, parts = np.zeros(len(lists.owner)), {}
    for name, finding in findings.items():
        parts[name] = lists.centred(finding.log_ratio, total)
        total = total + np.nan_to_num(parts[name])
    return total, parts


def probabilities(findings: Iterable[Finding], total: Floats, lists: Lists) -> tuple[Floats, float]:
    """Each row's probability, and the share of the run's lists that seem to hold their answer."""
    shares, support = lists.shares(total), np.zeros(lists.count)
    for finding in findings:
        support += lists.total(
            shares * np.nan_to_num(finding.log_ratio if finding.support is None else finding.support)
        )
    ratio, has_rows, listed_share = np.exp(np.clip(support, -30, 30)), lists.sizes > 0, _EXPECTED_LISTED
    prior_features = _PRIOR_FEATURES + _PRIOR_PER_FEATURE * has_rows.sum()
    for _ in range(_ROUNDS):  # expectation-maximisation
        listed = listed_share * ratio / (listed_share * ratio + 1 - listed_share)
        listed_share = (listed[has_rows].sum() + _EXPECTED_LISTED * prior_features) / (has_rows.sum() + prior_features)
    return shares * listed[lists.owner], float(listed_share)
