"""The nodes, and their parameters: those of elute's commands, under TOPP's names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Literal

from elute.options.predicting import PredictSpectraOptions
from elute.options.ranking import AnnotateOptions
from elute.options.schema import Described, Option, describe
from elute.options.sources import STRUCTURE_TABLES, FilePath

CATEGORY = "Metabolite Identification"
MAPS = ("featureXML", "consensusXML")


@dataclass(frozen=True, kw_only=True)
class FeatureOptions(AnnotateOptions):
    """Rank the candidate structures of features by fragment spectrum and retention time."""

    features: Annotated[FilePath, Option("Features, with or without AccurateMassSearch's hits.", reads=MAPS)]
    scans: Annotated[
        Sequence[FilePath], Option("The runs' MS2 scans, on the same time scale as the features.", reads=("mzML",))
    ] = ()
    database: Annotated[
        FilePath, Option("A table of structures, or AccurateMassSearch's `db:struct` file.", reads=STRUCTURE_TABLES)
    ]
    out_features: Annotated[FilePath | None, Option("The features with their ranked candidates.", writes=MAPS)] = None
    out_mztab: Annotated[FilePath | None, Option("The same as mzTab-M 2.0.", writes=("mzTab",))] = None
    # TOPPAS gives a file its extension only if one format is offered.
    out: Annotated[FilePath | None, Option("Every candidate with its rank and evidence.", writes=("tsv",))] = None
    features_out: Annotated[FilePath | None, Option("Each feature with its leader and status.", writes=("tsv",))] = None
    source: Annotated[
        Literal["auto", "hits", "search"],
        Option("Rank the features' own hits, or search the database by mass; auto takes hits if there are any."),
    ] = "auto"


@dataclass(frozen=True, kw_only=True)
class LibraryOptions(PredictSpectraOptions):
    """Predict a library of fragment spectra; as mzML, it is a database for MetaboliteSpectralMatcher."""

    out: Annotated[
        FilePath,
        Option("The library; each row's status goes to a table beside it.", writes=("mzML", "msp", "mgf")),
    ] = ""
    out_type: Annotated[Literal["mzML", "msp", "mgf"], Option("Its format, if its name does not say.")] = "mzML"


@dataclass(frozen=True, kw_only=True)
class CommonOptions:
    heading = "Common TOPP options"

    log: Annotated[str, Option("Also append the messages to this file.", advanced=True)] = ""
    debug: Annotated[int, Option("From 1 up, an error shows where it arose.", minimum=0, advanced=True)] = 0
    threads: Annotated[int, Option("How many cores to use; 0 takes all.", minimum=0)] = 1
    no_progress: Annotated[bool, Option("Show no progress bars.", advanced=True)] = False
    force: Annotated[bool, Option("Has no effect: no check can be overridden.", advanced=True)] = False
    test: Annotated[bool, Option("Write a fixed date, so that outputs can be compared.", advanced=True)] = False


@dataclass(frozen=True, kw_only=True)
class InvocationOptions:
    """These stand on the command line only."""

    heading = CommonOptions.heading

    ini: Annotated[str, Option("Read parameters from this INI file.", metavar="FILE")] = ""
    instance: Annotated[int, Option("Which instance of the INI file to read.", minimum=1, advanced=True)] = 1
    write_ini: Annotated[str, Option("Write an INI file, and stop.", metavar="FILE")] = ""
    write_ctd: Annotated[str, Option("Write a CTD file into this folder, and stop.", advanced=True)] = ""


@dataclass(frozen=True, eq=False)
class Node:
    name: str
    options: type
    module: str  # beside this one; its `run` takes the options and the common ones
    leading: Mapping[str, str]  # the parameters that stand first, each with the option that it sets
    outputs: tuple[str, ...]  # one of these is required
    hidden: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        return self.options.__doc__ or ""

    @cached_property
    def own(self) -> list[Described]:
        rest = {one.name: one for one in describe(self.options) if one.name not in ("jobs", "progress", *self.hidden)}
        leading = [replace(rest.pop(option), name=name, group="") for name, option in self.leading.items()]
        return [*leading, *rest.values()]

    @property
    def parameters(self) -> list[Described]:
        """All that an INI file holds."""
        return [*self.own, *describe(CommonOptions)]


RERANK = Node(
    "EluteRerank",
    FeatureOptions,
    "ranking",
    {
        "in": "features",
        "in_spectra": "scans",
        "database": "database",
        "out": "out_features",
        "out_mztab": "out_mztab",
        "out_table": "out",
        "out_summary": "features_out",
    },
    outputs=("out", "out_mztab", "out_table", "out_summary", "report"),
    hidden=("spectra", "spectra_rt_unit"),
)
LIBRARY = Node("EluteLibrary", LibraryOptions, "library", {"in": "structures", "out": "out"}, outputs=("out",))
NODES = (RERANK, LIBRARY)
