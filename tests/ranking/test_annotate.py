"""`annotate` on a simulated run."""

from dataclasses import replace

import pandas as pd
import pytest
from rdkit import Chem

import elute
from elute import InputError
from elute.ranking import database


@pytest.fixture
def annotate(study, toys, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return lambda source, spectra=None, **options: elute.annotate(
        spectra or study.spectra, database=source, **toys, **options
    )


@pytest.fixture
def structures(study, tmp_path):
    texts = [*study.candidates.smiles.unique(), "C[N+](C)(C)CCO.[Cl-]", "not a structure"]
    path = tmp_path / "structures.csv"
    pd.DataFrame({"id": [f"{at:04}" for at in range(len(texts))], "smiles": texts}).to_csv(path, index=False)
    return path


def test_it_ranks_as_rerank_does(study, annotate, structures):
    ranking = annotate(structures, adduct="[M+H]+")
    reranked = study.rerank(study.candidates.assign(adduct="[M+H]+")).table
    columns = ["feature_id", "smiles", "elute_rank", "elute_score", "elute_probability"]
    pd.testing.assert_frame_equal(ranking.table[columns], reranked[columns], check_dtype=False)
    assert ranking.table.id[0] == "0000"
    assert any("1 of the database's" in note for note in ranking.notes)


def test_adducts_charges_and_the_tolerance(annotate, structures, spectrum_of):
    sodiated = spectrum_of("sodiated", "CCCOCCCCCN", "[M+Na]+")
    spectra = [
        sodiated,
        spectrum_of("formate", "CCCOCCCCCN", "[M+HCOO]-"),
        replace(sodiated, id="choline", precursor_mz=104.107),
        replace(sodiated, id="far", precursor_mz=sodiated.precursor_mz + 0.003),
    ]
    table = annotate(structures, spectra).table
    found = table.groupby("feature_id").elute_adduct.first().dropna().to_dict()
    assert found == {"sodiated": "[M+Na]+", "formate": "[M+HCOO]-", "choline": "[M]+"}
    assert table.iloc[-1][["feature_id", "status"]].tolist() == ["far", "no structure within 10 ppm"]
    assert annotate(structures, spectra, ppm=20).features.candidates.min() > 0


def test_a_run_without_any_candidate_lists_its_features(study, annotate, tmp_path):
    annotate(["c1ccccc1"], out=tmp_path / "out.tsv", method={"mode": "RP"})
    assert pd.read_csv(tmp_path / "out.tsv", sep="\t").feature_id.tolist() == [one.id for one in study.spectra]


def test_the_index_is_reused_until_the_database_changes(annotate, structures, monkeypatch):
    builds, build = [], database._build
    monkeypatch.setattr(database, "_build", lambda *given: builds.append(build(*given)))
    first = annotate(structures).table
    pd.testing.assert_frame_equal(annotate(structures).table, first)
    assert len(builds) == 1
    structures.write_text(structures.read_text() + "new,CC(C)(C)C(N)C(C)(C)O\n")
    assert "new" in set(annotate(structures).table.id)


def test_a_damaged_index_is_rebuilt(annotate, structures, tmp_path):
    first = annotate(structures).table
    (index,) = (tmp_path / "cache" / "elute").iterdir()
    index.write_bytes(index.read_bytes()[:5000])
    pd.testing.assert_frame_equal(annotate(structures).table, first)


def test_it_works_without_a_writable_cache(annotate, structures, tmp_path):
    (tmp_path / "cache").write_text("a file, so that no folder can be made here")
    ranking = annotate(structures)
    assert any("--index-folder" in note for note in ranking.notes)
    assert ranking.features.candidates.min() > 0


def test_an_sdf_is_a_database(study, annotate, tmp_path):
    with Chem.SDWriter(str(tmp_path / "structures.sdf")) as writer:
        for smiles in study.candidates.smiles[study.candidates.feature_id == "F0"]:
            writer.write(Chem.MolFromSmiles(smiles))
    assert annotate(tmp_path / "structures.sdf", study.spectra[:1]).features.candidates.tolist() == [9]


def test_a_database_without_structures_is_refused(annotate):
    with pytest.raises(InputError, match="no usable structure"):
        annotate(["?"])
