"""The evidence section, with a row for each candidate."""

import numpy as np

from elute.chem.adducts import Adduct
from elute.chem.formulas import MASSES_DA
from elute.chem.structures import Structures
from elute.io.spectra.mzml import NATIVE_ID
from elute.io.tables import Table
from elute.libraries.text import formula_texts
from elute.mztab.cells import NULL, Columns, decimals, joined, optional_columns, serial_numbers, texts
from elute.mztab.metadata import DATABASE_PREFIX, SPECTRUM_FILE, Sources
from elute.ranking.measuring import owners
from elute.ranking.result import Ranking
from elute.records.studies import Candidates, Feature

_IN_STANDARD_COLUMNS = ("elute_rank", "elute_score", "elute_probability", "elute_adduct")


def evidence_columns(ranking: Ranking, sources: Sources) -> Columns:
    study, ions = ranking.study, ranking.ions
    owner, count = owners(study).tolist(), len(ions)
    table, nulls = ranking.table.iloc[:count], [NULL] * count
    identifiers, names = _labels(study.candidates)
    written = [text.partition(" ")[0] for text in ranking.structures.texts]
    adducts = {adduct: _spelt(adduct) for adduct in {ion.adduct for ion in ions}}

    def of_features(cells: list[str]) -> list[str]:
        return [cells[at] for at in owner]

    return {
        "SME_ID": serial_numbers(count),
        "evidence_input_id": of_features(texts([feature.id for feature in study.features])),
        "database_identifier": [f"{DATABASE_PREFIX}:{identifier}" for identifier in texts(identifiers)],
        "chemical_formula": texts(formulas(ranking.structures)),
        "smiles": texts(["" if text.startswith("InChI=") else text for text in written]),
        "inchi": texts([text if text.startswith("InChI=") else "" for text in written]),
        "chemical_name": texts(names),
        "uri": nulls,
        "derivatized_form": nulls,
        "adduct_ion": [adducts[ion.adduct] for ion in ions],
        "exp_mass_to_charge": of_features(decimals((feature.precursor_mz for feature in study.features), 6, "NaN")),
        "charge": [str(abs(ion.adduct.charge)) if ion.adduct else "1" for ion in ions],
        "theoretical_mass_to_charge": decimals((ion.mz for ion in ions), 6, "NaN"),
        "spectra_ref": of_features(_spectra_refs(study.features, sources)),
        "identification_method": ["[, , elute, ]"] * count,
        "ms_level": of_features([f"[MS, MS:1000511, ms level, {2 if one.spectra else 1}]" for one in study.features]),
        "id_confidence_measure[1]": decimals(table["elute_score"].tolist(), 4),
        "id_confidence_measure[2]": decimals(table["elute_probability"].tolist(), 6),
        "rank": texts(table["elute_rank"]),
        **optional_columns(named for named in table.items() if named[0] not in _IN_STANDARD_COLUMNS),
    }


def _labels(candidates: Candidates) -> tuple[list[str], list[str]]:
    """Each candidate's identifier and name. Some tools' `id` names the feature, and so is of no use here."""
    table = Table.from_frame(candidates.table).with_defaults(id="database_identifier", name="chemical_name")
    identifiers, features = table.texts("id"), set(candidates.feature_ids)
    if len(set(zip(candidates.feature_ids, identifiers, strict=True))) == len(features) < len(identifiers):
        identifiers = [""] * len(identifiers)
    return [text.removeprefix(f"{DATABASE_PREFIX}:") for text in identifiers], table.texts("name")


def formulas(structures: Structures) -> list[str]:
    """Empty where there is no structure, or where it has a label or an element that formulas do not count."""
    is_complete = np.isclose(structures.formulas @ MASSES_DA, structures.masses_da).tolist()
    return [text if ok else "" for text, ok in zip(formula_texts(structures.formulas), is_complete, strict=True)]


def _spelt(adduct: Adduct | None) -> str:
    """With its charge in figures, as in [M+H]1+."""
    if adduct is None:
        return NULL
    return f"{adduct.name.partition(']')[0]}]{abs(adduct.charge)}{'+' if adduct.charge > 0 else '-'}"


def _spectra_refs(features: list[Feature], sources: Sources) -> list[str]:
    """The scans, where they have native ids, or else the feature: the reference validator refuses a run alone."""
    run_of = {location: run for run, location in enumerate(sources.runs, 1)}

    def references(feature: Feature) -> list[str]:
        return [
            f"ms_run[{run_of.get(scan.fields.get(SPECTRUM_FILE, ''), 1)}]:{scan.fields[NATIVE_ID]}"
            for scan in feature.spectra
            if NATIVE_ID in scan.fields
        ] or [f"ms_run[1]:feature={feature.id}"]

    return texts([joined(references(feature)) for feature in features])
