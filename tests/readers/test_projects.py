"""Made-up SIRIUS projects, for what the real ones do not show."""

import pytest

from elute.errors import InputError
from elute.studies import load_study


def add_compound(project, folder, info):
    (project / folder).mkdir()
    (project / folder / "compound.info").write_text(info)
    (project / folder / "structure_candidates.tsv").write_text(
        'CSI:FingerIDScore\tname\tsmiles\n-9\t"a\tCCO\n-5\tb\tCOC'
    )


def test_features_of_two_input_files_that_share_an_id_stay_apart(tmp_path):
    add_compound(tmp_path, "10_neg_7", "ionMass\t45.03\nfeatureId\t7\n")
    add_compound(tmp_path, "2_pos_7", "ionMass\t47.05\nfeatureId\t7\nrt\t90.0:NaN,NaN\n")
    add_compound(tmp_path, "3_pos_8", "ionMass\t47.05\n")
    study = load_study(tmp_path)
    assert [feature.id for feature in study.features] == ["2_pos_7", "8", "10_neg_7"]
    assert study.features[0].rt_min == 1.5
    assert study.candidates.table["name"].tolist() == ['"a', "b"] * 3


def test_a_sirius_6_project_is_told_to_export(tmp_path):
    (tmp_path / "study.sirius").write_bytes(b"H:2,block:\0\0")
    with pytest.raises(InputError, match=r"only SIRIUS opens.*--top-k-summary"):
        load_study(tmp_path / "study.sirius")
