import pandas as pd
import pytest

import elute


def test_a_ranking_follows_the_specification_and_reads_back(examples, read_mztab):
    given = {"spectra": examples / "spectra.mgf", "method": examples / "method.yaml"}
    ranking = elute.rerank(examples / "candidates.tsv", out="ranked.mzTab", **given)
    _, tables = read_mztab("ranked.mzTab")
    assert tables["SME"]["rank"].astype(int).tolist() == ranking.table["elute_rank"].tolist()
    assert tables["SME"]["chemical_name"].tolist() == ranking.table["name"].tolist()
    assert tables["SML"]["smiles"].str.split("|").str[0].isin(ranking.table.query("elute_rank == 1")["smiles"]).all()
    seconds = tables["SMF"]["retention_time_in_seconds"].astype(float)
    assert seconds.tolist() == pytest.approx((60 * ranking.features["rt"]).tolist())

    again = elute.rerank("ranked.mzTab", without=["precursor", "ionisation", "coelution"])
    assert again.table["rank_before"].tolist() == ranking.table["elute_rank"].tolist()
    assert again.features["rt"].tolist() == pytest.approx(ranking.features["rt"].tolist())


def test_awkward_rows_keep_the_file_valid(read_mztab):
    table = pd.DataFrame(
        {
            "feature_id": ["a", "a", "b|1", "c"],
            "mz": [90.055, 90.055, 104.107, None],
            "adduct": ["M+H", "M+H", "[M + H]+", ""],
            "name": ["L|alanine", "D\talanine", "=choline", ""],
            "smiles": [
                "C[C@H](N)C(=O)O",
                "C[C@@H](N)C(=O)O",
                "InChI=1S/C5H14NO/c1-6(2,3)4-5-7/h7H,4-5H2,1-3H3/q+1",
                "C(",
            ],
            "größe (µm)": [1e-9, None, 2, 3],
            "größe [µm]": "x\ny",
        }
    )
    elute.rerank(table, out="ranked.mztab")
    _, tables = read_mztab("ranked.mztab")
    assert tables["SML"]["chemical_name"].tolist() == ["L/alanine|D alanine", "'=choline", "null"]
    assert tables["SME"]["adduct_ion"].tolist() == ["[M+H]1+", "[M+H]1+", "[M]1+", "null"]
    assert tables["SME"]["theoretical_mass_to_charge"].tolist() == ["90.054955", "90.054955", "104.106990", "NaN"]
    assert tables["SME"]["inchi"].str.startswith("InChI").tolist() == [False, False, True, False]


def test_features_without_candidates_are_listed(examples, read_mztab):
    elute.annotate(examples / "spectra.mgf", database=["Cn1cnc2c1c(=O)n(C)c(=O)n2C"], out="found.mzTab")
    _, tables = read_mztab("found.mzTab")
    assert len(tables["SMF"]) == (examples / "spectra.mgf").read_text().count("BEGIN IONS")
    assert set(tables["SML"]["chemical_formula"]) == {"C8H10N4O2", "null"}


def test_a_sirius_project_becomes_mztab(data, read_mztab):
    ranking = elute.rerank(data / "formats/sirius/sirius4_deet", out="deet.mzTab")
    assert len(read_mztab("deet.mzTab")[1]["SME"]) == len(ranking.table)
