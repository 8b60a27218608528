"""Groups of options that several commands share."""

from dataclasses import dataclass
from typing import Annotated, Literal

from elute.options.schema import Option
from elute.options.sources import (
    SPECTRA,
    STRUCTURE_TABLES,
    TABLES,
    ColumnRoles,
    FilePath,
    MethodSource,
    RtUnit,
    SpectraSource,
    TableSource,
)


@dataclass(frozen=True, kw_only=True)
class ParallelOptions:
    heading = "Cores and clusters"

    jobs: Annotated[int, Option("How many cores to use; 0 takes all.", minimum=0)] = 0
    scheduler: Annotated[str, Option("Run on the Dask cluster at this address.", metavar="ADDRESS", advanced=True)] = ""
    progress: Annotated[bool, Option("Show progress bars on a terminal.", advanced=True)] = True
    device: Annotated[Literal["cpu", "cuda"], Option("Where the networks run.", advanced=True)] = "cpu"


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    column: Annotated[
        ColumnRoles,
        Option("Names a column whose header is not recognised, as in `smiles=Structure 1`.", metavar="ROLE=HEADER"),
    ] = ()


@dataclass(frozen=True, kw_only=True)
class ReportOptions:
    heading = "Report"

    report: Annotated[FilePath | None, Option("Also write a report that opens offline.", writes=("html",))] = None


@dataclass(frozen=True, kw_only=True)
class RetentionModelOptions(ParallelOptions):
    heading = "Retention model"

    roi_predictor: Annotated[str, Option("The predictor of retention order.", metavar="NAME", advanced=True)] = "graph"
    retention_model: Annotated[
        FilePath | None, Option("Weights from `elute train retention`.", reads=("folder",), advanced=True)
    ] = None
    calibrator: Annotated[
        str,
        Option(
            "The map from retention order to minutes: bayesian, unless this or a saved calibration names another.",
            metavar="NAME",
            advanced=True,
        ),
    ] = ""


@dataclass(frozen=True, kw_only=True)
class RetentionOptions(RetentionModelOptions):
    heading = "Method and anchors"

    method: Annotated[MethodSource | None, Option("The LC method, in RepoRT's layout.", reads=("yaml",))] = None
    gradient: Annotated[TableSource | None, Option("The gradient, unless the method holds it.", reads=TABLES)] = None
    calibration: Annotated[
        FilePath | None, Option("A file from `elute calibrate`, in place of method and anchors.", reads=("json",))
    ] = None
    anchors: Annotated[
        TableSource | None, Option("Standards measured on this method: structures and times.", reads=STRUCTURE_TABLES)
    ] = None
    anchors_rt_unit: Annotated[RtUnit, Option("The unit of the standards' times, if their table does not say.")] = None
    anchors_column: Annotated[
        ColumnRoles,
        Option(
            "Names a column of the standards, else of the hits, as in `rt=Apex`.", metavar="ROLE=HEADER", advanced=True
        ),
    ] = ()
    hits: Annotated[TableSource | None, Option("Library hits of a run, to use as anchors.", reads=TABLES)] = None
    spectra: Annotated[SpectraSource | None, Option("The run's MS2 spectra.", reads=SPECTRA)] = None
    library: Annotated[
        SpectraSource | None,
        Option("Measured spectra with structures; the run's best hits are anchors.", reads=SPECTRA),
    ] = None
    rt_unit: Annotated[RtUnit, Option("The unit of the times of candidates or hits, if their table does not say.")] = (
        None
    )
    spectra_rt_unit: Annotated[RtUnit, Option("The unit of the spectra's times, if their file does not say.")] = None
    most_hits: Annotated[int, Option("How many of the best hits are anchors.", minimum=0, advanced=True)] = 30
    hit_cosine: Annotated[float, Option("A hit's cosine must exceed this.", minimum=0, maximum=1, advanced=True)] = 0.85
    hit_peaks: Annotated[int, Option("A hit must match this many peaks.", minimum=1, advanced=True)] = 6


@dataclass(frozen=True, kw_only=True)
class SpectrumModelOptions(ParallelOptions):
    heading = "Fragmentation"

    instrument: Annotated[Literal["", "orbitrap", "tof", "trap"], Option("The kind of instrument.")] = ""
    spectrum_predictor: Annotated[str, Option("The predictor of spectra.", metavar="NAME", advanced=True)] = "graph"
    spectrum_model: Annotated[
        FilePath | None, Option("Weights from `elute train spectra`.", reads=("folder",), advanced=True)
    ] = None


@dataclass(frozen=True, kw_only=True)
class SpectrumOptions(SpectrumModelOptions):
    heading = "Fragmentation"

    collision_energy: Annotated[
        str, Option("Such as `35 NCE`, `20/40/60 eV` (steps) or `30-50 eV` (a ramp).", metavar="ENERGY")
    ] = ""
