"""Fits which functional groups give which ions, from what the libraries' laboratories recorded for each structure."""

import numpy as np
import pandas as pd
from regression import logistic_slopes

from elute.chem.structures import Structures
from elute.ranking.evidence.ionisation import ADDUCTS
from elute.ranking.groups import functional_groups

_LEAST_SHARE = {"[M+H]+": 0.2, "[M-H]-": 0.1}  # of its structures; with fewer, a laboratory did not look for the ion
_LEAST_SHARE_OF_OTHERS, _FEWEST_STRUCTURES = 0.02, 50


def fit_ions(library):
    """Both the structures with an ion and those without are library compounds, so being familiar earns nothing."""
    library = library[~library.is_held_out]
    seen = pd.crosstab([library.laboratory, library.key], library.adduct) > 0
    structures = Structures.parse(library.groupby("key").smiles.first()[seen.index.get_level_values("key")])
    groups = functional_groups(structures) | {"constant": np.ones(len(seen), bool)}
    has, by_laboratory, weights = np.column_stack(list(groups.values())), seen.groupby("laboratory"), {}
    shares, sizes = by_laboratory.transform("mean"), by_laboratory.transform("size")
    for adduct in ADDUCTS:
        least = _LEAST_SHARE | {adduct: _LEAST_SHARE.get(adduct, _LEAST_SHARE_OF_OTHERS)}
        rows = ((shares[list(least)] >= pd.Series(least)).all(axis=1) & (sizes >= _FEWEST_STRUCTURES)).to_numpy()
        is_seen = seen[adduct].to_numpy()[rows]
        slopes = logistic_slopes(has[rows].astype(float), is_seen, np.ones(rows.sum()), ridge=1.0)
        weights |= {f"{adduct} {group}": slope for group, slope in zip(groups, slopes, strict=True)}
        weights[f"{adduct} rate"] = is_seen.mean()
    return weights
