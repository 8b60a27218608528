"""Finds the columns that `batch-effects` uses."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from elute.batches.descriptors import COMPUTED
from elute.errors import InputError
from elute.io.numbers import parse_number
from elute.io.roles import squeezed
from elute.io.sources import listed
from elute.io.tables import Table
from elute.notes import say
from elute.options.batch_effects import BatchEffectsOptions

# For each use, the option that names its column, and the roles or headers that are taken otherwise.
_USES = {
    "batch": ("batch", ["batch"]),
    "order": ("order", ["injection_order"]),
    "plate": ("plate", ["plate"]),
    "well": ("well", ["well"]),
    "row": ("plate_row", ["plate row", "well row", "row"]),
    "column": ("plate_column", ["plate column", "well column", "column", "col"]),
    "id": ("position_from", []),
    "feature": ("feature", []),
}
_GROUP_HEADERS = (
    *("group", "samplegroup", "treatment", "condition", "genotype"),
    *("control", "controltype", "welltype", "sampletype", "qctype"),
)
MOST_GROUPS = 50  # in a column that the user has not named


@dataclass(frozen=True)
class Columns:
    """Headers of the table."""

    values: list[str]
    by_use: dict[str, str]  # keys as in `_USES`
    groups: list[str]
    descriptors: list[str]
    computed: list[str]  # descriptors that are no column
    has_structures: bool
    other_labels: list[str]  # unused columns that could be groups


def _header(table: Table, name: str, option: str) -> str:
    flag = f"--{option.replace('_', '-')}"
    header = replace(table, chosen={flag: name}).header(flag) or name
    if table.headers.count(header) > 1:
        raise InputError(f"{table.source} has more than one column {header!r}; rename all but one")
    return header


def find_columns(table: Table, options: BatchEffectsOptions, readouts: Sequence[str] = ()) -> Columns:
    """`readouts` are headers that stand in for `--value`."""
    own = {squeezed(header) for header in table.headers}
    computed = [name.lower() for name in listed(options.descriptor) if name.lower() in COMPUTED]
    computed = list(dict.fromkeys(name for name in computed if squeezed(name) not in own))
    descriptors = [
        _header(table, name, "descriptor") for name in listed(options.descriptor) if name.lower() not in computed
    ]
    groups = [_header(table, name, "group") for name in listed(options.group)]
    values = list(readouts) or _named_values(table, options)
    named = {
        use: _header(table, name, option) for use, (option, _) in _USES.items() if (name := getattr(options, option))
    }
    taken = [*dict.fromkeys(values), *dict.fromkeys(groups), *dict.fromkeys(descriptors), *named.values()]
    if twice := next((header for header, count in Counter(taken).items() if count > 1), None):
        raise InputError(f"the column {twice!r} is given for two different uses")
    by_use = _recognised(table, named, taken, listed(options.without))
    if not groups and "group" not in listed(options.without):
        groups = _labels(table, {header for header in table.headers if squeezed(header) in _GROUP_HEADERS} - {*taken})
        if groups:
            say(f"{table.source}: keeping the differences by {', '.join(map(repr, groups))}; --without group does not")
    values = list(readouts) or value_headers(table, options, {*taken, *groups, *by_use.values()}, bool(options.classes))
    if repeated := sorted({*values} & {header for header, count in Counter(table.headers).items() if count > 1}):
        raise InputError(f"{table.source} has more than one column {repeated[0]!r}; rename all but one")
    wanted = "structures" not in listed(options.without) and not options.feature
    has_structures = wanted and bool(table.header("smiles") or table.header("inchi"))
    if (computed or options.by_class) and not has_structures:
        need = f"--descriptor {computed[0]}" if computed else "--by-class"
        raise InputError(f"{need} needs a column of SMILES or InChI, and neither --feature nor --without structures")
    groups, descriptors = list(dict.fromkeys(groups)), list(dict.fromkeys(descriptors))
    others = _labels(table, {*table.headers} - {*values, *groups, *descriptors, *by_use.values()})
    return Columns(values, by_use, groups, descriptors, computed, has_structures, others)


def value_headers(table: Table, options: BatchEffectsOptions, taken: set[str], may_be_text: bool) -> list[str]:
    """The columns that `--value` names, then those of the rest that fit its patterns."""
    values = _named_values(table, options)
    for pattern in _patterns(table, options):
        values += _matching(table, pattern, taken, may_be_text)
    values = list(dict.fromkeys(values))
    if not values or (options.feature and len(values) > 1):
        raise InputError(f"give {'exactly' if options.feature else 'at least'} one column as --value")
    return values


def _patterns(table: Table, options: BatchEffectsOptions) -> list[str]:
    return [name for name in listed(options.value) if set(name) & set("*?") and name not in table.headers]


def _named_values(table: Table, options: BatchEffectsOptions) -> list[str]:
    patterns = _patterns(table, options)
    return [_header(table, name, "value") for name in listed(options.value) if name not in patterns]


def _labels(table: Table, among: set[str]) -> list[str]:
    """Those of the headers whose columns hold a few labels, each in several rows."""
    return [
        header
        for header, cells in zip(table.headers, table.columns, strict=True)
        if header in among
        and 1 < len(set(cells)) <= min(MOST_GROUPS, len(cells) / 3)
        and table.headers.count(header) == 1
    ]


def check_options(options: BatchEffectsOptions) -> None:
    if bool(options.position_from) != bool(options.plate_size):
        raise InputError("--position-from and --plate-size go together")
    if not options.position_from and (options.fill_order or options.first_id is not None):
        raise InputError("--fill-order and --first-id need --position-from")
    if options.position_from and (options.plate or options.well or options.plate_row or options.plate_column):
        raise InputError("--position-from infers plates and wells; leave out the options that name their columns")
    limits = [limit for limit in (options.lower_limit, options.upper_limit) if limit is not None]
    if (options.ordinal or options.classes) and (options.log or limits):
        raise InputError("classes take neither --log nor limits")
    if options.samples is not None and (options.feature or options.predict is not None):
        raise InputError("--samples takes neither --feature nor --predict")
    if options.log and options.linear:
        raise InputError("give --log or --linear, not both")
    if not all(map(math.isfinite, limits)) or limits != sorted(set(limits)):
        raise InputError("--lower-limit must be a number below --upper-limit")


def _recognised(table: Table, named: dict[str, str], taken: list[str], without: Sequence[str]) -> dict[str, str]:
    """The named columns, and those whose headers show a use that is still open."""
    closed = {*without, *named}
    if "id" in named:
        closed |= {"plate", "well"}
    if "row" in named or "column" in named:
        closed.add("well")
    elif "well" in closed or table.header("well"):
        closed |= {"row", "column"}
    found = {}
    for use, (_, roles) in _USES.items():
        header = None if use in closed else next(filter(None, map(table.header, roles)), None)
        if header and header not in taken:
            found[use] = header
    found |= named
    if ("row" in found) != ("column" in found):
        if "row" in named or "column" in named:
            raise InputError("--plate-row and --plate-column go together")
        found = {use: header for use, header in found.items() if use not in ("row", "column")}
    if guessed := [f"{header!r} as {use}" for use, header in found.items() if use not in named]:
        say(f"{table.source}: using {', '.join(guessed)}")
    return found


def _matching(table: Table, pattern: str, taken: set[str], may_be_text: bool) -> list[str]:
    """The free columns that fit the pattern, but for those that are mostly text."""

    def is_numeric(cells: list[str]) -> bool:
        sample = [cell.strip().lstrip("<>≤≥=") for cell in cells if any(map(str.isalnum, cell[:3]))][:200]
        words = {cell for cell in sample if not cell.replace(".", "", 1).isdecimal() and math.isnan(parse_number(cell))}
        return len(words) <= min(2, len(set(sample)) - 1) or not sample

    wild = pattern.lower().replace("[", "[[]")
    headers = [
        header
        for header, cells in zip(table.headers, table.columns, strict=True)
        if fnmatchcase(header.lower(), wild) and header not in taken and (may_be_text or is_numeric(cells))
    ]
    if not headers:
        raise InputError(f"{table.source} has no column of numbers that fits --value {pattern!r}")
    return headers
