"""A finished run of a command."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from elute.options.groups import ParallelOptions


@dataclass(frozen=True)
class Run:
    """What a reporter is given."""

    command: str  # as on the command line
    result: object  # what the command's Python function returns
    options: ParallelOptions  # the command's, whole
    settings: Mapping[str, str]  # each option that has a value, by its flag
    notes: Sequence[str]  # all that the run said aloud
    versions: Mapping[str, str]  # by package
