"""The adducts and collisions under which each row of a table is to be predicted."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from elute.chem.adducts import Adduct, adduct_named, parse_adduct
from elute.chem.collisions import Collision, Unit, parse_collision
from elute.errors import InputError
from elute.io.numbers import is_missing
from elute.io.roles import squeezed
from elute.io.sources import listed
from elute.io.tables import Table
from elute.notes import say
from elute.options.predicting import PredictSpectraOptions


class Conditions(NamedTuple):
    """A row is predicted as each adduct under each collision."""

    adducts: tuple[Adduct, ...]
    collisions: tuple[Collision, ...]
    remark: str = ""


@dataclass(frozen=True)
class Defaults:
    """What the options give to rows that say nothing themselves."""

    adducts: tuple[Adduct, ...]
    collisions: tuple[Collision, ...]
    instrument: str
    energy_unit: Unit

    @classmethod
    def of(cls, options: PredictSpectraOptions) -> Self:
        collisions = []
        for energy in listed(options.collision_energy):
            collision = parse_collision(energy)
            if collision.energies and not (collision.unit or options.energy_unit):
                raise InputError(f"--collision-energy {energy} has no unit; write '{energy} NCE' or '{energy} eV'")
            collisions.append(replace(collision, unit=collision.unit or options.energy_unit))
        adducts = dict.fromkeys(map(adduct_named, listed(options.adduct)))
        return cls(tuple(adducts), tuple(dict.fromkeys(collisions)), options.instrument, options.energy_unit)

    @property
    def most_records(self) -> int:
        """For one row."""
        return (len(self.adducts) or 1) * (len(self.collisions) or 1)

    def for_rows(self, table: Table) -> list[Conditions]:
        header = squeezed(table.header("collision_energy") or "")
        unit: Unit = "NCE" if header.endswith("nce") else "eV" if header.endswith("ev") else self.energy_unit
        rows = list(zip(*map(table.texts, ("adduct", "polarity", "collision_energy", "instrument_type")), strict=True))
        by_row = {row: self._conditions(unit, *row) for row in dict.fromkeys(rows)}
        return [by_row[row] for row in rows]

    def _conditions(self, unit: Unit, adduct: str, polarity: str, energy: str, instrument: str) -> Conditions:
        adduct, energy, instrument = ("" if is_missing(cell) else cell for cell in (adduct, energy, instrument))
        try:
            own_adduct, own = parse_adduct(adduct), parse_collision(energy, instrument or self.instrument)
        except InputError as error:
            return Conditions((), (), str(error))
        adducts, remarks = (own_adduct,) if own_adduct else self._adducts(polarity or adduct[-1:]), []
        if own.energies and not own.unit:
            if not unit:
                unit = "NCE" if own.instrument in ("orbitrap", "trap") else "eV"
                remarks.append(f"the collision energy has no unit: {unit} is assumed")
                say(f"collision energies without a unit are taken as {unit}; --energy-unit sets it")
            own = replace(own, unit=unit)
        if own.energies or not self.collisions:
            collisions: tuple[Collision, ...] = (own,)
        else:
            collisions = tuple(replace(one, instrument=own.instrument or one.instrument) for one in self.collisions)
        if not all(collision.energies for collision in collisions):
            say("where no collision energy is given, a typical one is assumed; --collision-energy sets it")
        return Conditions(adducts, collisions, "; ".join(remarks))

    def _adducts(self, polarity: str) -> tuple[Adduct, ...]:
        sign = {"pos": 1, "+": 1, "neg": -1, "-": -1, "-1": -1}.get(polarity[:3].lower(), 0)
        if fitting := tuple(adduct for adduct in self.adducts if adduct.polarity * sign >= 0):
            return fitting
        usual = "[M-H]-" if sign < 0 else "[M+H]+"
        say(f"where no adduct is given, {usual} is assumed; --adduct sets it")
        return (adduct_named(usual),)
