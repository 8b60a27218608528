"""What an option that names a file also takes in Python, and the formats that it reads."""

from collections.abc import Collection, Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Literal, TypeAlias

FilePath: TypeAlias = str | PathLike[str]
ColumnRoles: TypeAlias = Sequence[str] | Mapping[str, str]  # "role=header" texts, or headers by role
RtUnit: TypeAlias = Literal["min", "s"] | None

if TYPE_CHECKING:
    import pandas as pd

    from elute.records.methods import Method
    from elute.records.spectra import Spectrum

    TableSource: TypeAlias = FilePath | pd.DataFrame
    StructuresSource: TypeAlias = TableSource | Collection[str]
    SpectraSource: TypeAlias = FilePath | Sequence[Spectrum]
    MethodSource: TypeAlias = FilePath | Mapping[str, object] | Method
else:  # `elute --help` cannot wait for pandas
    TableSource = StructuresSource = SpectraSource = MethodSource = FilePath

TABLES = ("tsv", "csv", "xlsx")
STRUCTURE_TABLES = (*TABLES, "sdf", "smi")
SPECTRA = ("mgf", "msp", "mzML")
