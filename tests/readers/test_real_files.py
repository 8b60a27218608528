import shutil

import numpy as np
import pandas as pd
import pytest

from elute.errors import InputError
from elute.notes import listening
from elute.studies import load_study, read_candidates

NONE = np.nan
# File: rows, features, and the first row's feature, time in seconds and score.
FILES = {
    "sirius/study_dbgi/project": (12228, 379, "1", 30.24, -244.5265),
    "sirius/study_dbgi/project/compound_identifications.tsv": (528, 528, "189", 121.15, -0.3242),
    "sirius/study_dbgi/project_zipped_sample": (15, 1, "115", 91.39, -79.1744),
    "sirius/sirius4_deet": (1000, 1, "1_M191_R355_339_unknownCompound", NONE, -36.1807),
    "sirius/sirius4_deet/compound_identifications.tsv": (5, 5, "2_M206_R313_422_unknownCompound", NONE, -118.5952),
    "sirius/sirius5_project_no_rt": (760, 15, "1", NONE, -35.9529),
    "sirius/sirius5_project_no_rt/compound_identifications.tsv": (15, 15, "7", NONE, -40.2615),
    "sirius/sirius5_project_no_rt/compound_identifications_all.tsv": (760, 15, "7", NONE, -40.2615),
    "sirius/sirius5_project_no_rt/1_example_spectra_mini_FEATURE_1/structure_candidates.tsv": (
        3,
        1,
        "1",
        NONE,
        -35.9529,
    ),
    "sirius/sirius5_project_no_rt/report.mztab": (32, 18, "4", NONE, NONE),
    "sirius/sirius6_all": (479, 14, "15", 9.66, -97.785),
    "sirius/sirius6_all/denovo_structure_identifications_all.tsv": (2138, 14, "15", 9.66, -85.821),
    "sirius/study_mapp257/structure_identifications.tsv": (212, 212, "3", 31.5, -175.477),
    "sirius/galaxy/annotation_generic.tsv": (5, 5, "MZ:86.0606", NONE, -118.2251),
    "metfrag/galaxy/winter_pos.tabular": (44, 3, "1", NONE, 1),
    "metfrag/native": (102, 3, "Training-048", NONE, 0),
    "metfrag/native/Training-048.csv": (100, 1, "Training-048", NONE, 0),
    "metfrag/native/dataset_79.dat": (1, 1, "dataset_79", NONE, 1),
    "gnps/gnps_output_example_sub.tsv": (7, 7, "58", 285.83, 0.9908),
    "msdial/v5/HeightShort.txt": (295, 295, "0", 1166.76, 0.94),
    "msdial/v5/Height_MSDIAL.ver5.2.240424-short.txt": (31, 31, "0", 44.28, NONE),
    "msdial/old/Metabolite_profile_showcase.txt": (200, 200, "0", 847.8, NONE),
    "mzmine/mzmine4_full/mzmine4_ann.csv": (3, 3, "120", 54.138, 0.87),
    "mztab-m/manual_null_MTBLS263.mztab": (136, 130, "rt12.8mz428.03564", 768, -1),
    "mztab-m/msdial_5.5.251021GUI_Height_zenodo14263441.mztab": (245, 245, "3", 235.563, 1.7147),
    "openms/AccurateMassSearchEngine_output1_featureXML.mzTab": (25, 10, "1", 281.25, -2.4795),
    "openms/AccurateMassSearchEngine_output1_mztabm_featureXML.mzTab": (
        25,
        10,
        "mass=160.07500553925999,rt=281.25",
        281.25,
        -4.2781,
    ),
}


@pytest.fixture
def formats(data):
    return data / "formats"


@pytest.mark.parametrize("name", FILES)
def test_rows_ids_times_and_scores(formats, name):
    rows, features, first_id, *numbers = FILES[name]
    read = read_candidates(formats / name)
    assert (len(read.table), len(set(read.feature_ids)), read.feature_ids[0].split()[0]) == (rows, features, first_id)
    assert [read.rt_min[0] * 60, read.scores[0]] == pytest.approx(numbers, abs=1e-3, nan_ok=True)
    assert not any(read.remarks)


@pytest.mark.parametrize(
    ("candidates", "spectra", "joined", "features"),
    [
        ("sirius/study_dbgi/project", "sirius/study_dbgi/features_ms2.mgf", 379, 678),
        ("sirius/study_dbgi/project/compound_identifications.tsv", "sirius/study_dbgi/sirius.mgf", 528, 678),
        ("sirius/study_dbgi/project_zipped_sample", None, 1, 3),
        ("sirius/sirius4_deet", None, 1, 1),
        ("sirius/sirius5_project_no_rt", None, 15, 19),
        ("sirius/sirius6_all", "sirius/sirius6_all/example_spectra_mini.mgf", 14, 24),
        ("sirius/study_mapp257", "mzmine/study_mapp257/mapp_batch_00257_sirius.mgf", 212, 290),
        ("sirius/galaxy/annotation_generic.tsv", "sirius/galaxy/generic.msp", 5, 11),
        ("metfrag/galaxy/winter_pos.tabular", "metfrag/galaxy/winter_pos.msp", 3, 3),
        ("metfrag/native", None, 0, 4),
        ("msdial/v5/HeightShort.txt", "msdial/v5/MspShort.msp", 283, 295),
        ("msdial/v5/HeightShort.txt", None, 283, 295),
        # These two are of different runs, though their ids overlap.
        (
            "sirius/sirius5_project_no_rt/compound_identifications_all.tsv",
            "sirius/sirius6_all/example_spectra_mini.mgf",
            0,
            39,
        ),
        ("../annotation-cases/casmi-2016/candidates.tsv", "../annotation-cases/casmi-2016/spectra.mgf", 208, 208),
    ],
)
def test_joins(formats, candidates, spectra, joined, features):
    study = load_study(formats / candidates, spectra and formats / spectra)
    assert sum(bool(one.spectra and len(one.rows)) for one in study.features) == joined
    assert len(study.features) == features
    assert sorted(np.concatenate([one.rows for one in study.features])) == list(range(len(study.candidates.table)))


def test_mass_and_time_find_the_spectra_that_the_ids_name(formats):
    table = pd.read_csv(formats / "sirius/study_mapp257/structure_identifications.tsv", sep="\t", dtype=str)
    study = load_study(table.drop(columns="mappingFeatureId"), formats / "mzmine/study_mapp257/mapp_batch_00257.mgf")
    pairs = [
        (table["mappingFeatureId"][one.rows[0]], one.spectra[0].id)
        for one in study.features
        if len(one.rows) and one.spectra
    ]
    assert len(pairs) >= 0.95 * len(table)
    assert all(stated == found for stated, found in pairs)


def test_mzml_scans_reach_the_pesticides_that_have_them(formats):
    listed = pd.read_csv(formats / "mzml/CONTENTS.tsv", sep="\t").assign(smiles="C").reset_index(names="feature_id")
    study = load_study(listed, formats / "mzml/AssayGeneratorMetabo_input.mzML")
    assert [bool(one.spectra) for one in study.features] == (listed["ms2_scans_within_0.01Da_8s"] > 0).tolist()


@pytest.mark.parametrize("name", ["sirius5_project_no_rt", "study_dbgi/project_zipped_sample"])
def test_a_project_in_one_zip_reads_like_its_folder(formats, tmp_path, name):
    folder = formats / "sirius" / name
    zipped = read_candidates(shutil.make_archive(tmp_path / "project", "zip", folder.parent, folder.name))
    assert zipped.table.equals(read_candidates(folder).table)
    assert any(len(spectrum.mz) for spectrum in zipped.spectra)


def test_sirius_library_matches_are_hits(formats):
    headers = pd.read_csv(formats / "sirius/sirius6_all/spectral_matches_all.tsv", sep="\t").columns
    simulated = {"providedFeatureId": "7", "referenceSmiles": "CCO", "similarity": 0.9, "retentionTimeInMinutes": 1.5}
    hits = read_candidates(pd.DataFrame([simulated], columns=headers), as_hits=True)
    assert (hits.feature_ids, hits.structures, *hits.scores, *hits.rt_min) == (["7"], ["CCO"], 0.9, 1.5)


def test_msdials_word_for_nothing_is_no_structure(formats):
    assert not any(read_candidates(formats / "msdial/old/Metabolite_profile_showcase.txt").structures)


def test_users_columns_come_back_unchanged(formats):
    path = formats / "sirius/sirius6_all/structure_identifications_all.tsv"
    assert read_candidates(path).table.equals(pd.read_csv(path, sep="\t", dtype=object, keep_default_na=False))


@pytest.mark.parametrize(("name", "is_top_only"), [("study_mapp257", True), ("sirius6_all", False)])
def test_a_top_1_export_is_told_how_to_export_more(formats, name, is_top_only):
    with listening() as said:
        read_candidates(formats / "sirius" / name)
    assert any("--top-k-summary" in note for note in said) == is_top_only


def test_minutes_under_a_header_of_seconds_are_said_and_checked_against_the_gradient(formats):
    path = formats / "mztab-m/msdial_5.5.251021GUI_Height_zenodo14263441.mztab"
    with listening() as said:
        load_study(path, run_min=10)
    assert "read as minutes" in said[0]
    with pytest.raises(InputError, match="do not fit the 10 min gradient"):
        load_study(path, rt_unit="s", run_min=10)


def test_the_option_gives_metfrags_times_their_unit(formats):
    assert read_candidates(formats / "metfrag/galaxy/winter_pos.tabular", rt_unit="s").rt_min[0] == pytest.approx(
        12.0142
    )


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("metfrag/native/dataset_76.dat", "is empty"),
        ("mztab-m/manual_null_null_minimal_example.mztab", "holds no candidates"),
        ("sirius/study_mapp257/denovo_structure_identifications.tsv", "holds no candidates"),
        ("sirius/sirius6_all/formula_identifications_all.tsv", "no smiles or inchi column"),
        ("mzmine/mzmine3_full/mzmine3.9.0.csv", "no structures"),
        ("mzmine/study_mapp257/mapp_batch_00257_quant.csv", "no smiles or inchi column"),
        ("mzmine/study_mapp257/mapp_batch_00257.mgf", "holds spectra"),
        ("sirius/sirius6_all/spectral_matches_all.tsv", "holds no candidates"),
        ("mzmine/mzmine4_full/mzmine4.5.37.csv", "no structures"),
        ("openms/AssayGeneratorMetabo_ams_input.featureXML", "give it to EluteRerank"),
        ("openms/GNPSExport_cons1.consensusXML", "give it to EluteRerank"),
        ("standards", "neither a SIRIUS project"),
        ("absent", "does not exist"),
    ],
)
def test_files_without_candidates_get_their_cause(formats, name, cause):
    with pytest.raises(InputError, match=cause):
        read_candidates(formats / name)
