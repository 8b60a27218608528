"""The form for an LC method, and the method that its answers describe."""

from collections.abc import Mapping
from typing import Any
from xml.etree.ElementTree import Element

from elute.adapters.galaxy.forms import element, select, text_param
from elute.lc.additives import ADDITIVES, SOLVENTS

_COLUMN = {
    "length": "Length (mm)",
    "diameter": "Inner diameter (mm)",
    "particle_size": "Particle size (µm)",
    "temperature": "Temperature (°C)",
    "flowrate": "Flow (mL/min)",
}
_COLUMN_UNITS = {"length": " mm"}  # or a length below 20 would be taken for centimetres
_USUAL_SOLVENTS = {"A": "h2o", "B": "acn"}


def _number(name: str, label: str, most: float | None = None, value: float | None = None) -> Element:
    optional = "true" if value is None else None
    return element("param", name=name, type="float", value=value, min=0, max=most, optional=optional, label=label)


def _eluent(channel: str) -> Element:
    solvents = {name: (*others, name)[0] for name, others in SOLVENTS.items()}
    additives = {name: additive.spellings[0] for name, additive in ADDITIVES.items()}
    solvent = select("solvent", solvents, _USUAL_SOLVENTS[channel], label="Solvent")
    amount = _number("amount", "Amount", value=0.1), select("unit", {"percent": "%", "mM": "mM"}, label="Unit")
    return element(
        "section",
        element("repeat", solvent, _number("percent", "Share (%)", 100, 100), name="solvents", title="Solvent", min=1),
        element("repeat", select("additive", additives, label="Additive"), *amount, name="additives", title="Additive"),
        _number("ph", "pH, if it was measured", 14),
        name=f"eluent_{channel.lower()}",
        title=f"Eluent {channel}",
        expanded="true",
    )


def method_form() -> Element:
    column = element(
        "section",
        text_param("name", optional="true", label="Name", help="Such as Waters ACQUITY UPLC BEH C18."),
        *(_number(name, label) for name, label in _COLUMN.items()),
        name="column",
        title="Column",
        expanded="true",
    )
    line = _number("minutes", "Time (min)", value=0), _number("percent_b", "Eluent B (%)", 100, 5)
    return element(
        "section",
        select("mode", {"RP": "Reversed phase", "HILIC": "HILIC"}, optional="true", label="Mode"),
        column,
        *map(_eluent, _USUAL_SOLVENTS),
        element("repeat", *line, name="lines", title="Line of the gradient"),
        name="described",
        title="Method",
        expanded="true",
        help="What is left empty is assumed, and the job's messages say how.",
    )


def described_method(answers: Mapping[str, Any]) -> dict[str, object]:
    """In the layout of a method file."""
    column = {key: f"{value}{_COLUMN_UNITS.get(key, '')}" for key, value in answers["column"].items() if value}
    return {
        "mode": answers["mode"],
        "column": column,
        "eluent": {channel: _described_eluent(answers[f"eluent_{channel.lower()}"]) for channel in _USUAL_SOLVENTS},
        "gradient": [{"t": line["minutes"], "B": line["percent_b"]} for line in answers["lines"]],
    }


def _described_eluent(answers: Mapping[str, Any]) -> dict[str, object]:
    """A solvent or an additive that is listed twice is added up."""
    percent: dict[str, float] = {}
    for part in answers["solvents"]:
        percent[part["solvent"]] = percent.get(part["solvent"], 0) + part["percent"]
    millimolar: dict[str, float] = {}
    for part in answers["additives"]:
        factor = ADDITIVES[part["additive"]].mm_per_percent if part["unit"] == "percent" else 1
        millimolar[part["additive"]] = millimolar.get(part["additive"], 0) + factor * part["amount"]
    return {**percent, **{name: f"{amount} mM" for name, amount in millimolar.items()}, "pH": answers["ph"]}
