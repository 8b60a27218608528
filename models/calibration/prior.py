"""How a laboratory's retention indices may differ from the network's, before any anchor is seen."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from elute.arrays import Floats, Ints
from elute.models.neighbours import structure_kernel

_MIDDLE_INDEX = 0.3
_BENDS = np.linspace(-0.5, 1.4, 20)  # the centres of the bumps from which the curve's bends are made
CURVE_FEATURES = 2 + len(_BENDS)


@dataclass(frozen=True, eq=False)
class Compounds:
    """What the prior reads of some compounds."""

    index: Floats
    spread: Floats
    traits: Floats  # [compound, trait]
    fingerprints: Ints


@dataclass(frozen=True)
class Prior:
    """Standard deviations, in units of the index unless stated. They were chosen on held-out laboratories.

    The shipped network was trained for longer than the one used for that, and states smaller spreads and traits for the
    same novel structures. `usual_spread` and `traits` are raised to make up for it.
    """

    offset: float = 0.048
    slope: float = 0.089
    bend: float = 0.02
    bend_width: float = 0.15
    traits: float = 1.9  # times the variation between the training laboratories
    relatives: float = 0.72  # times a compound's spread: the error that similar structures share
    own: float = 0.39  # times a compound's spread: the error that is its alone
    usual_spread: float = 0.071
    spread_power: float = 0.47  # below 1, it draws the network's spreads towards the usual one
    log_noise: float = 0.6  # of the logarithm of a laboratory's factor on `own`
    log_dead_time: float = 0.3
    wrong_shares: tuple[float, ...] = (0.02, 0.15, 0.5)
    wrong_share_odds: tuple[float, ...] = (0.55, 0.15, 0.3)
    interval: float = 1.85  # deviations to each end of an interval that holds 90% of novel compounds

    def loosened(self, factor: float) -> Self:
        """For a gradient that is unknown, or is not what the compounds met."""
        return replace(self, offset=self.offset * factor, slope=self.slope * factor**0.7, bend=self.bend * factor**0.7)

    def tempered(self, spread: Floats) -> Floats:
        return self.usual_spread * (spread / self.usual_spread) ** self.spread_power

    def curve_features(self, index: Floats) -> Floats:
        """[compound, feature]: the curve is their sum, with standard normal weights."""
        bumps = np.exp(-(((index[:, None] - _BENDS) / self.bend_width) ** 2))
        height = self.bend * np.sqrt((_BENDS[1] - _BENDS[0]) / (self.bend_width * np.sqrt(np.pi / 2)))
        return np.column_stack([np.full(len(index), self.offset), self.slope * (index - _MIDDLE_INDEX), height * bumps])

    def features(self, compounds: Compounds) -> Floats:
        return np.hstack([self.curve_features(compounds.index), self.traits * compounds.traits])

    def covariance(self, first: Compounds, second: Compounds) -> Floats:
        covariance = structure_kernel(first.fingerprints, second.fingerprints)
        covariance *= self.relatives**2 * first.spread[:, None] * second.spread
        return covariance + self.features(first) @ self.features(second).T

    def variance(self, compounds: Compounds) -> Floats:
        variance: Floats = (self.features(compounds) ** 2).sum(axis=1) + (self.relatives * compounds.spread) ** 2
        return variance


PRIORS = {
    "RP": Prior(),
    "HILIC": Prior(offset=0.06, slope=0.2, traits=2.4, relatives=1.35, own=0.47, spread_power=0.32, log_noise=0.9),
}
