"""The eluents of a method file, and their pH."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from elute.errors import InputError
from elute.io.methods_fields import entries, fields, intended, plain_key, quantity, spellings
from elute.io.methods_gradient import CHANNELS, Line
from elute.lc.additives import ADDITIVES, SOLVENTS, equilibrium_ph
from elute.lc.recipes import recipe_parts
from elute.records.methods import Eluent, Mode

_KEYS = {"pH": (), **SOLVENTS, **{name: additive.spellings for name, additive in ADDITIVES.items()}}
_USUAL_ADDITIVES: dict[Mode, tuple[str, dict[str, float]]] = {
    "RP": ("0.1% formic acid", {"formic": 0.1 * ADDITIVES["formic"].mm_per_percent}),
    "HILIC": ("10 mM ammonium acetate", {"nh4ac": 10.0}),
}


@dataclass(frozen=True)
class Bottle:
    eluent: Eluent
    stated_ph: float | None = None

    @property
    def water(self) -> float:
        return self.eluent.solvents.get("h2o", 0.0)


def read_bottles(section: object, assumptions: list[str]) -> dict[str, Bottle]:
    """The eluents that are described, by channel."""
    described = fields(section, dict.fromkeys(CHANNELS, ()), "`eluent`")
    bottles = {channel: _bottle(parts, f"eluent {channel}", assumptions) for channel, parts in described.items()}
    return {channel: bottle for channel, bottle in bottles.items() if bottle}


def completed(
    bottles: Mapping[str, Bottle], lines: Sequence[Line], mode: Mode, assumptions: list[str]
) -> dict[str, Bottle]:
    """The bottles that the run draws on, with the usual ones for those that are not described."""
    used = sorted({channel for line in lines for channel in line.shares} or {"A", "B", *bottles})
    if described := [channel for channel in "AB" if channel in bottles]:
        a_is_aqueous = (described[0] == "A") == (bottles[described[0]].water >= 0.5)
    else:
        a_is_aqueous = not lines or (lines[0].shares.get("A", 0) >= lines[0].shares.get("B", 0)) == (mode == "RP")
    found = dict(bottles)
    for channel in sorted(set(used) - set(bottles)):
        if channel not in "AB":
            raise InputError(f"the gradient uses eluent {channel}, which `eluent` does not describe")
        solvent, label = ("h2o", "water") if (channel == "A") == a_is_aqueous else ("acn", "acetonitrile")
        additive, additives_mm = _USUAL_ADDITIVES[mode]
        found[channel] = Bottle(Eluent({solvent: 1.0}, additives_mm))
        assumptions.append(f"eluent {channel} is not given: {label} with {additive} is assumed")
    return {channel: found[channel] for channel in used}


def aqueous_ph(bottles: Mapping[str, Bottle], assumptions: list[str]) -> float:
    aqueous = max(bottles.values(), key=lambda bottle: bottle.water)
    if aqueous.stated_ph is not None:
        return aqueous.stated_ph
    ph = equilibrium_ph(aqueous.eluent.additives_mm)
    source = "from the additives" if aqueous.eluent.additives_mm else "as the aqueous eluent has no additive"
    assumptions.append(f"the pH is not given: {ph:.1f} is assumed, {source}")
    return ph


def _bottle(section: object, where: str, assumptions: list[str]) -> Bottle | None:
    is_in_words = isinstance(section, str)
    section = recipe_parts(str(section), where) if is_in_words else section
    parts = fields(_without_unlisted_additives(section, where, assumptions), _KEYS, where)
    percent, additives_mm = {}, {}
    for name, value in parts.items():
        if name in SOLVENTS:
            percent[name] = quantity(value, {"": 1, "%": 1}, f"{name} in {where}")
        elif name in ADDITIVES:
            units = {"%": ADDITIVES[name].mm_per_percent, "mM": 1, "uM": 1e-3, "M": 1e3, "mmol/L": 1}
            additives_mm[name] = quantity(value, units, f"{name} in {where}")
    ph = quantity(parts.get("pH", 0), {"": 1}, f"the pH of {where}")
    if min([*percent.values(), *additives_mm.values(), ph, 14 - ph]) < 0:
        raise InputError(f"{where} has a negative amount, or a pH outside 0 to 14")
    total = sum(percent.values())
    if not (total or ph or any(additives_mm.values())):
        return None
    if "h2o" not in percent and total < 99 and (is_in_words or (len(percent) == 1 and total > 1)):
        assumptions.append(f"the rest of {where} is taken to be water")
        percent["h2o"], total = 100 - total, 100
    if not total:
        raise InputError(f"{where} names no solvent; add a line such as `h2o: 100`")
    if abs(total - 100) > 1:
        assumptions.append(f"the solvents of {where} add up to {total:g}, and are scaled to 100%")
    solvents = {name: share / total for name, share in percent.items() if share}
    # RepoRT writes pH 0 for "unknown".
    return Bottle(Eluent(solvents, {name: mm for name, mm in additives_mm.items() if mm}), ph or None)


def _without_unlisted_additives(section: object, where: str, assumptions: list[str]) -> dict[str, object]:
    """An unknown name with a concentration is an additive, unless it looks misspelt."""
    proper, kept = spellings(_KEYS), {}
    for key, value in entries(section, where).items():
        has_unit = isinstance(value, Mapping) or (isinstance(value, str) and value.endswith(("%", "M")))
        if has_unit and plain_key(key) not in proper and not intended(key, proper):
            assumptions.append(f"{key!r} in {where} is not a known additive, and is left out: give the pH yourself")
        else:
            kept[key] = value
    return kept
