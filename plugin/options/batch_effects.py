"""The options of `batch-effects`."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Literal

from elute.options.groups import ParallelOptions, ReportOptions, TableOptions
from elute.options.schema import Option
from elute.options.sources import STRUCTURE_TABLES, TABLES, FilePath, TableSource

DEFAULT_BATCH_MODEL = "latent-gaussian"

FillOrder = Literal["", "rows", "columns", "snake-rows", "snake-columns", "quadrant-rows", "quadrant-columns"]


@dataclass(frozen=True, kw_only=True)
class ArtefactOptions:
    heading = "Batches and positions"

    batch: Annotated[str, Option("The column of batches, if it is not `batch`.", metavar="COLUMN")] = ""
    order: Annotated[str, Option("The column of run order, if it is not `injection_order`.", metavar="COLUMN")] = ""
    plate: Annotated[str, Option("The column of plates, if it is not `plate`.", metavar="COLUMN")] = ""
    well: Annotated[str, Option("The column of names such as A01, if it is not `well`.", metavar="COLUMN")] = ""
    plate_row: Annotated[str, Option("The column of plate rows, if it is not `row`.", metavar="COLUMN")] = ""
    plate_column: Annotated[str, Option("The column of plate columns, if it is not `column`.", metavar="COLUMN")] = ""
    position_from: Annotated[str, Option("Infer plates and wells from these consecutive ids.", metavar="COLUMN")] = ""
    plate_size: Annotated[
        int | None, Option("How many of those ids fill a plate, not counting controls.", minimum=2, maximum=3456)
    ] = None
    first_id: Annotated[
        int | None, Option("The number of the id in the first well, if not the likeliest.", minimum=0, advanced=True)
    ] = None
    fill_order: Annotated[FillOrder, Option("How the ids fill a plate, if not the likeliest way.", advanced=True)] = ""
    without: Annotated[
        Sequence[Literal["batch", "order", "plate", "well", "group", "structures"]] | str,
        Option("Ignore this, though the table has a column for it."),
    ] = ()


@dataclass(frozen=True, kw_only=True)
class SignalOptions:
    heading = "Real differences, which stay"

    group: Annotated[
        Sequence[str] | str,
        Option(
            "A column of labels, such as treatment, control type or sample name; else the usual headers. Repeatable.",
            metavar="COLUMN",
        ),
    ] = ()
    descriptor: Annotated[
        Sequence[str] | str,
        Option(
            "A column of numbers; or logp, mr, mass, tpsa, donors, acceptors, rotatable_bonds, aromatic_rings or "
            "sp3_fraction, to compute it. Repeatable.",
            metavar="NAME",
        ),
    ] = ()
    by_class: Annotated[
        bool, Option("Learn within acids, amines, zwitterions, quaternary nitrogen and neutral compounds.")
    ] = False


@dataclass(frozen=True)
class BatchEffectsOptions(TableOptions, ArtefactOptions, SignalOptions, ReportOptions, ParallelOptions):
    """Find and remove the artefacts of batches, plates and drift."""

    table: Annotated[
        TableSource, Option("A row for each well or injection; but see `--samples`.", reads=STRUCTURE_TABLES)
    ]
    _: KW_ONLY
    value: Annotated[
        Sequence[str] | str, Option("The column of read-outs, or a pattern such as `m*`. Repeatable.", metavar="COLUMN")
    ]
    out: Annotated[
        FilePath | None, Option("The rows of `--predict`, or else of the table.", writes=TABLES, required=True)
    ] = None
    predict: Annotated[TableSource | None, Option("More rows, to predict only.", reads=STRUCTURE_TABLES)] = None
    samples: Annotated[
        TableSource | None,
        Option("The sample sheet, if the table has a row for each feature and a column for each sample.", reads=TABLES),
    ] = None
    feature: Annotated[str, Option("In a long table, the column that names the read-outs.", metavar="COLUMN")] = ""
    ordinal: Annotated[bool, Option("The values are ordered classes.")] = False
    classes: Annotated[str, Option("Their names, lowest first, as in `low,medium,high`.", metavar="NAMES")] = ""
    log: Annotated[bool, Option("Artefacts multiply the values, as they do peak areas. Else the values decide.")] = (
        False
    )
    linear: Annotated[bool, Option("Artefacts add to the values.")] = False
    lower_limit: Annotated[float | None, Option("Values at or below it are censored.")] = None
    upper_limit: Annotated[float | None, Option("Values at or above it are censored.")] = None
    corrected_out: Annotated[
        FilePath | None,
        Option("With `--predict` or `--samples`: also write the rows that were learnt from.", writes=TABLES),
    ] = None
    offsets_out: Annotated[FilePath | None, Option("Also write each offset with its error.", writes=TABLES)] = None
    sources_out: Annotated[FilePath | None, Option("Also write each source's share of variance.", writes=TABLES)] = None
    batch_model: Annotated[str, Option("The batch model.", metavar="NAME", advanced=True)] = DEFAULT_BATCH_MODEL
