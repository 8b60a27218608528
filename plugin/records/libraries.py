"""The records of a predicted library."""

from dataclasses import dataclass

from elute.arrays import Floats, Ints
from elute.chem.adducts import Adduct
from elute.chem.collisions import Collision


@dataclass(frozen=True, slots=True)
class Heading:
    """What a record says above its peaks. Each text is one line."""

    number: int  # rises through the library from 1, with gaps where there is no prediction
    row: int  # of the input, from 0
    name: str
    smiles: str
    formula: str
    mass_da: float
    adduct: Adduct
    precursor_mz: float
    collision: Collision
    rt_min: float  # NaN without a method


@dataclass(frozen=True, eq=False)
class LibraryRecords:
    """Records with their peaks end to end: those of record i are at `start[i]:start[i + 1]`."""

    headings: list[Heading]
    start: Ints
    mz: Floats  # ascending within a record
    intensity: Floats  # the base peak has 1000
    formulas: Ints  # [peak, element]
    charges: Ints
    isotopes: Ints  # 0 for a monoisotopic peak, 1 for M+1, 2 for M+2
