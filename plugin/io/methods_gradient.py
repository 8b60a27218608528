"""Gradient programmes, from a table or from inside a method file."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from elute.errors import InputError
from elute.io.methods_fields import FLOW_UNITS, TIME_UNITS, entries, is_empty, quantity, unit_factor
from elute.io.numbers import LONGEST_LIKELY_RUN_MIN, split_time

CHANNELS = "ABCD"
MOST_FLOW_ML_MIN = 20.0
_TIME = re.compile(r"(?:t|time|retention time)(?:[\W_]+(\w+))?\W*")
_CLOCK = re.compile(r"\d+:\d")
_FLOW = re.compile(r"flow[\W_]*(?:rate)?[\W_]*(\w+[/_]\w+)?\W*")
_SHARE = re.compile(r"[\W_]*(?:percent|eluent|solvent|mobile phase)?[\W_]*([abcd])[\W_]*(?:percent|conc)?\W*")
_LINEAR_CURVES = ("6", "5", "initial", "linear")  # Waters numbers the straight line 6, Thermo 5


@dataclass(frozen=True)
class Line:
    time_min: float
    shares: Mapping[str, float]  # by channel; they add up to 1
    flow_ml_min: float | None


def read_lines(written: object, assumptions: list[str]) -> list[Line]:
    """The programme from 0 min on, from a list of lines or a mapping of columns; empty if there is none."""
    rows = [row for row in _rows(written) if not all(map(is_empty, row.values()))]
    lines = [_line(row, f"line {number} of the gradient", assumptions) for number, row in enumerate(rows, 1)]
    for earlier, later in pairwise(lines):
        if later.time_min < earlier.time_min:
            raise InputError(f"the gradient goes back in time, from {earlier.time_min:g} to {later.time_min:g} min")
    if lines and lines[-1].time_min <= 0:
        raise InputError("the gradient needs a line for the end of the run")
    if lines and 0 < max(1 - line.shares.get("A", 0) for line in lines) <= 0.0101:
        raise InputError("the gradient never passes 1%; write its shares as percentages, not fractions")
    if lines and lines[0].time_min > 0:
        lines.insert(0, Line(0.0, lines[0].shares, lines[0].flow_ml_min))
    return lines


def checked_flow(flow_ml_min: float, where: str) -> float:
    if not 0 <= flow_ml_min <= MOST_FLOW_ML_MIN:
        raise InputError(f"{where} is {flow_ml_min:g} mL/min; if that is in µL/min, write `{flow_ml_min:g} uL/min`")
    return flow_ml_min


def _rows(written: object) -> Sequence[Mapping[str, object]]:
    if is_empty(written):
        return []
    if isinstance(written, Mapping) and all(isinstance(column, list) for column in written.values()):
        written = [list(written), *map(list, zip(*written.values(), strict=False))] * _is_even(list(written.values()))
    elif isinstance(written, list) and all(isinstance(row, Mapping) for row in written):
        return [entries(row, "the gradient") for row in written]
    if isinstance(written, list) and written and all(isinstance(row, list) for row in written) and _is_even(written):
        return [dict(zip(map(_heading, written[0]), row, strict=True)) for row in written[1:]]
    raise InputError("write the gradient as lines such as `- {t: 0, B: 5}`, or as columns of equal length")


def _heading(cell: object) -> str:
    return cell if isinstance(cell, str) else "?"


def _is_even(lists: Sequence[Sequence[object]]) -> bool:
    return len(set(map(len, lists))) == 1


def _line(row: Mapping[str, object], where: str, assumptions: list[str]) -> Line:
    time_min, flow_ml_min, percent = None, None, {}
    for heading, value in row.items():
        plain = str(heading).strip().lower()
        if is_empty(value) or plain in ("#", "no", "no.", "step"):
            continue
        if match := _TIME.fullmatch(plain):
            units = {"": unit_factor(match[1] or "min", TIME_UNITS, repr(heading)), **TIME_UNITS}
            written = f"{split_time(value)[0]} s" if isinstance(value, str) and _CLOCK.match(value) else value
            time_min = 0.0 if value in ("Initial", "initial") else quantity(written, units, f"the time in {where}")
            if time_min > LONGEST_LIKELY_RUN_MIN and not match[1] and not str(written)[-1].isalpha():
                raise InputError(
                    f"the time in {where}, {value}, may be seconds; write each time with its unit, as in `{value} s`, "
                    "or head a table's column `t [s]`"
                )
        elif match := _FLOW.fullmatch(plain):
            units = {"": unit_factor((match[1] or "ml/min").replace("_", "/"), FLOW_UNITS, repr(heading)), **FLOW_UNITS}
            flow_ml_min = checked_flow(quantity(value, units, f"the flow in {where}"), f"the flow in {where}") or None
        elif match := _SHARE.fullmatch(plain):
            percent[match[1].upper()] = quantity(value, {"": 1, "%": 1}, f"{heading!r} in {where}")
        elif plain != "curve" and not re.match(r"\s*[\d.,]*\d[\s%]*$", str(value)):
            assumptions.append(f"the gradient's column {heading!r} holds text, and is left out")
        elif plain != "curve":
            raise InputError(
                f"the gradient has the unknown column {heading!r}; use `t [min]`, `A [%]` to `D [%]` and "
                "`flow rate [ml/min]`"
            )
        elif str(value).lower() not in _LINEAR_CURVES:
            assumptions.append("the gradient's curves are taken to be straight lines")
    if time_min is None or time_min < 0 or not percent:
        raise InputError(f"{where} needs a time from 0 min on, and the percentage of an eluent")
    if "A" not in percent or list(percent) == ["A"]:
        percent["B" if "A" in percent else "A"] = 100 - sum(percent.values())
    total = sum(percent.values())
    if abs(total - 100) > 1 or min(percent.values()) < -1e-6:
        raise InputError(f"the eluents in {where} should each be 0 to 100%, and add up to 100%")
    return Line(time_min, {channel: share / total for channel, share in percent.items() if share > 0}, flow_ml_min)
