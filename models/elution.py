"""The physics between a retention order index and a time.

The index is the strength of eluent in which a compound's retention factor is 3. The logarithm of that factor falls
linearly with strength (Snyder's linear solvent strength model), so the time follows by integrating the gradient.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from elute.arrays import Floats
from elute.records.methods import Eluent, Method, Step

INDICES = np.linspace(-0.7, 1.9, 261)
_RETENTION_FACTOR = 3.0
_LOG_FACTOR_PER_STRENGTH = 11.0
_CURVATURE = 0.5  # the first per cent of strong solvent does more than the last
_STRENGTHS = {
    "RP": {"h2o": 0.0, "meoh": 0.85, "acn": 1.0, "etoh": 1.05, "acetone": 1.1},
    "HILIC": {"h2o": 1.0, "meoh": 0.4, "etoh": 0.2, "iproh": 0.1},
}
_OTHER_SOLVENTS = {"RP": 1.4, "HILIC": 0.0}
_USUAL_DWELL_VOLUME_ML = 0.2
_LATE_SHARE_PER_INDEX = 0.15  # after the gradient, times only keep their order


def strength(eluent: Eluent, mode: str) -> float:
    return sum(share * _STRENGTHS[mode].get(name, _OTHER_SOLVENTS[mode]) for name, share in eluent.solvents.items())


def dwell_time_min(method: Method) -> float:
    if method.dwell_volume_ml is not None:
        return method.dwell_volume_ml / method.flow_ml_min
    return min(_USUAL_DWELL_VOLUME_ML / method.flow_ml_min, 2 * method.dead_time_min)


@dataclass(frozen=True, eq=False)
class Programme:
    """The eluent's strength and flow at the pump, until it first falls from its strongest."""

    time_min: Floats
    strength: Floats
    relative_flow: Floats

    @classmethod
    def of(cls, method: Method, latest_min: float = 20.0) -> Self:
        """Where the method has no gradient, a usual one that ends about `latest_min`."""
        if not method.gradient:
            ends = (0.05, 0.95) if method.mode == "RP" else (0.1, 0.55)
            return cls(np.array([0, 0.9, 1.1]) * latest_min, np.array([*ends, ends[1]]), np.ones(3))
        of_eluents = [strength(eluent, method.mode) for eluent in method.eluents]
        strengths = np.array([step.shares for step in method.gradient]) @ of_eluents
        steps: tuple[Step, ...] = method.gradient[: np.flatnonzero(strengths >= strengths.max() - 1e-9)[-1] + 1]
        flows = np.array([step.flow_ml_min for step in steps]) / method.flow_ml_min
        return cls(np.array([step.time_min for step in steps]), strengths[: len(steps)], np.maximum(flows, 1e-3))

    def held_until(self, time_min: float) -> Self:
        """With its last step kept up, if it would end sooner."""
        if time_min <= self.time_min[-1]:
            return self
        strengths, flows = (np.append(values, values[-1]) for values in (self.strength, self.relative_flow))
        return type(self)(np.append(self.time_min, time_min), strengths, flows)

    @property
    def rise_min(self) -> float:
        return float(self.time_min[np.argmax(self.strength)])

    def times_min(self, dead_time_min: float, dwell_min: float) -> Floats:
        """The retention time of each of `INDICES`; it rises strictly."""
        end_min = self.time_min[-1] + dwell_min + dead_time_min
        clock = np.concatenate([[0], np.geomspace(1e-6, 0.01, 40, endpoint=False), np.linspace(0.01, 1, 400)]) * end_min
        middles = (clock[1:] + clock[:-1]) / 2
        linear = np.interp(middles - dwell_min, self.time_min, self.strength)
        curved = linear * (1 + _CURVATURE) / (1 + _CURVATURE * linear)
        flow = np.interp(middles, self.time_min, self.relative_flow)
        travelled = np.cumsum(np.exp(_LOG_FACTOR_PER_STRENGTH * curved) * flow * np.diff(clock) / dead_time_min)
        leaving = np.log(travelled / _RETENTION_FACTOR) / _LOG_FACTOR_PER_STRENGTH
        late_min = np.maximum(INDICES - leaving[-1], 0) * _LATE_SHARE_PER_INDEX * end_min
        early_min = 0.02 * dead_time_min * INDICES
        times: Floats = np.interp(INDICES, leaving, clock[1:] + dead_time_min / flow) + late_min
        return np.maximum.accumulate(times) + early_min
