"""The parts of a method file: guarded YAML, keys in any spelling, and numbers with units."""

import math
import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml

from elute.errors import InputError
from elute.io.tables import Table
from elute.io.text import reading

MOST_BYTES, MOST_NESTING, MOST_ALIASES = 50_000, 10, 50
FLOW_UNITS = {"ml/min": 1.0, "ul/min": 1e-3, "nl/min": 1e-6}
TIME_UNITS = {"min": 1.0, "minutes": 1.0, "s": 1 / 60, "sec": 1 / 60, "seconds": 1 / 60}
_QUANTITY = re.compile(r"([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?)\s*(.*)", re.IGNORECASE)


class _Loader(yaml.BaseLoader):
    """Reads every value as text, so that 0415 is not octal."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                continue
            line = key.start_mark.line + 1
            if node.flow_style and value.value == "" and (":" in key.value or key.value[:1].isdigit()):
                remedy = "put a space after the colon" if ":" in key.value else "inside braces, write decimal points"
                raise InputError(f"{key.value!r} on line {line} has no value; {remedy}")
            if key.value in seen:
                raise InputError(f"{key.value!r} stands twice, the second time on line {line}")
            seen.add(key.value)
        return super().construct_mapping(node, deep)


def load_yaml(path: Path) -> object:
    with reading(path), path.open("rb") as file:
        content = file.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise InputError(f"a method file may have at most {MOST_BYTES:,} bytes")
    content = content.replace("\N{NO-BREAK SPACE}".encode(), b" ")  # as in text from a web page
    try:
        depth = aliases = 0
        for event in yaml.parse(content, _Loader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            aliases += isinstance(event, yaml.AliasEvent)
            if depth > MOST_NESTING or aliases > MOST_ALIASES:
                raise InputError(f"a method file may nest {MOST_NESTING} deep and use {MOST_ALIASES} aliases at most")
        return yaml.load(content, _Loader)
    except yaml.reader.ReaderError:
        raise InputError("it is not UTF-8 text; save it as UTF-8") from None
    except yaml.MarkedYAMLError as error:
        where = f" on line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"it is not valid YAML{where}: {error.problem}") from None


def nested(table: Table) -> dict[str, Any]:
    """RepoRT's one-row table, with headers such as `eluent.A.formic.unit`, as its YAML would have it."""
    if len(table) != 1:
        raise InputError("a method's table should have one row, under headers such as `column.name`")
    cells = {header: column[0] for header, column in zip(table.headers, table.columns, strict=True)}
    method: dict[str, Any] = {}
    for header, cell in cells.items():
        # Its `gradient.start.A` and the like only sum up the gradient's own table.
        if header.endswith(".unit") or header.startswith("gradient.") or cell == "0" or is_empty(cell):
            continue
        *sections, key = header.split(".", 2 if header.startswith("eluent.") else 1)
        section = method
        for name in sections:
            section = section.setdefault(name, {})
            if not isinstance(section, dict):
                raise InputError(f"{name!r} stands both alone and in {header!r}")
        section[key] = f"{cell} {cells.get(f'{header}.unit', '')}".strip()
    return method


def plain_key(key: object) -> str:
    """A key without its case, spaces and punctuation."""
    return re.sub(r"[^a-z0-9]", "", str(key).lower())


def is_empty(value: object) -> bool:
    if isinstance(value, str):
        return value.strip().lower() in ("", "-", "~", "na", "n/a", "nan", "null", "none", "unknown")
    return value is None or (isinstance(value, float) and math.isnan(value))


def entries(section: object, where: str) -> Mapping[Any, object]:
    if is_empty(section):
        return {}
    if not isinstance(section, Mapping):
        raise InputError(f"{where} should hold `key: value` lines")
    return section


def fields(section: object, keys: Mapping[str, Iterable[str]], where: str) -> dict[str, object]:
    """The section's values that are not empty, by proper key. `keys` gives each proper key's other spellings."""
    proper = spellings(keys)
    found: dict[str, object] = {}
    for key, value in entries(section, where).items():
        name = proper.get(plain_key(key))
        if name is None:
            guess = intended(key, proper)
            remedy = f"did you mean {guess!r}?" if guess else f"its keys are {', '.join(keys)}"
            raise InputError(f"{where} has the unknown key {key!r}; {remedy}")
        if name in found:
            raise InputError(f"{where} gives {name!r} twice")
        found[name] = value
    return {name: value for name, value in found.items() if not is_empty(value)}


def spellings(keys: Mapping[str, Iterable[str]]) -> dict[str, str]:
    return {plain_key(spelling): key for key, others in keys.items() for spelling in (key, *others)}


def intended(key: object, proper: Mapping[str, str]) -> str:
    """The proper key of which this looks like a misspelling; empty if there is none."""
    return next((proper[near] for near in get_close_matches(plain_key(key), proper, 1, 0.75)), "")


def text(value: object, where: str) -> str:
    if isinstance(value, Mapping | list):
        raise InputError(f"{where} should be one value")
    return str(value).strip()


def unit_factor(unit: str, units: Mapping[str, float], where: str) -> float:
    plain = re.sub(r"\s|\(?[vw]/v\)?|[°º˚]", "", re.sub("[µμ]", "u", unit).lower())
    plain = re.sub(r"[·*.]?min(-1|⁻¹)$", "/min", plain)
    factors = {name.lower(): factor for name, factor in units.items()}
    if plain not in factors:
        problem = f"the unknown unit {unit!r}" if unit else "no unit"
        raise InputError(f"{where} has {problem}; use {' or '.join(filter(None, units)) or 'none'}")
    return factors[plain]


def quantity(value: object, units: Mapping[str, float], where: str) -> float:
    """A number written as `5`, `5 mm` or `{value: 5, unit: mm}`. `units` has a factor for each unit, "" for none."""
    parts = fields(value, {"value": (), "unit": ()}, where) if isinstance(value, Mapping) else {"value": value}
    written = f"{text(parts.get('value', 0), where)} {text(parts.get('unit', ''), where)}".strip()
    match = _QUANTITY.fullmatch(written)
    if not match or not math.isfinite(number := float(match[1].replace(",", "."))):
        raise InputError(f"{where} should be a number, not {written!r}")
    factor = unit_factor(match[2], units, where) if number else 1
    if factor < 1 and re.fullmatch(r"[1-9]\d?,\d{3}", match[1]):  # a small unit, as in 1,000 µL/min
        raise InputError(f"{where}, {written}, may be a decimal or thousands; write it without the comma")
    return number * factor
