"""The collision energies to try. The stated one is only a guide: instruments differ at equal settings."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from elute.chem.collisions import Collision
from elute.records.spectra import Spectrum

FACTORS = (0.55, 0.75, 1.0, 1.3, 1.75)
_UNSTATED = Collision((25.0, 50.0), "NCE")


def feature_collision(spectra: Sequence[Spectrum], given: Collision) -> Collision:
    """One collision for all of a feature's spectra. What the user has given overrides the file."""
    stated = sorted((one.collision for one in spectra), key=lambda one: (not one.energies, one.unit, one.instrument))
    instrument = given.instrument or max(one.instrument for one in stated)
    if given.energies:
        return replace(given, instrument=instrument)
    alike = [one for one in stated if one.unit == stated[0].unit]
    energies = sorted({energy for one in alike for energy in one.energies})
    if len(energies) > 3:
        energies = [energies[0], energies[len(energies) // 2], energies[-1]]
    is_ramp = len(energies) == 2 and any(one.is_ramp for one in alike)
    return Collision(tuple(energies), stated[0].unit, is_ramp, instrument)


@lru_cache(maxsize=1024)
def energy_grid(collision: Collision) -> tuple[Collision, ...]:
    """The collision at each of `FACTORS` times its energy."""
    if not collision.energies:
        collision = replace(_UNSTATED, instrument=collision.instrument)
    return tuple(
        replace(collision, energies=tuple(round(factor * e, 1) for e in collision.energies)) for factor in FACTORS
    )
