"""How many compounds a method would separate, over many draws of the prediction's errors."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from elute.arrays import Flags, Floats
from elute.chem.fingerprints import tanimoto
from elute.chem.structures import Structures
from elute.interfaces import Calibration
from elute.planning.variants import strong_solvent
from elute.records.methods import Method
from elute.records.retention import RetentionOrder, RetentionTimes

DRAWS = 200
RESOLUTION = 1.5  # back to the baseline between two peaks
_PLATE_HEIGHT_IN_PARTICLES = 4  # as reached in practice, with the instrument's own dispersion
_LN_K_PER_SOLVENT_SHARE = 10  # typical of small molecules
_VOID_IN_DEAD_TIMES = 1.5
_SAME_MASS_DA = 0.005


class Separation(NamedTuple):
    times: RetentionTimes
    sigma_min: Floats  # each peak's width, as a standard deviation
    resolved: Flags  # [draw, compound]: retained, eluted before the end, and apart from its neighbours


@dataclass(frozen=True, eq=False)
class Mixture:
    structures: Structures  # usable
    errors: Floats  # [draw, compound], of unit variance; every method is judged on the same draws
    groups: Floats  # only compounds of one group interfere

    @classmethod
    def of(cls, structures: Structures, isomers_only: bool) -> Self:
        """Similar structures get similar errors: otherwise close isomers would often separate by luck."""
        order = np.array(sorted(range(len(structures)), key=structures.keys.__getitem__))
        prints = structures.fingerprints[order]
        root = np.linalg.cholesky(tanimoto(prints, prints).astype(float) + 1e-4 * np.eye(len(order)))
        errors = np.empty((DRAWS, len(order)))
        errors[:, order] = np.random.default_rng(0).standard_normal(errors.shape) @ root.T
        # Stereoisomers have one graph, and no method is predicted to tell them apart.
        first_of = {key: row for row, key in reversed(list(enumerate(structures.keys)))}
        errors = errors[:, [first_of[key] for key in structures.keys]]
        groups = np.zeros(len(order))
        if isomers_only:
            by_mass = np.argsort(structures.masses_da)
            groups[by_mass] = np.cumsum(~(np.diff(structures.masses_da[by_mass], prepend=0) < _SAME_MASS_DA))
        return cls(structures, errors, groups)

    def separation(self, method: Method, order: RetentionOrder, calibration: Calibration) -> Separation:
        times = calibration.predict(self.structures, order)
        drawn_min = times.median_min + self._shifts_min(order, calibration, times)
        return Separation(times, peak_sigma_min(method, times.median_min), self.resolved(method, drawn_min))

    def resolved(self, method: Method, drawn_min: Floats) -> Flags:
        """For times [draw, compound]."""
        sigma_min = peak_sigma_min(method, drawn_min)
        places = drawn_min + 1e5 * self.groups
        ascending = np.argsort(places, axis=1)
        places, sigma_min = (np.take_along_axis(values, ascending, 1) for values in (places, sigma_min))
        is_gap = np.diff(places) >= RESOLUTION * 2 * (sigma_min[:, 1:] + sigma_min[:, :-1])
        is_gap = np.pad(is_gap, ((0, 0), (1, 1)), constant_values=True)
        resolved = np.empty(places.shape, bool)
        np.put_along_axis(resolved, ascending, is_gap[:, 1:] & is_gap[:, :-1], 1)
        resolved &= drawn_min > _VOID_IN_DEAD_TIMES * method.dead_time_min
        resolved &= drawn_min < method.gradient[-1].time_min
        return resolved

    def _shifts_min(self, order: RetentionOrder, calibration: Calibration, times: RetentionTimes) -> Floats:
        """From errors in the order where the predictor states them: the curve's own error moves neighbours together."""
        if order.spread is None:
            return self.errors * (times.high_min - times.low_min) / (2 * 1.645)
        drawn = order.roi + self.errors * order.spread
        grid = np.linspace(drawn.min(), drawn.max(), 400)
        curve_min = calibration.curve(grid).median_min
        shifts_min: Floats = np.interp(drawn, grid, curve_min) - np.interp(order.roi, grid, curve_min)
        return shifts_min


def peak_sigma_min(method: Method, rt_min: Floats) -> Floats:
    """From the plate number and the retention factor at elution, which a steep gradient keeps small."""
    plates = 1000 * method.column.length_mm / (_PLATE_HEIGHT_IN_PARTICLES * method.column.particle_um)
    retained_min = np.maximum(rt_min - method.dead_time_min, 1e-6)
    strength = np.maximum.accumulate(strong_solvent(method))
    rise = np.interp(retained_min, [step.time_min for step in method.gradient], strength) - strength[0]
    k_at_elution = retained_min / method.dead_time_min / (1 + _LN_K_PER_SOLVENT_SHARE * rise)
    sigma_min: Floats = method.dead_time_min * (1 + k_at_elution) / np.sqrt(plates)
    return sigma_min
