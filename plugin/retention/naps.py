"""The N-alkylpyridinium-3-sulfonates (NAPS), a homologous series of retention standards, by name."""

import re

_ALKYLS = (
    *("meth", "eth", "prop", "but", "pent", "hex", "hept", "oct", "non", "dec", "undec", "dodec", "tridec"),
    *("tetradec", "pentadec", "hexadec", "heptadec", "octadec", "nonadec", "icos"),
)
_NUMBERED = re.compile(r"naps(?:c|ri)?(\d{1,4})|c?(\d{1,4})naps")
_SPELT_OUT = re.compile(r"[n1]?([a-z]+)yl3?pyridin(?:1?ium)?3?sul(?:f|ph)onate")


def naps_smiles(name: str) -> str:
    """The structure of `NAPS C4`, `NAPS 400` (its retention index) or `N-butylpyridinium-3-sulfonate`; else empty."""
    plain, carbons = re.sub(r"[\W_]", "", name.lower()).replace("eicos", "icos"), 0
    if numbered := _NUMBERED.fullmatch(plain):
        number = int(numbered[1] or numbered[2])
        carbons = number if number % 100 else number // 100
    elif spelt_out := _SPELT_OUT.fullmatch(plain):
        alkyl = next((stem for stem in _ALKYLS if spelt_out[1] in (stem, f"n{stem}")), None)
        carbons = _ALKYLS.index(alkyl) + 1 if alkyl else 0
    return f"{'C' * carbons}[n+]1cccc(S(=O)(=O)[O-])c1" if 1 <= carbons <= len(_ALKYLS) else ""
