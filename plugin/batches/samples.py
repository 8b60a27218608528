"""Feature tables as peak pickers write them, a column for each injection, beside a sample sheet."""

import re
from collections import Counter
from dataclasses import dataclass, replace

from elute.arrays import Array
from elute.batches.columns import value_headers
from elute.errors import InputError
from elute.io.numbers import is_missing
from elute.io.output import cell_texts
from elute.io.roles import role_of, squeezed
from elute.io.tables import Table
from elute.notes import say
from elute.options.batch_effects import BatchEffectsOptions
from elute.options.sources import TableSource

_DECORATIONS = re.compile(
    r"^datafile:|^.*\\|^.*/(?=.*\.mz)|^x(?=\d)|( peak |:)(area|height)$|\.(mzml|mzxml|mzdata|cdf|raw|wiff2?|d|abf)\b"
)


@dataclass(frozen=True, eq=False)
class Turned:
    """A feature table, turned to have a row for each injection."""

    source: TableSource
    features: Table  # as it was given
    injections: Table  # the sheet's columns, then `readouts`
    readouts: list[str]  # a header for each row of `features`
    places: list[int]  # of each injection's column in `features`

    def with_values(self, values: Array) -> tuple[Table, list[str]]:
        """`features` with these values [injection, feature] in place of its own, and a remark for each row.

        A cell that has no new value keeps its text.
        """
        columns, remarks = list(self.features.columns), [""] * len(self.features)
        for at, new in zip(self.places, map(cell_texts, values), strict=True):
            for row in [row for row, text in enumerate(new) if not text]:
                new[row] = columns[at][row]
                if not is_missing(new[row]):
                    remarks[row] = f"{self.features.headers[at]} {new[row][:40]!r} is not a usable value"
            columns[at] = new
        return replace(self.features, columns=columns), remarks


def turned(features: Table, sheet: Table, options: BatchEffectsOptions) -> Turned:
    headers = value_headers(features, options, taken=set(), may_be_text=True)
    keys = [_sample_key(header) for header in headers]
    names = _sample_names(sheet, set(keys))
    row_of = {_sample_key(name): row for row, name in enumerate(names)}
    matched = {header: key for header, key in zip(headers, keys, strict=True) if key and key in row_of}
    if not matched:
        raise InputError(
            f"no column of {sheet.source} holds the names of the columns of {features.source}, such as {headers[-1]!r}"
        )
    wanted = Counter(matched.values())
    if twice := [header for header, key in matched.items() if wanted[key] > 1 or features.headers.count(header) > 1]:
        raise InputError(f"{features.source}: {twice[0]!r} is not its sample's only column; give a narrower --value")
    if twice := [name for row, name in enumerate(names) if row_of[key := _sample_key(name)] != row and key in wanted]:
        raise InputError(f"{sheet.source} lists {twice[0]!r} twice; give each injection one row")
    if others := [header for header in headers if header not in matched]:
        say(f"{features.source}: columns that {sheet.source} does not list are left as they are: {few(others)}")
    places = [features.headers.index(header) for header in matched]
    own = sheet.take([row_of[key] for key in matched.values()])
    readouts = _feature_names(features, places)
    values = map(list, zip(*(features.columns[at] for at in places), strict=True))
    injections = replace(own, headers=own.headers + readouts, columns=[*own.columns, *values])
    return Turned(options.table, features, injections, readouts, places)


def few(names: list[str]) -> str:
    return ", ".join(names[:5]) + f" and {len(names) - 5:,} more" * (len(names) > 5)


def _sample_key(name: str) -> str:
    """Equal for a file's name and for the headers that programs make of it."""
    return " ".join(re.findall(r"[^\W_]+", _DECORATIONS.sub("", name.strip().lower())))


def _sample_names(sheet: Table, keys: set[str]) -> list[str]:
    """The column that names most of the samples."""
    return max(sheet.columns, key=lambda cells: len(keys.intersection(map(_sample_key, cells))))


def _feature_names(features: Table, places: list[int]) -> list[str]:
    """By the first column of ids or names that tells the rows apart, or else by their numbers."""
    for at, (header, cells) in enumerate(zip(features.headers, features.columns, strict=True)):
        is_label = at not in places and (at == 0 or role_of(header) in ("feature_id", "id", "name"))
        if is_label and len(set(map(squeezed, cells)) - {""}) == len(cells):
            return [f"feature {cell.strip()}" for cell in cells]
    return [f"feature {row + 1}" for row in range(len(features))]
