"""Candidates for each feature, from a database by precursor mass."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from elute.chem.adducts import Adduct
from elute.errors import InputError
from elute.io.output import extended_headers
from elute.io.tables import Table
from elute.notes import say, status
from elute.ranking.database import Database, Entry
from elute.ranking.ions import common_adducts, ppm_da, stated_adduct
from elute.records.studies import Candidates, Feature, Study

MOST_CANDIDATES = 10_000_000
FEATURE_HEADERS = ("feature_id", "precursor_mz", "rt")


def feature_cells(feature: Feature) -> list[str]:
    numbers = (feature.precursor_mz, feature.rt_min)
    return [feature.id, *("" if np.isnan(number) else str(round(number, 5)) for number in numbers)]


def _hits(feature: Feature, database: Database, ppm: float, wanted: Sequence[Adduct]) -> list[tuple[Entry, str]]:
    """Each with its adduct, if the user chose the adducts; otherwise the ranking infers and weighs it."""
    if wanted:
        adducts = [adduct for adduct in wanted if adduct.polarity != -feature.polarity]
    else:
        stated = stated_adduct("", feature)[0]
        adducts = [adduct for _, adduct in common_adducts(stated.polarity if stated else feature.polarity)]
        adducts += [stated] if stated else []
    reach = float(ppm * ppm_da(feature.precursor_mz))
    hits: dict[int, tuple[Entry, str]] = {}
    for adduct in adducts:
        for entry in database.between(*(adduct.mass_da(feature.precursor_mz + side) for side in (-reach, reach))):
            hits.setdefault(entry.number, (entry, adduct.name if wanted else ""))
    return list(hits.values())


def search(features: Sequence[Feature], database: Database, ppm: float, adducts: Sequence[Adduct]) -> Study:
    hits: list[tuple[Entry, str]] = []
    rows: list[list[str]] = []
    found: list[Feature] = []
    if not adducts and any(not feature.polarity for feature in features):
        say("some spectra do not state their polarity, so both were searched; --adduct narrows that")
    for feature in features:
        own, cells = _hits(feature, database, ppm, adducts), feature_cells(feature)
        missing = "no precursor m/z" if np.isnan(feature.precursor_mz) else f"no structure within {ppm:g} ppm"
        remark = feature.remark if own else status(feature.remark, missing)
        found.append(replace(feature, rows=np.arange(len(hits), len(hits) + len(own)), remark=remark))
        hits += own
        rows += [cells + entry.cells for entry, _ in own]
        if len(hits) > MOST_CANDIDATES:
            raise InputError(
                f"there are over {MOST_CANDIDATES:,} candidates; narrow --ppm or --adduct, or split the run"
            )
    headers = [*FEATURE_HEADERS, *extended_headers(database.headers, FEATURE_HEADERS)[: len(database.headers)]]
    columns = [list(column) for column in zip(*rows, strict=True)] or [[] for _ in headers]
    sizes = [len(feature.rows) for feature in found]
    candidates = Candidates(
        table=Table("the candidates", headers, columns).frame(),
        feature_ids=columns[0],
        structures=[entry.structure for entry, _ in hits],
        scores=np.full(len(hits), np.nan),
        adducts=[adduct for _, adduct in hits],
        rt_min=np.repeat([feature.rt_min for feature in found], sizes),
        precursor_mz=np.repeat([feature.precursor_mz for feature in found], sizes),
        remarks=[""] * len(hits),
    )
    return Study(candidates, found)
