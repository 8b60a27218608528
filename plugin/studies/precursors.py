"""The precursors that a feature could have, judged by its candidates' masses, for lists that state no m/z."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from elute.arrays import Floats
from elute.chem.adducts import COMMON_ADDUCTS, adduct_named
from elute.chem.structures import Structures
from elute.errors import InputError
from elute.records.studies import Candidates, Feature

_USUAL = {sign: (*COMMON_ADDUCTS[sign], adduct_named("[M]+" if sign > 0 else "[M]-")) for sign in (1, -1)}


def possible_precursors(
    candidates: Candidates, feature: Feature, sample: int, polarity: int, adducts: Sequence[str] = ()
) -> Floats:
    """The m/z of `sample` of its candidates as each stated or usual adduct. Empty if no structure is usable."""
    rows = feature.rows[:: -(-len(feature.rows) // sample)].tolist()
    structures = Structures.parse(candidates.structures[row] for row in rows)
    ions = {adduct for sign in ((polarity,) if polarity else (1, -1)) for adduct in _USUAL[sign]}
    for text in {*adducts, *(candidates.adducts[row] for row in rows)}:
        with suppress(InputError):
            ions.add(adduct_named(text))
    molecules = set(zip(structures.masses_da.tolist(), structures.charges.tolist(), strict=True))
    mz = [(ion.for_charge(charge) if charge else ion).mz(mass) for mass, charge in molecules for ion in ions]
    return np.array([value for value in mz if value > 0])
