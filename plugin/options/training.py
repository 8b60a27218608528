"""The options of `train retention` and `train spectra`."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Literal

from elute.options.schema import Option
from elute.options.sources import STRUCTURE_TABLES, TABLES, FilePath


@dataclass(frozen=True, kw_only=True)
class TrainingOptions:
    heading = "Training"

    out: Annotated[
        FilePath, Option("A folder for the model. After a stop, the same command resumes there.", writes=("folder",))
    ]
    fine_tune: Annotated[bool, Option("Start from the model that ships with elute.")] = False
    base: Annotated[FilePath | None, Option("Fine-tune this model instead.", reads=("folder",))] = None
    steps: Annotated[int, Option("How many batches to train on; 0 takes the usual number.", minimum=0)] = 0
    teachers: Annotated[int, Option("First train this many larger networks, to learn from.", minimum=0)] = 0
    teacher_steps: Annotated[int, Option("As `--steps`, for each teacher.", minimum=0, advanced=True)] = 0
    seed: Annotated[int, Option("The same seed and data give the same model on one machine.", minimum=0)] = 0
    device: Annotated[Literal["cpu", "cuda"], Option("Where to train.")] = "cpu"
    trainer: Annotated[
        str, Option("A plugin's trainer, in place of the built-in one.", metavar="NAME", advanced=True)
    ] = ""


@dataclass(frozen=True)
class TrainRetentionOptions(TrainingOptions):
    """Train or fine-tune the retention model."""

    data: Annotated[FilePath, Option("A folder of data sets in RepoRT's layout.", reads=("folder",))]
    _: KW_ONLY
    auxiliary: Annotated[
        Sequence[FilePath],
        Option("A table of structures with times or logD, but no method. Repeat it for several.", reads=TABLES),
    ] = ()


@dataclass(frozen=True)
class TrainSpectraOptions(TrainingOptions):
    """Train or fine-tune the spectrum model."""

    data: Annotated[
        Sequence[FilePath] | FilePath, Option("Libraries with structures and adducts.", reads=("msp", "mgf"))
    ]
    _: KW_ONLY
    auxiliary: Annotated[
        Sequence[FilePath],
        Option(
            "Structures on which the teachers teach: a table, or a RepoRT folder. Repeat it for several.",
            reads=(*STRUCTURE_TABLES, "folder"),
        ),
    ] = ()
