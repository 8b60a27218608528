"""The options of the commands that list what is installed."""

from dataclasses import dataclass
from typing import Annotated

from elute.options.groups import RetentionModelOptions
from elute.options.schema import Option


@dataclass(frozen=True)
class PluginsOptions:
    """List the installed plugins."""


@dataclass(frozen=True)
class ColumnsOptions(RetentionModelOptions):
    """Search the columns that the retention model knows."""

    query: Annotated[str, Option("Part of a name, such as `BEH C18`. Without it, all are listed.")] = ""
