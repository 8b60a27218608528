"""Solvents and additives under RepoRT's names, and the pH that the additives give."""

from collections.abc import Mapping
from dataclasses import dataclass

# RepoRT's name for each solvent, and what else people call it.
SOLVENTS = {
    "h2o": ("water", "milli-q water", "ultrapure water"),
    "meoh": ("methanol",),
    "acn": ("acetonitrile", "mecn"),
    "iproh": ("isopropanol", "2-propanol", "ipa"),
    "acetone": (),
    "etoh": ("ethanol",),
    "hex": ("hexane",),
    "hept": ("heptane",),
    "chcl3": ("chloroform",),
    "ch2cl2": ("dichloromethane",),
}


@dataclass(frozen=True)
class Additive:
    spellings: tuple[str, ...]
    mm_per_percent: float  # by volume for a liquid, by weight for a solid
    acid_pkas: tuple[float, ...] = ()  # of the one acid that it holds
    base_pkas: tuple[float, ...] = ()  # of the conjugate acid of each base that it holds


_AMMONIUM, _CARBONIC = 9.25, (6.35, 10.33)
ADDITIVES = {
    "formic": Additive(("formic acid", "fa", "hcooh"), 265, (3.75,)),
    "acetic": Additive(("acetic acid", "acoh", "hoac"), 175, (4.76,)),
    "trifluoroacetic": Additive(("trifluoroacetic acid", "tfa"), 131, (0.3,)),
    "difluoroacetic": Additive(("difluoroacetic acid", "dfa"), 159, (1.34,)),
    "heptafluorobutyric": Additive(("heptafluorobutyric acid", "hfba"), 77, (0.4,)),
    "phosphor": Additive(("phosphoric acid", "phosphoric", "h3po4"), 147, (2.15, 7.2, 12.35)),
    "medronic": Additive(("medronic acid",), 57, (1.3, 2.6, 6.9, 10.3)),
    "nh4ac": Additive(("ammonium acetate", "nh4oac"), 130, (4.76,), (_AMMONIUM,)),
    "nh4form": Additive(("ammonium formate", "nh4hcoo", "nh4hco2"), 159, (3.75,), (_AMMONIUM,)),
    "nh4carb": Additive(("ammonium carbonate",), 104, _CARBONIC, (_AMMONIUM, _AMMONIUM)),
    "nh4bicarb": Additive(("ammonium bicarbonate", "nh4hco3"), 126, _CARBONIC, (_AMMONIUM,)),
    "nh4f": Additive(("ammonium fluoride",), 270, (3.17,), (_AMMONIUM,)),
    "nh4oh": Additive(("ammonium hydroxide", "ammonia", "nh3"), 134, (), (_AMMONIUM,)),  # as the 25% solution
    "trieth": Additive(("triethylamine", "tea"), 72, (), (10.75,)),
    "triprop": Additive(("tripropylamine",), 53, (), (10.65,)),
    "tribut": Additive(("tributylamine", "tba"), 42, (), (10.89,)),
    "nndimethylhex": Additive(("n,n-dimethylhexylamine", "dmha"), 58, (), (10.0,)),
}


def equilibrium_ph(additives_mm: Mapping[str, float]) -> float:
    """The pH of these additives in water at 25 °C: where the charges balance."""
    low, high = 0.0, 14.0
    for _ in range(20):
        ph = (low + high) / 2
        charge_mm = 1e3 * (10**-ph - 10 ** (ph - 14))
        charge_mm += sum(mm * _mean_charge(ADDITIVES[name], ph) for name, mm in additives_mm.items())
        low, high = (ph, high) if charge_mm > 0 else (low, ph)
    return round(low, 2)


def _mean_charge(additive: Additive, ph: float) -> float:
    abundances = [1.0]  # of the acid less 0, 1, 2, ... protons
    for pka in additive.acid_pkas:
        abundances.append(abundances[-1] * 10 ** (ph - pka))
    protons_lost = sum(lost * abundance for lost, abundance in enumerate(abundances)) / sum(abundances)
    return sum(1 / (1 + 10 ** (ph - pka)) for pka in additive.base_pkas) - protons_lost
