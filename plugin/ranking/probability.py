"""From the evidence to probabilities, leaving room for an answer that is not on its feature's list."""

from collections.abc import Iterable, Mapping

import numpy as np

from elute.arrays import Floats
from elute.ranking.lists import Lists
from elute.ranking.records import Finding

# A list holds its answer, or a near miss at best, or nothing like it. The last kind shows most plainly, so a run full
# of unknowns casts little doubt on a list that fits well. The lines were chosen on held-out lists of the three kinds.
_EXPECTED_KINDS = np.array([0.9, 0.07, 0.03])
_SLOPES, _OFFSETS = np.array([0, -1, -2]), np.array([0, 0, -0.5])  # from a list's support to each kind's log likelihood
# How many features the expected shares are worth: more in a long run, as a noisy instrument makes all lists fit badly.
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
    likelihoods = np.exp(np.clip(support, -30, 30)[:, None] * _SLOPES + _OFFSETS)
    has_rows, in_run = lists.sizes > 0, _EXPECTED_KINDS
    prior_features = _PRIOR_FEATURES + _PRIOR_PER_FEATURE * has_rows.sum()
    for _ in range(_ROUNDS):  # expectation-maximisation
        kinds = likelihoods * in_run / (likelihoods @ in_run)[:, None]
        in_run = (kinds[has_rows].sum(0) + _EXPECTED_KINDS * prior_features) / (has_rows.sum() + prior_features)
    return shares * kinds[lists.owner, 0], float(in_run[0])
