"""The options of `rerank` and `annotate`."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Annotated

from elute.options.groups import ReportOptions, RetentionOptions, SpectrumOptions, TableOptions
from elute.options.schema import Option
from elute.options.sources import (
    SPECTRA,
    STRUCTURE_TABLES,
    TABLES,
    FilePath,
    SpectraSource,
    StructuresSource,
    TableSource,
)

_Out = Annotated[
    FilePath | None, Option("Every candidate with its rank and evidence.", writes=(*TABLES, "mzTab"), required=True)
]


@dataclass(frozen=True, kw_only=True)
class RankingOptions(SpectrumOptions, RetentionOptions, TableOptions, ReportOptions):
    heading = "Ranking"

    evidence: Annotated[Sequence[str] | str, Option("Add the evidence of a plugin.", metavar="NAME")] = ()
    without: Annotated[
        Sequence[str] | str,
        Option("Leave out score, spectrum, precursor, ionisation, library, coelution or retention.", metavar="NAME"),
    ] = ()
    no_leaders: Annotated[bool, Option("Do not add the run's likeliest leaders to the retention anchors.")] = False
    answers: Annotated[
        TableSource | None, Option("Known structures of features, to compare ranks. They change none.", reads=TABLES)
    ] = None
    features_out: Annotated[
        FilePath | None, Option("Also write a row for each feature, with its leader and status.", writes=TABLES)
    ] = None
    weights: Annotated[
        FilePath | None, Option("Ranking weights fitted for your own models.", reads=("json",), advanced=True)
    ] = None


@dataclass(frozen=True)
class RerankOptions(RankingOptions):
    """Rerank candidate structures by fragment spectrum and retention time."""

    candidates: Annotated[
        TableSource,
        Option("A table of candidates, or another tool's results.", reads=(*TABLES, "mzTab", "zip", "folder")),
    ]
    _: KW_ONLY
    out: _Out = None
    reader: Annotated[
        str, Option("The candidates' reader, if it is not recognised.", metavar="NAME", advanced=True)
    ] = ""


@dataclass(frozen=True)
class AnnotateOptions(RankingOptions):
    """Find candidates in a structure database by precursor mass, and rank them."""

    spectra: Annotated[SpectraSource, Option("The run's MS2 spectra.", reads=SPECTRA)] = field()  # no default here
    _: KW_ONLY
    database: Annotated[StructuresSource, Option("A table of structures.", reads=STRUCTURE_TABLES)]
    out: _Out = None
    ppm: Annotated[float, Option("The precursor's mass tolerance.", minimum=0.1, maximum=1000)] = 10.0
    adduct: Annotated[
        Sequence[str] | str, Option("Search for this adduct, in place of the common ones. Repeat it for several.")
    ] = ()
    index_folder: Annotated[
        FilePath | None,
        Option("Where the database's index is kept, if not in your cache folder.", writes=("folder",), advanced=True),
    ] = None
