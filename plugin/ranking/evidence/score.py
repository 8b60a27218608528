"""The other tool's score, on the scale that the run bears out."""

import numpy as np

from elute.arrays import Floats
from elute.interfaces import Evidence
from elute.ranking.lists import Lists
from elute.ranking.records import Finding, Measured, Standings, Task

# The prior for the scale. These are assumptions: no data with known answers was at hand to fit them on.
_LOG_ODDS_PER_UNIT = {"CSI:FingerID": 0.15, "MetFrag": 4.0, "cosine": 15.0}
_LOG_ODDS_PER_SPREAD = 1.5  # for any other score, per standard deviation within a list
_KNOWN_DOUBT, _UNKNOWN_DOUBT = 0.15, 0.6  # of the scale's logarithm
_LOG_FACTORS = np.linspace(-4, 2.5, 27)
_BLUNDERS = 0.02  # the share of features in which the other evidence is simply wrong


def _spread(gaps: Floats, lists: Lists) -> float:
    """The typical standard deviation of the scores in a list; 0 if no list has two different ones."""
    share, known = lists.row_share * ~np.isnan(gaps), np.nan_to_num(gaps)
    count = lists.total(share)
    mean = lists.total(share * known) / np.maximum(count, 1)
    variance = lists.total(share * (known - mean[lists.owner]) ** 2) / np.maximum(count - 1, 1)
    return float(np.sqrt(np.median(variance[variance > 0]))) if variance.any() else 0.0


class Score(Evidence):
    needs_structures = False
    is_weighed_again = True

    def prepare(self, task: Task) -> Evidence | None:
        return self if np.isfinite(task.study.candidates.scores).any() else None

    def weigh(self, measured: Measured, standings: Standings) -> Finding:
        lists, candidates = standings.lists, standings.study.candidates
        scores = lists.tied(np.where(np.isfinite(candidates.scores), candidates.scores, np.nan))
        gaps = scores - lists.best(scores)[lists.owner]
        if candidates.score_kind in _LOG_ODDS_PER_UNIT:
            expected, doubt = _LOG_ODDS_PER_UNIT[candidates.score_kind], _KNOWN_DOUBT
        else:
            expected, doubt = _LOG_ODDS_PER_SPREAD / (_spread(gaps, lists) or 1.0), _UNKNOWN_DOUBT
        # The likeliest scale is the one under which the score best foretells the other evidence, in the lists that
        # hold their answer.
        others = lists.centred(standings.log_odds, np.zeros(len(gaps)))
        telling = (1 - _BLUNDERS) * lists.total(standings.probability)
        log_posterior = -2.5 * np.log1p((_LOG_FACTORS / doubt) ** 2 / 4)
        for at, log_factor in enumerate(_LOG_FACTORS):
            agreement = np.nan_to_num(lists.log_mean(others, expected * np.exp(log_factor) * gaps))
            log_posterior[at] += np.log(telling * np.exp(agreement) + 1 - telling).sum()
        log_factor = np.average(_LOG_FACTORS, weights=np.exp(log_posterior - log_posterior.max()))
        # A near miss agrees with the other evidence too, so on the tuning case only half of a rise was earned.
        scale = expected * float(np.exp(min(log_factor, log_factor / 2)))
        # A score ranks within a list, and says nothing of whether the list holds the answer.
        return Finding(scale * gaps, fitted={"log_odds_per_unit": scale}, support=0)
