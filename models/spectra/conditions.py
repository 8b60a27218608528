"""How the network sees a collision."""

from functools import lru_cache

import numpy as np

from elute.arrays import Floats
from elute.chem.collisions import Collision

_INSTRUMENTS = ("orbitrap", "tof", "trap")
_KNOTS = np.array([5.0, 15, 25, 35, 50, 70, 100, 160])
COLLISION_FEATURES = len(_INSTRUMENTS) + 2 * len(_KNOTS) + 5


def steps(collision: Collision) -> tuple[float, ...]:
    """The single energies that it amounts to; none if they or their unit are unknown."""
    if not collision.unit:
        return ()
    if collision.is_ramp:
        low, high = collision.energies
        return tuple(low + share * (high - low) for share in (1 / 6, 1 / 2, 5 / 6))
    return collision.energies


@lru_cache(maxsize=4096)
def collision_features(collision: Collision) -> Floats:
    features = np.zeros(COLLISION_FEATURES, np.float32)
    features[: len(_INSTRUMENTS)] = [collision.instrument == name for name in _INSTRUMENTS]
    if energies := steps(collision):
        is_nce, levels = collision.unit == "NCE", np.log(np.add(energies, 10) / 45)
        first = len(_INSTRUMENTS) + is_nce * len(_KNOTS)
        features[first : first + len(_KNOTS)] = [np.interp(energies, _KNOTS, hat).mean() for hat in np.eye(len(_KNOTS))]
        features[-5:] = is_nce, not is_nce, 2 * levels.mean(), 2 * is_nce * levels.mean(), 2 * levels.std()
    return features
