import numpy as np
import pandas as pd
import pytest
from rdkit import Chem
from rdkit.Chem.Descriptors import ExactMolWt

from elute.chem.fingerprints import tanimoto
from elute.chem.formulas import ELECTRON_DA
from elute.chem.structures import Structures

SPELLINGS = {
    "amide": [
        "CC(=O)Nc1ccc(O)cc1",
        "CC(O)=Nc1ccc(O)cc1",
        "InChI=1S/C8H9NO2/c1-6(10)9-7-2-4-8(11)5-3-7/h2-5,11H,1H3,(H,9,10)",
    ],
    "thioamide": ["CC(=S)NC", "CC(S)=NC"],
    "azinone": ["O=c1cccc[nH]1", "Oc1ccccn1"],
    "azole": ["Cc1c[nH]cn1", "Cc1cnc[nH]1"],
    "guanine": ["Nc1nc2[nH]cnc2c(=O)[nH]1", "Nc1nc(O)c2[nH]cnc2n1", "N=c1nc(O)c2nc[nH]c2[nH]1"],
    "kekule": ["Cc1ccccc1O", "CC1=CC=CC=C1O", "CC1=C(O)C=CC=C1"],
    "acid salt": ["OC(=O)c1ccccc1", "[Na+].[O-]C(=O)c1ccccc1", "[Na]OC(=O)c1ccccc1"],
    "amine salt": ["CCNC", "CC[NH2+]C.[Cl-]", "Cl.CCNC"],
    "zwitterion and stereochemistry": ["CC(N)C(=O)O", "C[C@H]([NH3+])C(=O)[O-]", "[H]N([H])C(C)C(=O)O"],
    "nitro": ["C[N+](=O)[O-]", "CN(=O)=O"],
    "betaine": ["C[N+](C)(C)CC(=O)[O-]", "C[N+](C)(C)CC(=O)O.[Cl-]"],
}


@pytest.mark.parametrize("texts", SPELLINGS.values(), ids=SPELLINGS)
def test_all_spellings_give_one_graph(texts):
    structures = Structures.parse(texts)
    assert structures.usable.all()
    assert len(set(structures.keys)) == 1


@pytest.mark.parametrize("texts", [["CC(C)=O", "CC(O)=C"], ["Cc1ccccc1O", "Cc1cccc(O)c1"], ["CC(=O)NC", "COC(C)=N"]])
def test_isomers_stay_apart(texts):
    assert len(set(Structures.parse(texts).keys)) == 2


def test_only_permanent_charges_remain():
    assert Structures.parse(["C[N+](C)(C)CCO", "C[NH+](C)CCO", "CC(=O)[O-]"]).charges.tolist() == [1, 0, 0]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "no structure"),
        ("C1CC", "unreadable"),
        ("CC(C)(C)(C)C", "valence"),
        ("CCéO", "unreadable"),
        ("RYYVLZVUVIJVGH-UHFFFAOYSA-N", "InChIKey"),
        ("*CCO", "R group"),
        ("O=S(=O)(O)O", "no carbon"),
        ("C[Hg]Cl", "Hg"),
        ("C" * 129, "too large"),
    ],
)
def test_an_unusable_text_keeps_its_place_and_says_why(text, reason):
    structures = Structures.parse(["CCO", text, "CCN"])
    assert structures.usable.tolist() == [True, False, True]
    assert reason in structures.remarks[1]


@pytest.fixture(scope="module")
def molecules(data):
    texts = pd.read_csv(data / "speed.tsv", sep="\t").smiles.sample(1500, random_state=0)
    usable = texts[Structures.parse(texts).usable]
    assert len(usable) > 1480
    return list(map(Chem.MolFromSmiles, usable))


def test_atom_order_does_not_matter(molecules):
    first, second = (
        Structures.parse(Chem.MolToRandomSmilesVect(one, 1, randomSeed=seed)[0] for one in molecules) for seed in (1, 2)
    )
    assert first.keys == second.keys


def test_masses_are_rdkits(molecules):
    neutral = [
        one for one in molecules if not any(atom.GetFormalCharge() or atom.GetIsotope() for atom in one.GetAtoms())
    ]
    structures = Structures.parse(map(Chem.MolToSmiles, neutral))
    assert structures.masses_da == pytest.approx([ExactMolWt(one) for one in neutral], abs=ELECTRON_DA / 10)


def test_similarity_is_a_valid_covariance(molecules):
    prints = Structures.parse(map(Chem.MolToSmiles, molecules[:200])).fingerprints
    similarity = tanimoto(prints, prints)
    assert np.diag(similarity) == pytest.approx(1)
    assert np.linalg.eigvalsh(similarity.astype(float)).min() > -1e-5
    assert 0.03 < np.median(similarity) < 0.3
