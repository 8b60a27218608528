"""Reads a method in RepoRT's layout, and assumes aloud what it leaves out."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from elute.errors import InputError
from elute.io.methods_eluents import Bottle, aqueous_ph, completed, read_bottles
from elute.io.methods_fields import (
    FLOW_UNITS,
    TIME_UNITS,
    fields,
    load_yaml,
    nested,
    plain_key,
    quantity,
    spellings,
    text,
)
from elute.io.methods_gradient import Line, checked_flow, read_lines
from elute.io.sources import as_table
from elute.io.tables import read_table
from elute.io.text import format_suffix
from elute.lc.columns import mode_of_column, sizes_in_name
from elute.options.sources import FilePath, TableSource
from elute.records.methods import Column, Method, Mode, Step

_SECTIONS = {
    "id": (),
    "name": (),
    "comment": ("comments", "description", "notes"),
    "mode": ("method.type",),
    "column": (),
    "eluent": ("eluents", "mobile phase", "mobile phases"),
    "gradient": (),
    "dwell.volume": (),
}
_COLUMN_KEYS = {
    "name": (),
    "usp.code": ("usp",),
    "length": (),
    "id": ("diameter", "inner diameter"),
    "particle.size": (),
    "temperature": ("temp",),
    "flowrate": ("flow",),
    "t0": ("dead time",),
    "hsm": (),
    "tanaka": (),
}
_MODES: dict[str, Mode] = {"rp": "RP", "rplc": "RP", "reversedphase": "RP", "reversephase": "RP", "hilic": "HILIC"}
_MILLIMETRES = {"": 1.0, "mm": 1.0, "cm": 10.0, "um": 1e-3}
# By key: its name in a message, its units, the usual value, and the limits of belief.
_COLUMN_NUMBERS: dict[str, tuple[str, Mapping[str, float], float, float, float]] = {
    "length": ("length", _MILLIMETRES, 100, 1, 2000),
    "id": ("diameter", _MILLIMETRES, 2.1, 0.01, 50),
    "particle.size": ("particle size", {"": 1, "um": 1}, 2.5, 0.5, 100),
    "temperature": ("temperature", {"": 1, "c": 1}, 40, 1, 150),
}
_UNIT_NAMES = {"length": "mm", "id": "mm", "particle.size": "µm", "temperature": "°C"}
_LIQUID_ML_PER_MM3 = 0.5e-3  # of length times diameter squared: a porosity of 0.64


def read_method(method: FilePath | Mapping[str, object], gradient: TableSource | None = None) -> Method:
    """From YAML, a mapping or RepoRT's `metadata.tsv`. The gradient is a table, or stands under `gradient`."""
    assumptions: list[str] = []
    table = None if gradient is None else as_table(gradient)
    lines = None
    if table is not None:
        with _about(table.source):
            lines = read_lines([table.headers, *map(list, zip(*table.columns, strict=True))], assumptions)
    with _about("the method" if isinstance(method, Mapping) else method):
        sections = fields(method if isinstance(method, Mapping) else _load(Path(method)), _SECTIONS, "the method")
        if not sections.keys() & {"column", "eluent", "gradient", "mode"} and not (sections and table is not None):
            raise InputError("it describes no column, eluent or gradient")
        if lines and "gradient" in sections:
            raise InputError("it holds a gradient, and another is given beside it: leave one out")
        return _method(sections, lines or read_lines(sections.get("gradient"), assumptions), assumptions)


@contextmanager
def _about(source: object) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _load(path: Path) -> object:
    return nested(read_table(path)) if format_suffix(path) == ".tsv" else load_yaml(path)


def _method(sections: Mapping[str, object], lines: Sequence[Line], assumptions: list[str]) -> Method:
    about_column = _about_column(sections.get("column"))
    column = _column(about_column, assumptions)
    described = read_bottles(sections.get("eluent"), assumptions)
    mode = _mode(text(sections.get("mode", ""), "`mode`"), column, _mode_of_gradient(lines, described), assumptions)
    bottles = completed(described, lines, mode, assumptions)
    flow_ml_min = _starting_flow(about_column, column, lines, assumptions)
    steps: list[Step] = []
    for line in lines:
        flow = line.flow_ml_min or (steps[-1].flow_ml_min if steps else flow_ml_min)
        steps.append(Step(line.time_min, tuple(line.shares.get(channel, 0.0) for channel in bottles), flow))
    if not steps:
        assumptions.append("the gradient is not given, so times can come from anchors only")
    dwell_volume_ml = quantity(sections.get("dwell.volume", 0), {"": 1, "ml": 1, "ul": 1e-3}, "`dwell.volume`")
    if not 0 <= dwell_volume_ml <= 20:
        raise InputError(f"`dwell.volume` is {dwell_volume_ml:g} mL; if that is in µL, write `{dwell_volume_ml:g} uL`")
    return Method(
        mode=mode,
        column=column,
        eluents=tuple(bottle.eluent for bottle in bottles.values()),
        ph=aqueous_ph(bottles, assumptions),
        flow_ml_min=flow_ml_min,
        dead_time_min=_dead_time_min(about_column, column, flow_ml_min, assumptions),
        gradient=tuple(steps),
        dwell_volume_ml=dwell_volume_ml if "dwell.volume" in sections else None,
        assumptions=tuple(dict.fromkeys(assumptions)),
    )


def _about_column(written: object) -> dict[str, object]:
    """Its keys, with the sizes in its name for those that are left out."""
    if isinstance(written, str):
        if plain_key(written.partition(":")[0]) in spellings(_COLUMN_KEYS) and ":" in written:
            raise InputError(f"`column` is {written[:40]!r}; put a space after the colon")
        written = {"name": written}
    about = fields(written, _COLUMN_KEYS, "`column`")
    return {**sizes_in_name(text(about.get("name", ""), "the column's name")[:200]), **about}


def _column(about: Mapping[str, object], assumptions: list[str]) -> Column:
    numbers = []
    for key, (label, units, usual, least, most) in _COLUMN_NUMBERS.items():
        number, unit = quantity(about.get(key, 0), units, f"the column's {label}"), _UNIT_NAMES[key]
        if number in (0, -1):  # RepoRT's ways to write "unknown"
            assumptions.append(f"the column's {label} is not given: {usual:g} {unit} is assumed")
            number = usual
        elif not least <= number <= most:
            raise InputError(f"the column's {label} is {number:g} {unit}, outside {least:g} to {most:g}")
        elif key == "length" and number < 20 and not quantity(about[key], {**units, "": 0}, key):
            assumptions.append(f"the column's length of {number:g} is taken to be in cm; if not, write `{number:g} mm`")
            number *= 10
        numbers.append(float(number))
    name = text(about.get("name", ""), "the column's name")[:200]
    if not name and not about.keys() & {"hsm", "tanaka"}:
        assumptions.append("the column is not named: a typical one is assumed")
    length_mm, diameter_mm, particle_um, temperature_c = numbers
    usp_code = text(about.get("usp.code", ""), "`usp.code`").upper()
    hsm, tanaka = _parameters(about, "hsm"), _parameters(about, "tanaka")
    return Column(name, length_mm, diameter_mm, particle_um, temperature_c, usp_code, hsm, tanaka)


def _parameters(about: Mapping[str, object], key: str) -> tuple[float, ...] | None:
    if key not in about:
        return None
    values = about[key]
    if not isinstance(values, list | tuple) or len(values) != 6:
        raise InputError(f"`{key}` should be a list of six numbers")
    return tuple(quantity(value, {"": 1}, f"each of `{key}`") for value in values)


def _mode_of_gradient(lines: Sequence[Line], bottles: Mapping[str, Bottle]) -> Mode | None:
    """Reversed-phase gradients move away from water, and HILIC gradients towards it."""
    if any(channel not in bottles for line in lines for channel in line.shares):
        return None
    water = [sum(share * bottles[channel].water for channel, share in line.shares.items()) for line in lines]
    return next(("HILIC" if later > water[0] else "RP" for later in water if abs(later - water[0]) > 0.03), None)


def _mode(stated: str, column: Column, of_gradient: Mode | None, assumptions: list[str]) -> Mode:
    if stated:
        if plain_key(stated) not in _MODES:
            raise InputError(f"`mode` should be RP or HILIC, not {stated!r}")
        return _MODES[plain_key(stated)]
    of_column = mode_of_column(column.name, column.usp_code)
    if of_column and of_gradient and of_column != of_gradient:
        raise InputError(
            f"the column is for {of_column}, but the gradient runs as in {of_gradient}. Check whether the eluents are "
            "swapped, or state `mode: RP` or `mode: HILIC`"
        )
    if of_column is None and of_gradient != "RP":
        reason = "the gradient moves towards water" if of_gradient else "neither column nor gradient shows the mode"
        assumptions.append(f"{reason}: {of_gradient or 'RP'} is assumed; state `mode: RP` or `mode: HILIC`")
    return of_column or of_gradient or "RP"


def _starting_flow(about: Mapping[str, object], column: Column, lines: Sequence[Line], assumptions: list[str]) -> float:
    stated = checked_flow(quantity(about.get("flowrate", 0), {"": 1, **FLOW_UNITS}, "`flowrate`"), "`flowrate`")
    programmed = [line.flow_ml_min for line in lines if line.flow_ml_min]
    if stated and programmed and not min(programmed) * 0.999 <= stated <= max(programmed) * 1.001:
        assumptions.append(f"the gradient's flow is used, not the column's {stated:g} mL/min")
        stated = 0
    if flow := (lines and lines[0].flow_ml_min) or stated or (programmed and programmed[0]):
        return flow
    usual = float(f"{0.3 * (column.diameter_mm / 2.1) ** 2:.2g}")
    assumptions.append(f"the flow is not given: {usual:g} mL/min is assumed")
    return usual


def _dead_time_min(about: Mapping[str, object], column: Column, flow_ml_min: float, assumptions: list[str]) -> float:
    stated = quantity(about.get("t0", 0), {"": 1, **TIME_UNITS}, "`t0`")
    estimate = _LIQUID_ML_PER_MM3 * column.length_mm * column.diameter_mm**2 / flow_ml_min
    leeway = 2 if {"length", "id"} <= about.keys() else 10
    if estimate / leeway < stated < estimate * leeway:
        return stated
    problem = f"the dead time of {stated:.3g} min does not fit" if stated else "the dead time is estimated from"
    assumptions.append(f"{problem} the column's size and flow: {estimate:.2f} min is assumed")
    return estimate
