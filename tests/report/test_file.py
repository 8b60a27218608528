"""What holds without a browser."""

import re

import numpy as np
import pandas as pd
import pytest
from rdkit import Chem

import elute
from elute.adapters.report import ranking
from elute.adapters.report.drawings import drawings
from elute.chem.structures import Structures


def test_a_drawing_holds_the_whole_structure(examples):
    odd = ["C", "C[N+](C)(C)CCO", "C12C3C4C1C5C2C3C45", "C#N", "c1cc2ccc3cccc4ccc(c1)c2c34", "C[As](C)(=O)O"]
    structures = Structures.parse([*pd.read_csv(examples / "structures.tsv", sep="\t").smiles, *odd])
    for smiles, drawing in zip(structures.smiles(), drawings(structures), strict=True):
        molecule, labels = Chem.RWMol(), {at: label for at, *label in drawing["labels"]}
        for at in range(len(drawing["points"])):
            symbol, hydrogens, charge = labels.get(at, ("C", 0, 0))
            atom = Chem.Atom(symbol)
            atom.SetFormalCharge(charge)
            atom.SetNumExplicitHs(hydrogens)
            atom.SetNoImplicit(at in labels)
            molecule.AddAtom(atom)
        for one, other, order in drawing["bonds"]:
            molecule.AddBond(one, other, Chem.BondType.values[order])
        Chem.SanitizeMol(molecule)
        assert Chem.CanonSmiles(Chem.MolToSmiles(molecule)) == Chem.CanonSmiles(smiles)


def test_a_bond_has_the_length_that_the_page_assumes():
    ethane, broken = drawings(Structures.parse(["CC", "C1C"]))
    assert np.linalg.norm(np.subtract(*ethane["points"])) == pytest.approx(30, abs=1)
    assert broken is None


def test_the_pictures_do_not_depend_on_the_number_of_cores(examples, tmp_path, monkeypatch):
    monkeypatch.setattr(ranking, "BLOCK_FEATURES", 12)
    found = []
    for jobs in (1, 2):
        path = tmp_path / f"{jobs}.html"
        elute.rerank(examples / "candidates.tsv", spectra=examples / "spectra.mgf", jobs=jobs, report=path)
        found.append(re.findall(r'class="block">(.*?)<', path.read_text("utf-8")))
    assert len(found[0]) == 3
    assert found[0] == found[1]


def test_an_interrupted_report_leaves_the_older_one(tmp_path, monkeypatch):
    def interrupt(structures):
        raise KeyboardInterrupt

    monkeypatch.setattr(ranking, "drawings", interrupt)
    path = tmp_path / "report.html"
    path.write_text("older")
    with pytest.raises(KeyboardInterrupt):
        elute.rerank(pd.DataFrame({"feature_id": ["f"], "smiles": ["CCO"]}), report=path)
    assert [one.read_text() for one in tmp_path.iterdir()] == ["older"]
