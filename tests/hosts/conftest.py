import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

SCRIPTS = Path(sys.executable).parent


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("OPENMS_HOME_PATH", str(tmp_path))
    monkeypatch.setenv("OPENMS_DISABLE_UPDATE_CHECK", "ON")
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(scope="session")
def host():
    """Finds a host's program. Where it is absent the test is skipped, unless `.ci/hosts` is running it."""

    def find(program, variable=None):
        found = shutil.which(program, path=Path(os.environ.get(variable, "absent"), "bin") if variable else None)
        if found is None:
            reason = f"{program} is not {f'in the environment that ${variable} names' if variable else 'installed'}"
            (pytest.fail if os.environ.get("ELUTE_REQUIRE_HOSTS") else pytest.skip)(reason)
        return Path(found)

    return find


@pytest.fixture(scope="session")
def openms_share(host):
    return next(host("ExecutePipeline").resolve().parents[1].glob("share/[Oo]pen[Mm][Ss]"))


@pytest.fixture(scope="session")
def run():
    """Runs a program, elute's own before any other, and returns what it printed."""

    def run(program, *words, status=0, **variables):
        # pyopenms points this at its own data, which the real OpenMS must not inherit.
        environment = {name: value for name, value in os.environ.items() if name != "OPENMS_DATA_PATH"} | variables
        command = [shutil.which(program, path=SCRIPTS) or program, *map(str, words)]
        done = subprocess.run(
            command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
        )
        assert done.returncode == status, done.stdout[-6000:] + done.stderr[-6000:]
        return done.stdout + done.stderr

    return run


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).resolve().parents[2] / "examples"


# What the mzTab-M 2.0 specification requires, in its order. A star marks the columns that may not be null.
_METADATA = """mzTab-version mzTab-ID software quantification_method ms_run-location ms_run-scan_polarity assay
assay-ms_run_ref study_variable study_variable-assay_refs study_variable-description cv-label cv-full_name cv-version
cv-uri database database-prefix database-version database-uri small_molecule-quantification_unit
small_molecule_feature-quantification_unit small_molecule-identification_reliability id_confidence_measure"""
_COLUMNS = {
    "SML": """SML_ID* SMF_ID_REFS database_identifier chemical_formula smiles inchi chemical_name uri
    theoretical_neutral_mass adduct_ions reliability best_id_confidence_measure best_id_confidence_value abundance_assay
    abundance_study_variable abundance_variation_study_variable""",
    "SMF": """SMF_ID* SME_ID_REFS SME_ID_REF_ambiguity_code adduct_ion isotopomer exp_mass_to_charge* charge*
    retention_time_in_seconds retention_time_in_seconds_start retention_time_in_seconds_end abundance_assay""",
    "SME": """SME_ID* evidence_input_id* database_identifier chemical_formula smiles inchi chemical_name uri
    derivatized_form adduct_ion exp_mass_to_charge* charge* theoretical_mass_to_charge* spectra_ref*
    identification_method* ms_level* id_confidence_measure rank*""",
}
_PATTERNS = {
    r".*(mass|mass_to_charge|value|seconds)|abundance.*|id_confidence.*": r"-?\d+(\.\d+)?|NaN",
    r"SM._ID(_REFS)?|charge|rank": r"[1-9]\d*",
    r"adduct_ions?": r"\[\d*M([+-][\w\d]+)*\]\d*[+-]",
    r"spectra_ref": r"ms_run\[\d+\]:.+",
    r"best_id_confidence_measure|identification_method|ms_level": r"\[[^,]*,[^,]*,[^,]+,[^,]*\]",
}


def _unnumbered(names):
    return list(dict.fromkeys(re.sub(r"\[\d+\]", "", name) for name in names))


def _check_columns(kind, table):
    standard = [header for header in table if not header.startswith("opt_")]
    assert _unnumbered(standard) == _COLUMNS[kind].replace("*", "").split()
    assert all(re.fullmatch(r"opt_global_[A-Za-z0-9_\[\]:-]+", header) for header in table.columns[len(standard) :])
    assert table.columns.is_unique and table[f"{kind}_ID"].is_unique and (table != "").all(axis=None)
    assert (table[re.findall(r"(\w+)\*", _COLUMNS[kind])] != "null").all(axis=None)
    for header in standard:
        for pattern in (pattern for headers, pattern in _PATTERNS.items() if re.fullmatch(headers, header)):
            values = {value for cell in table[header] for value in cell.split("|")} - {"null"}
            assert all(re.fullmatch(pattern, value) for value in values), header


def _check_references(metadata, tables):
    molecules, features = tables["SML"], tables["SMF"]
    assays = [f"abundance_{key}" for key in metadata if re.fullmatch(r"assay\[\d+\]", key)]
    assert list(molecules.filter(like="abundance_assay")) == list(features.filter(like="abundance_assay")) == assays
    assert set(molecules["SMF_ID_REFS"]) == set(features["SMF_ID"])
    bars = molecules.loc[:, "database_identifier":"theoretical_neutral_mass"].map(lambda cell: cell.count("|"))
    assert (bars.nunique(axis=1) == 1).all()
    assert list(features["SME_ID_REF_ambiguity_code"] != "null") == ["|" in cell for cell in features["SME_ID_REFS"]]
    if "SME" in tables:
        evidence = tables["SME"]
        assert set("|".join(features["SME_ID_REFS"]).split("|")) - {"null"} == set(evidence["SME_ID"])
        assert evidence["database_identifier"].str.startswith(metadata["database[1]-prefix"] + ":").all()
        assert all(
            f"{run}-location" in metadata for run in re.findall(r"ms_run\[\d+\]", "".join(evidence["spectra_ref"]))
        )


@pytest.fixture(scope="session")
def read_mztab():
    """Checks a file against the specification's rules, and returns its metadata and its tables."""

    def read(path):
        head, *sections = (
            [line.split("\t") for line in block.strip("\n").split("\n")]
            for block in Path(path).read_text().split("\n\n")
        )
        metadata = {key: value for prefix, key, value in head if prefix == "MTD"}
        assert len(metadata) == len(head) and metadata["mzTab-version"] == "2.0.0-M"
        assert _unnumbered(metadata) == _METADATA.split()
        assert not re.search("MS:1000043|MS:1002888", str(metadata)), "only the children of these terms are allowed"
        assert [rows[0][0] for rows in sections] == ["SMH", "SFH", "SEH"][: len(sections)]
        tables = {}
        for kind, (header, *rows) in zip(_COLUMNS, sections, strict=False):
            assert {(row[0], len(row)) for row in rows} == {(kind, len(header))}
            tables[kind] = pd.DataFrame([row[1:] for row in rows], columns=header[1:])
            _check_columns(kind, tables[kind])
        _check_references(metadata, tables)
        return metadata, tables

    return read
