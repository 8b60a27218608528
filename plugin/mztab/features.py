"""The molecule and feature sections, each with a row for each feature."""

import numpy as np
import pandas as pd

from elute.arrays import Floats
from elute.mztab.cells import NULL, Columns, decimals, joined, optional_columns, serial_numbers
from elute.mztab.metadata import PROBABILITY, Sources
from elute.ranking.result import Ranking

_TENTATIVE_CANDIDATES, _EXACT_MASS = "3", "5"  # Schymanski's levels; a prediction is no library match
_IDENTITY = ("database_identifier", "chemical_formula", "smiles", "inchi", "chemical_name", "uri")


def _leaders(ranking: Ranking) -> list[list[int]]:
    """The rows that share first place, for each feature."""
    leads = (ranking.table["elute_rank"].to_numpy(float, na_value=np.nan) == 1).tolist()
    return [[row for row in feature.rows.tolist() if leads[row]] for feature in ranking.study.features]


def _agreed(cells: list[str], leaders: list[list[int]]) -> list[str]:
    return [cells[rows[0]] if len({cells[row] for row in rows}) == 1 else NULL for rows in leaders]


def _abundances(ranking: Ranking, sources: Sources) -> Floats:
    if sources.abundances is None:
        return np.full((len(ranking.study.features), len(sources.assays)), np.nan)
    return sources.abundances


def _by_assay(abundances: Floats) -> Columns:
    return {f"abundance_assay[{at}]": decimals(own, 4) for at, own in enumerate(abundances.T.tolist(), 1)}


def molecule_columns(ranking: Ranking, sources: Sources, evidence: Columns) -> Columns:
    leaders, abundances = _leaders(ranking), _abundances(ranking, sources)
    assays = pd.DataFrame(abundances)
    mean = assays.mean(axis=1)
    probability = ranking.table["elute_probability"].tolist()

    def of_leaders(cells: list[str]) -> list[str]:
        return [joined(cells[row] for row in rows) for rows in leaders]

    return {
        "SML_ID": serial_numbers(len(leaders)),
        "SMF_ID_REFS": serial_numbers(len(leaders)),
        **{header: of_leaders(evidence[header]) for header in _IDENTITY},
        "theoretical_neutral_mass": of_leaders(decimals(ranking.structures.masses_da.tolist(), 6)),
        "adduct_ions": _agreed(evidence["adduct_ion"], leaders),
        "reliability": [_TENTATIVE_CANDIDATES if rows else _EXACT_MASS for rows in leaders],
        "best_id_confidence_measure": [PROBABILITY if rows else NULL for rows in leaders],
        "best_id_confidence_value": decimals(
            (max((probability[r] for r in own), default=np.nan) for own in leaders), 6
        ),
        **_by_assay(abundances),
        "abundance_study_variable[1]": decimals(mean, 4),
        "abundance_variation_study_variable[1]": decimals(assays.std(axis=1) / mean, 4),
    }


def feature_columns(ranking: Ranking, sources: Sources, evidence: Columns) -> Columns:
    features, leaders = ranking.study.features, _leaders(ranking)
    nulls = [NULL] * len(features)
    inferred = [evidence["charge"][rows[0]] if rows else "1" for rows in leaders]
    charges = zip(sources.charges or [0] * len(features), inferred, strict=True)
    return {
        "SMF_ID": serial_numbers(len(features)),
        "SME_ID_REFS": [joined(map(str, (feature.rows + 1).tolist())) for feature in features],
        "SME_ID_REF_ambiguity_code": ["1" if len(feature.rows) > 1 else NULL for feature in features],
        "adduct_ion": _agreed(evidence["adduct_ion"], leaders),
        "isotopomer": nulls,
        "exp_mass_to_charge": decimals((feature.precursor_mz for feature in features), 6, "NaN"),
        "charge": [str(abs(measured) or otherwise) for measured, otherwise in charges],
        "retention_time_in_seconds": decimals((60 * feature.rt_min for feature in features), 3),
        "retention_time_in_seconds_start": nulls,
        "retention_time_in_seconds_end": nulls,
        **_by_assay(_abundances(ranking, sources)),
        **optional_columns(ranking.features[["feature_id", "none_probability", "status"]].items()),
    }
