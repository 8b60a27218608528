"""The evidence from which ions a candidate forms, alone and together."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from elute.chem.structures import Structures
from elute.ranking.groups import functional_groups

ACID, ESTER = "CCCCCC(=O)O", "CCCCC(=O)OC"


def bare(spectrum):
    return replace(spectrum, mz=np.array([spectrum.precursor_mz]), intensity=np.ones(1))


def test_functional_groups_are_found_in_a_batch():
    expected = {
        "CC(=O)Nc1ccc(O)cc1": {"phenol", "acid", "anilide", "amide", "donor", "nitrogen", "arene"},
        "CCCC": set(),
        "CN(C)CC(=O)O": {"carboxylic_acid", "acid", "donor", "amine", "nitrogen"},
        "COC(=O)CC(C)=O": {"ester", "ketone"},
        "Clc1ncccc1[N+](=O)[O-]": {"halogen", "nitro", "imine", "nitrogen", "arene"},
        "NS(=O)(=O)CCOCCO": {"sulfonamide", "ether", "alcohol", "donor", "nitrogen"},
    }
    groups = functional_groups(Structures.parse(expected))
    assert {text: {name for name, has in groups.items() if has[at]} for at, text in enumerate(expected)} == expected


@pytest.mark.parametrize(("adduct", "ranks"), [("[M-H]-", [1, 2]), ("[M+H]+", [2, 1])])
def test_an_acid_is_likelier_than_its_ester_in_negative_mode_only(rerank, spectrum_of, adduct, ranks):
    rows = pd.DataFrame({"feature_id": "F", "smiles": [ACID, ESTER]})
    assert rerank(rows, spectra=[bare(spectrum_of("F", ACID, adduct))]).table.elute_rank.tolist() == ranks
    assert rerank(rows.assign(adduct=adduct)).table.elute_rank.tolist() == [1, 1]


@pytest.mark.parametrize(
    ("adduct", "later_min", "is_shared"), [("[M+Na]+", 0.03, True), ("[M+Na]+", 0.5, False), ("[M+H]+", 0.03, False)]
)
def test_another_ion_at_the_same_time_lends_its_evidence(study, spectrum_of, adduct, later_min, is_shared):
    own, first = study.candidates[study.candidates.feature_id == "F7"], study.spectra[7]
    second = replace(bare(spectrum_of("G", own.smiles.iloc[0], adduct)), rt_min=first.rt_min + later_min)
    rows = pd.concat([own, own.assign(feature_id="G")], ignore_index=True)
    table = study.rerank(rows, spectra=[first, second], without="ionisation").table.query("feature_id == 'G'")
    assert (table.elute_rank == 1).tolist() == (table.right | (not is_shared)).tolist()
    assert table.evidence_coelution.notna().all() == is_shared
