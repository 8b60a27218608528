"""The options of `predict-rt` and `predict-spectra`."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Literal

from elute.options.groups import RetentionOptions, SpectrumModelOptions, TableOptions
from elute.options.schema import Option
from elute.options.sources import STRUCTURE_TABLES, TABLES, FilePath, StructuresSource

StructuresArgument = Annotated[StructuresSource, Option("A table with SMILES or InChI.", reads=STRUCTURE_TABLES)]


@dataclass(frozen=True)
class PredictRtOptions(TableOptions, RetentionOptions):
    """Predict retention times on your method."""

    structures: StructuresArgument
    _: KW_ONLY
    out: Annotated[FilePath | None, Option("The input's rows with their times.", writes=TABLES, required=True)] = None


@dataclass(frozen=True)
class PredictSpectraOptions(TableOptions, SpectrumModelOptions, RetentionOptions):
    """Predict a library of fragment spectra, with retention times if a method is given."""

    structures: StructuresArgument
    _: KW_ONLY
    out: Annotated[
        FilePath | None,
        Option(
            "The library; each row's status goes to a table beside it.",
            writes=("msp", "mgf", "mzSpecLib.txt"),
            required=True,
        ),
    ] = None
    adduct: Annotated[
        Sequence[str] | str, Option("Such as `[M-H]-`, for rows without their own. Repeat it for several.")
    ] = ()
    collision_energy: Annotated[
        Sequence[str] | str,
        Option(
            "Such as `35 NCE`, `20/40/60 eV` (steps) or `30-50 eV` (a ramp), for rows without their own. "
            "Repeat it for several.",
            metavar="ENERGY",
        ),
    ] = ()
    energy_unit: Annotated[Literal["", "NCE", "eV"], Option("The unit of energies that are bare numbers.")] = ""
    most_peaks: Annotated[int, Option("How many peaks a spectrum keeps at most.", minimum=1, maximum=10_000)] = 60
    isotopes: Annotated[bool, Option("Add each peak's M+1 and M+2 isotope peaks.")] = False
