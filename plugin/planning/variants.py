"""Methods that differ from a given one in column, pH or gradient."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from elute.arrays import Floats
from elute.errors import InputError
from elute.lc.additives import ADDITIVES
from elute.lc.columns import mode_of_column
from elute.records.methods import Method, Mode, Step

USUAL_PHS = (2.7, 6.8, 9.0)
USUAL_RAMPS: dict[Mode, tuple[str, ...]] = {"RP": ("5-95", "2-50", "40-100"), "HILIC": ("5-60", "5-30", "20-60")}
_RAMP = re.compile(r"(\d+(?:\.\d+)?)%?-(\d+(?:\.\d+)?)%?(?:/(\d+(?:\.\d+)?)(?:min)?)?")


class Variant(NamedTuple):
    method: Method
    gradient: str  # describes it


def variants(base: Method, columns: Sequence[str], phs: Sequence[float], ramps: Sequence[str]) -> list[Variant]:
    """Every combination of the base's own choices and the others. The base itself comes first."""
    for column in columns:
        if mode_of_column(column) not in (None, base.mode):
            raise InputError(f"{column} is not a column for {base.mode}; give a whole method for it with --compare")
    gradients = dict([(base.gradient, "as given"), *(_ramp(base, text) for text in ramps)])
    return [
        Variant(replace(_at_ph(_on_column(base, column), ph), gradient=gradient), label)
        for column, ph, (gradient, label) in product(
            dict.fromkeys([base.column.name, *columns]), dict.fromkeys([base.ph, *phs]), gradients.items()
        )
    ]


def strong_solvent(method: Method) -> Floats:
    """At each step of the gradient, the share of what elutes: organic solvent in RP, and water in HILIC."""
    water: Floats = np.array([step.shares for step in method.gradient]) @ _water(method)
    return water if method.mode == "HILIC" else 1 - water


def _water(method: Method) -> Floats:
    return np.array([eluent.solvents.get("h2o", 0.0) for eluent in method.eluents])


def _on_column(base: Method, name: str) -> Method:
    if name == base.column.name:
        return base
    return replace(base, column=replace(base.column, name=name, usp_code="", hsm=None, tanaka=None))


def _at_ph(base: Method, ph: float) -> Method:
    """With the volatile additive that is usual at that pH."""
    if ph == base.ph:
        return base
    formic = {"formic": 0.1 * ADDITIVES["formic"].mm_per_percent}
    additives_mm = formic if ph < 3 else {"nh4form" if ph < 4.5 else "nh4ac" if ph < 7.5 else "nh4bicarb": 10.0}
    return replace(base, ph=ph, eluents=tuple(replace(eluent, additives_mm=additives_mm) for eluent in base.eluents))


def _ramp(base: Method, text: str) -> tuple[tuple[Step, ...], str]:
    """A straight ramp and a short hold. Unless it says otherwise, it ends when the base's last wash does."""
    match = _RAMP.fullmatch(text.replace(" ", ""))
    if not match or not float(match[1]) <= float(match[2]) <= 100 or not float(match[3] or 1):
        raise InputError(f"--try-gradient {text} is not understood; write it like 5-60, or 5-60/20 for 20 minutes")
    if len(base.eluents) < 2:
        raise InputError("a gradient needs two eluents, and the method uses one")
    strength = strong_solvent(base)
    wash_end_min = base.gradient[np.flatnonzero(strength > strength.max() - 1e-6)[-1]].time_min
    minutes = float(match[3]) if match[3] else float(f"{(wash_end_min or base.gradient[-1].time_min) / 1.15:.3g}")
    weak, *_, strong = np.argsort(_water(base) * (1 if base.mode == "HILIC" else -1)).tolist()
    steps = []
    for time_min, percent in ((0.0, match[1]), (minutes, match[2]), (1.15 * minutes, match[2])):
        shares = {strong: float(percent) / 100, weak: 1 - float(percent) / 100}
        steps.append(Step(time_min, tuple(shares.get(at, 0.0) for at in range(len(base.eluents))), base.flow_ml_min))
    return tuple(steps), f"{match[1]}-{match[2]}% in {minutes:g} min"
