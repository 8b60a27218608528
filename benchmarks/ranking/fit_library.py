"""Fits what a library match is worth, from spectra set against other laboratories' of their structure or an isomer."""

import numpy as np
import pandas as pd
from regression import log_ratio_slopes

from elute.chem.structures import Structures
from elute.library_search import search_library
from elute.ranking.evidence.library import TERMS, terms


def fit_library(library):
    library = library.assign(mass_da=Structures.parse(library.smiles).masses_da.round(6)).set_index("spectrum")
    queries = library.index[::10].tolist()
    matches = search_library(queries, library.index)
    query = library.loc[queries].iloc[matches.query].reset_index()
    reference = library.loc[matches.references].iloc[matches.reference].reset_index()
    pairs = pd.DataFrame({"query": matches.query, "own": query.key, "key": reference.key})
    pairs = pairs[(query.laboratory != reference.laboratory) & (query.mass_da == reference.mass_da)]
    values, slopes = terms(matches.cosine, matches.matched_peaks), np.array([0, 1, 0, 1])
    for _ in range(3):  # the best match of a structure counts, and which is best depends on the weights
        best = pairs.assign(value=values[pairs.index] @ slopes).sort_values("value").groupby(["query", "key"]).tail(1)
        weight = 1 / best.groupby(["own", "key"]).value.transform("size").to_numpy()
        slopes = log_ratio_slopes(values[best.index], (best.own == best.key).to_numpy(), weight)
    return dict(zip(TERMS, slopes, strict=True))
