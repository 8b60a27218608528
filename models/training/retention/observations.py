"""Turns measured times into intervals of the retention order index, and weighs them."""

from collections import Counter
from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

import numpy as np

from elute.arrays import Floats, Ints
from elute.models.elution import INDICES, Programme, dwell_time_min
from elute.models.training.retention.data import RetentionData, System

KNOT_QUANTILES = (0, 0.06, 0.14, 0.25, 0.4, 0.55, 0.7, 0.85, 0.95, 1)
_RESOLUTION = 0.004  # of a system's range: closer values have no order
UNBOUNDED = 9.0


@dataclass(frozen=True, eq=False)
class Observations:
    """All systems' values, ordered by structure."""

    rows: Ints
    systems: Ints
    bounds: Floats  # [observation, (low, high)], on the physical scale of its system
    weights: Floats
    knots: Floats  # [system, knot]
    knot_trust: Floats  # 1 where physics should hold: a known gradient, away from the void volume

    @classmethod
    def of(cls, data: RetentionData, auxiliary_share: float) -> Self:
        bounds, knots, trust = zip(*map(_intervals, data.systems), strict=True)
        sizes = np.array([len(system.rows) for system in data.systems])
        sets_of = Counter(system.laboratory for system in data.systems)
        # A large data set counts for more than a small one, and a prolific laboratory for more, but not in proportion.
        totals = sizes**0.55 * np.array([sets_of[system.laboratory] for system in data.systems]) ** -0.5
        is_auxiliary = np.array([system.method is None for system in data.systems])
        if is_auxiliary.any():
            totals[is_auxiliary] *= auxiliary_share * totals[~is_auxiliary].sum() / totals[is_auxiliary].sum()
        rows, systems = np.concatenate([system.rows for system in data.systems]), np.repeat(range(len(sizes)), sizes)
        order = np.argsort(rows, kind="stable")
        weights = (totals / sizes)[systems[order]]
        return cls(rows[order], systems[order], np.vstack(bounds)[order], weights, np.array(knots), np.array(trust))


def _intervals(system: System) -> tuple[Floats, Floats, Floats]:
    values, method = system.values, system.method
    low, high = np.quantile(values, [0.01, 0.99])
    if method:
        dead_time_min = min(method.dead_time_min, 0.95 * low)
        scale = Programme.of(method, high).times_min(dead_time_min, dwell_time_min(method)), INDICES
    else:
        levels = np.linspace(0.001, 0.999, 200)
        scale = np.quantile(values, levels), np.array([NormalDist(0.5, 0.17).inv_cdf(level) for level in levels])
    ends = values[:, None] + np.array([-1, 1]) * _RESOLUTION * (high - low)
    knot_values = np.quantile(values, KNOT_QUANTILES)
    knots = np.interp(knot_values, *scale) + 1e-4 * np.arange(len(KNOT_QUANTILES))
    bounds = np.interp(ends, *scale)
    if method and low < 2 * method.dead_time_min:  # the unretained are only known to be weaker than the rest
        bounds[ends[:, 0] < low, 0] = -UNBOUNDED
    trust = np.zeros(len(knots))
    if method and method.gradient:
        trust[1:-1] = knot_values[1:-1] > 2 * method.dead_time_min
    return bounds, knots, trust
