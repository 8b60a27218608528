"""A liquid chromatography method."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

Mode = Literal["RP", "HILIC"]


@dataclass(frozen=True)
class Column:
    name: str  # as the user wrote it; may be empty
    length_mm: float
    diameter_mm: float
    particle_um: float
    temperature_c: float
    usp_code: str = ""
    hsm: tuple[float, ...] | None = None  # H, S*, A, B, C at pH 2.8, C at pH 7
    tanaka: tuple[float, ...] | None = None  # kPB, alpha CH2, T/O, C/P, B/P at pH 7.6, B/P at pH 2.7


@dataclass(frozen=True)
class Eluent:
    solvents: Mapping[str, float]  # volume fractions that add up to 1, by RepoRT's names: h2o, meoh, acn, ...
    additives_mm: Mapping[str, float]  # millimolar, by RepoRT's names: formic, nh4ac, ...


@dataclass(frozen=True)
class Step:
    """One line of a gradient programme. The pump moves linearly from each to the next."""

    time_min: float
    shares: tuple[float, ...]  # of `Method.eluents`; they add up to 1
    flow_ml_min: float


@dataclass(frozen=True)
class Method:
    """A complete method: what the user left out has been assumed, and `assumptions` says so."""

    mode: Mode
    column: Column
    eluents: tuple[Eluent, ...]
    ph: float  # of the aqueous eluent
    flow_ml_min: float  # at the start
    dead_time_min: float
    gradient: tuple[Step, ...]  # starts at 0 min; empty if unknown
    dwell_volume_ml: float | None = None
    assumptions: tuple[str, ...] = ()
