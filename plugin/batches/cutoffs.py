"""Turns expected classes into predicted ones, so that quadratic kappa is greatest."""

import numpy as np

from elute.arrays import Floats, Ints


def quadratic_kappa(first: Ints, second: Ints) -> float:
    """Cohen's kappa with quadratic weights; 0 if neither side varies."""
    by_chance = first.var() + second.var() + (first.mean() - second.mean()) ** 2
    return float(1 - np.mean((first - second) ** 2) / by_chance) if by_chance else 0.0


def classify(expected: Floats, cutoffs: Floats) -> Ints:
    return np.searchsorted(cutoffs, expected)


def best_cutoffs(expected: Floats, classes: Ints, count: int) -> Floats:
    """The `count - 1` cut-offs, from predictions that were made without the rows' own classes.

    Kappa is a ratio, so Dinkelbach's method applies: given its present value, a row gains by moving up from a class if
    its true class exceeds a target, and each cut-off is the least of a running sum. That sum is smoothed first, because
    its exact minimum follows the luck of a few rows.
    """
    order = np.argsort(expected, kind="stable")
    ranked, mean = expected[order], classes.mean()
    between = np.concatenate([[-np.inf], (ranked[1:] + ranked[:-1]) / 2, [np.inf]])
    places = np.arange(len(between))
    reach = np.minimum(places, places[::-1]) // 4 * (len(ranked) >= 200)
    best = np.arange(count - 1) + 0.5
    best_kappa, kappa = -np.inf, 0.5
    for _ in range(10):
        cutoffs = []
        for target in mean + kappa * (np.arange(count - 1) + 0.5 - mean):
            running = np.concatenate([[0], np.cumsum(classes[order] - target)])
            summed = np.concatenate([[0], np.cumsum(running)])
            cutoffs.append(between[np.argmin((summed[places + reach + 1] - summed[places - reach]) / (2 * reach + 1))])
        kappa = quadratic_kappa(classes, classify(expected, np.sort(cutoffs)))
        if kappa <= max(best_kappa, 0):
            break
        best, best_kappa = np.sort(cutoffs), kappa
    return best
