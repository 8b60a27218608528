"""What an option that names a file also takes in Python, and the formats that it reads."""

from collections.abc import Collection, Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Literal

type FilePath = str | PathLike[str]
type ColumnRoles = Sequence[str] | Mapping[str, str]  # "role=header" texts, or headers by role
type RtUnit = Literal["min", "s"] | None

if TYPE_CHECKING:
    import pandas as pd

    from elute.records.methods import Method
    from elute.records.spectra import Spectrum

    type TableSource = FilePath | pd.DataFrame
    type StructuresSource = TableSource | Collection[str]
    type SpectraSource = FilePath | Sequence[Spectrum]
    type MethodSource = FilePath | Mapping[str, object] | Method
else:  # `elute --help` cannot wait for pandas
    TableSource = StructuresSource = SpectraSource = MethodSource = FilePath

TABLES = ("tsv", "csv", "xlsx")
STRUCTURE_TABLES = (*TABLES, "sdf", "smi")
SPECTRA = ("mgf", "msp", "mzML")
