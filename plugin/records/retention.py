"""Retention order, anchors and retention times."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from elute.arrays import Floats, Ints
from elute.chem.structures import Structures


@dataclass(frozen=True, eq=False)
class RetentionOrder:
    """What an ROI predictor says of some structures on one method. Only `roi` is required."""

    roi: Floats  # larger elutes later
    spread: Floats | None = None  # the expected error of `roi`, as a standard deviation
    traits: Floats | None = None  # [structure, trait]: how `roi` varies between laboratories, per standard deviation
    is_solvent_strength: bool = False  # `roi` is the share of strong solvent that elutes it, so no anchors are needed

    def take(self, rows: Ints) -> Self:
        return replace(
            self,
            roi=self.roi[rows],
            spread=None if self.spread is None else self.spread[rows],
            traits=None if self.traits is None else self.traits[rows],
        )


class Injection(NamedTuple):
    """When a retention time was measured."""

    batch: str = ""
    order: float = float("nan")


@dataclass(frozen=True, eq=False)
class Anchors:
    """Compounds whose retention times on the method are known, or believed."""

    structures: Structures  # all usable
    rt_min: Floats
    confidence: Floats  # the chance that each is what it is said to be; NaN lets the calibrator judge
    injections: Sequence[Injection] = ()  # elute corrects for these itself, so calibrators need not


@dataclass(frozen=True, eq=False)
class RetentionTimes:
    """Predicted times with 90% intervals."""

    median_min: Floats
    low_min: Floats
    high_min: Floats
    remarks: list[str]  # such as "in the void volume"; empty where all is well

    def log_density(self, rt_min: Floats) -> Floats:
        """Per minute, under a two-sided Student's t with four degrees of freedom that has this median and interval."""
        t4_at_95_percent, t4_peak = 2.132, 3 / 8
        reach_min = np.where(rt_min < self.median_min, self.median_min - self.low_min, self.high_min - self.median_min)
        # One side may be very short, beside the void volume; peaks are never that reproducible.
        scale_min = np.maximum(reach_min, (self.high_min - self.low_min) / 5 + 1e-3) / t4_at_95_percent
        density: Floats = np.log(t4_peak / scale_min) - 2.5 * np.log1p(
            ((rt_min - self.median_min) / scale_min) ** 2 / 4
        )
        return density


@dataclass(frozen=True)
class KnownColumn:
    name: str
    mode: str  # "RP" or "HILIC"
    data_sets: int  # in the model's training data; 0 if it is known by its parameters alone
