import pytest

from elute.chem.adducts import adduct_named, parse_adduct
from elute.chem.collisions import Collision, parse_collision
from elute.errors import InputError

CAFFEINE_DA = 194.080376


@pytest.mark.parametrize(
    ("texts", "mz"),
    [
        (["[M+H]+", "M+H", "[M + H]+", "M+H;1+", "[m+h]+"], 195.087652),
        (["[M-H]-", "M-H", "[M\N{MINUS SIGN}H]\N{MINUS SIGN}"], 193.073100),
        (["[M+NH4]+", "[M + H3N + H]+"], 212.114201),
        (["[M+H-H2O]+", "[M - H2O + H]+"], 177.077088),
        (["[M+HCOO]-", "[M+FA-H]-", "[M + CH2O2 - H]-"], 239.078579),
        (["[M+2H]2+", "M+2H", "[M+2H]++"], 98.047464),
        (["[M+CH3O2]+", "[M + CH2O2 + H]+"], 241.093131),
        (["[M+2Na-H]+", "[M - H + Na + Na]+"], 239.051541),
        (["[M+3H]3+"], 65.700735),
        (["[2M+Na]+", "2M+Na"], 411.149973),
    ],
)
def test_an_adduct_has_one_name_and_counts_the_electron(texts, mz):
    adducts = list(map(adduct_named, texts))
    assert {adduct.name for adduct in adducts} == {texts[0]}
    assert adducts[0].mz(CAFFEINE_DA) == pytest.approx(mz, abs=2e-6)
    assert adducts[0].mass_da(mz) == pytest.approx(CAFFEINE_DA, abs=4e-6)


def test_an_unknown_adduct_is_none_and_nonsense_is_refused():
    assert parse_adduct("[M + ?]+") is None
    with pytest.raises(InputError, match="not understood"):
        parse_adduct("protonated")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("35 NCE", Collision((35,), "NCE")),
        ("35% (nominal)", Collision((35,), "NCE")),
        ("22,5 eV", Collision((22.5,), "eV")),
        ("20/40/60 eV", Collision((20, 40, 60), "eV")),
        ("Ramp 5-60 V", Collision((5, 60), "eV", is_ramp=True)),
        ("HCD (NCE 20-30-40%)", Collision((20, 30, 40), "NCE", instrument="orbitrap")),
        ("35", Collision((35,))),
        ("0", Collision()),
    ],
)
def test_energies(text, expected):
    assert parse_collision(text) == expected


@pytest.mark.parametrize("text", ["high", "35 NCE or 20 eV", "9000 eV"])
def test_an_unclear_energy_is_refused(text):
    with pytest.raises(InputError, match="not understood"):
        parse_collision(text)
