"""Measured and predicted fragment spectra."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from elute.arrays import Floats, Ints
from elute.chem.collisions import Collision


@dataclass(frozen=True, eq=False)
class Spectrum:
    """A measured MS2 spectrum. Numbers that the file does not give are NaN, and texts are empty."""

    id: str  # the feature that it belongs to, else its name
    mz: Floats  # ascending
    intensity: Floats
    precursor_mz: float
    polarity: int = 0  # +1, -1, or 0 if unknown
    rt_min: float = float("nan")
    adduct: str = ""  # as written
    collision: Collision = field(default_factory=Collision)
    structure: str = ""  # SMILES or InChI, in a library
    fields: Mapping[str, str] = field(default_factory=dict)  # the record's header, with lower-case keys


@dataclass(frozen=True, eq=False)
class PredictedSpectra:
    """The peaks of many structures, end to end: those of structure i are at `start[i]:start[i + 1]`.

    A structure without a prediction has no peaks, and its remark says why.
    """

    start: Ints
    mz: Floats  # in no particular order; each formula stands once in a spectrum
    intensity: Floats  # [peak, collision]; a spectrum's intensities add up to at most 1
    formulas: Ints  # [peak, element], counts of `elute.chem.formulas.ELEMENTS`
    remarks: list[str]  # for each structure; empty where all is well
