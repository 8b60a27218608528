"""The options of `calibrate` and `plan`."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from elute.options.groups import ReportOptions, RetentionOptions, TableOptions
from elute.options.predicting import StructuresArgument
from elute.options.schema import Option
from elute.options.sources import TABLES, FilePath, MethodSource


@dataclass(frozen=True, kw_only=True)
class CalibrateOptions(RetentionOptions, ReportOptions):
    """Check anchors against your method, and save both for the other commands."""

    out: Annotated[FilePath | None, Option("The calibration, for `--calibration`.", writes=("json",))] = None
    fit: Annotated[FilePath | None, Option("Each anchor with its left-out prediction and trust.", writes=TABLES)] = None


@dataclass(frozen=True)
class PlanOptions(TableOptions, RetentionOptions, ReportOptions):
    """Rank columns, pH values and gradients by how well they would separate your compounds.

    Without a `--try` option or `--compare`, it tries the best-known columns, three pH values and four gradients.
    """

    structures: StructuresArgument
    _: KW_ONLY
    out: Annotated[FilePath | None, Option("The methods, best first.", writes=TABLES)] = None
    peaks: Annotated[FilePath | None, Option("Each compound's peak under each method.", writes=TABLES)] = None
    try_column: Annotated[Sequence[str] | str, Option("A column to try. Repeat it for several.", metavar="NAME")] = ()
    try_ph: Annotated[
        Sequence[float] | float, Option("A pH to try. Repeat it for several.", minimum=1, maximum=12)
    ] = ()
    try_gradient: Annotated[
        Sequence[str] | str,
        Option("A ramp to try, in % of the strong eluent: `5-60`, or `5-60/20` for 20 minutes.", metavar="RAMP"),
    ] = ()
    compare: Annotated[
        list[MethodSource] | tuple[MethodSource, ...] | MethodSource,
        Option("A whole method to try, with its gradient inside.", reads=("yaml",)),
    ] = ()
    isomers_only: Annotated[bool, Option("Only compounds of equal mass need separating, as in MS.")] = False
