"""`rerank` on simulated studies."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from elute import InputError
from elute.ranking import measuring

METHOD = {"mode": "RP"}
IRON = "[Fe+2].c1cc[cH-]c1.c1cc[cH-]c1"


def alone_first(table):
    """The share of features whose answer leads, with no tie."""
    leaders = table[table.elute_rank == 1].groupby("feature_id").right
    return (leaders.all() & (leaders.size() == 1)).mean()


def test_spectra_find_the_answers_and_every_row_comes_back(study):
    given = study.candidates.set_index(study.candidates.index[::-1] * 3)
    table = study.rerank(given).table
    pd.testing.assert_frame_equal(table[given.columns], given)
    assert list(table.columns[3:6]) == ["elute_rank", "elute_score", "elute_probability"]
    assert table.columns[-1] == "status"
    assert set(table.status) == {"ok"}
    assert set(table.elute_adduct) == {"[M+H]+"}
    assert alone_first(table) > 0.9
    assert table.groupby("feature_id").elute_probability.sum().max() <= 1
    assert table.elute_score.to_numpy() == pytest.approx(table.filter(like="evidence_").sum(axis=1), abs=1e-3)


def test_a_precursor_peak_alone_says_nothing(study):
    table = study.without_fragments().rerank(without="ionisation").table
    assert set(table.elute_rank) == {1}
    assert table.evidence_spectrum.isna().all()
    assert set(table.status) == {"the spectrum has no fragments"}


def test_results_depend_on_neither_row_order_nor_cores(study, monkeypatch):
    monkeypatch.setattr(measuring, "CHUNK_STRUCTURES", 50)
    given = study.candidates.assign(score=np.random.default_rng(0).normal(size=len(study.candidates)))
    plain = study.rerank(given, method=METHOD).table
    shuffled = study.rerank(given.sample(frac=1, random_state=0), spectra=study.spectra[::-1], method=METHOD, jobs=2)
    pd.testing.assert_frame_equal(shuffled.table.sort_index(), plain, check_exact=True)


def test_stereoisomers_tie_and_share_one_probability(rerank, spectrum_of):
    texts = ["CCC[C@H](O)CCCN", "CCC[C@@H](O)CCCN", "CCCC(O)CCCN", "CCCOCCCCN"]
    spectra = [spectrum_of("F", texts[0])]
    table = rerank(pd.DataFrame({"feature_id": "F", "smiles": texts, "score": [3, 1, 2, 2]}), spectra=spectra).table
    alone = rerank(pd.DataFrame({"feature_id": "F", "smiles": texts[2:], "score": [3, 2]}), spectra=spectra).table
    assert table.elute_rank.tolist() == [1, 1, 1, 4]
    assert table.elute_probability[:3].tolist() == pytest.approx([alone.elute_probability[0] / 3] * 3, abs=1e-5)


@pytest.mark.parametrize("odd", ["not a structure", "", IRON, "C" * 250])
def test_a_candidate_that_cannot_be_scored_keeps_its_standing(study, odd):
    own = study.candidates[study.candidates.feature_id == "F3"].assign(score=0.0)
    rows = pd.concat([own, pd.DataFrame({"feature_id": ["F3"], "smiles": odd, "score": 0.0})], ignore_index=True)
    table = study.rerank(rows).table
    assert table.elute_score.iloc[-1] == 0
    assert table.elute_probability.iloc[-1] == pytest.approx(table.elute_probability.mean(), rel=1e-3)
    assert table.status.iloc[-1] != "ok"
    rows.loc[len(own), "score"] = 100.0
    assert study.rerank(rows).table.elute_rank.iloc[-1] == 1


def test_a_list_without_one_usable_structure_is_ranked_by_its_score(study):
    rows = pd.DataFrame({"feature_id": "F0", "smiles": ["?", IRON], "score": [1, 2]})
    assert study.rerank(rows, method=METHOD).table.elute_rank.tolist() == [2, 1]


@pytest.mark.parametrize("adduct", ["[M+Na]+", "[M+NH4]+", "[M+HCOO]-", "[M-H]-"])
def test_the_adduct_is_inferred(simulate, adduct):
    assert set(simulate(3, adduct=adduct).rerank().table.elute_adduct) == {adduct}


def test_a_dimer_keeps_its_row_and_its_mass_evidence(rerank, spectrum_of):
    dimer = replace(spectrum_of("F", "CCCOCCCCN"), precursor_mz=263.2693)
    table = rerank(pd.DataFrame({"feature_id": "F", "smiles": ["CCCOCCCCN", "CCCOCCCCO"]}), spectra=[dimer]).table
    assert table.elute_rank.tolist() == [1, 2]
    assert table.elute_adduct[0] == "[2M+H]+"
    assert table.status.tolist() == ["dimers are not predicted", "its mass does not fit the precursor"]


@pytest.mark.parametrize("label", ["[M]+", "[M + H]+", ""])
def test_choline_is_its_own_ion(rerank, label):
    rows = pd.DataFrame({"feature_id": ["F"], "smiles": "C[N+](C)(C)CCO", "adduct": label, "precursor_mz": 104.107})
    row = rerank(rows).table.iloc[0]
    assert (row.elute_adduct, row.status) == ("[M]+", "ok")
    assert abs(row.mass_error_ppm) < 2


def test_the_runs_mass_error_and_energy_are_found(simulate):
    ranking = simulate(offset_ppm=12, width_ppm=4, energy=58).rerank()
    fitted = ranking.fitted
    assert fitted["spectrum offset_ppm"] + fitted["spectrum offset_da"] / 150e-6 == pytest.approx(12, abs=2)
    assert fitted["spectrum width_ppm"] == pytest.approx(4, abs=0.7)
    assert fitted["precursor offset_ppm"] == pytest.approx(10, abs=2)
    assert fitted["spectrum energy_factor"] > 1.1 > simulate(energy=25).rerank().fitted["spectrum energy_factor"]
    assert alone_first(ranking.table) > 0.9


def test_spectra_at_unit_resolution_are_scored_with_a_warning(simulate):
    ranking = simulate(width_ppm=400).rerank()
    assert any("not accurate" in note for note in ranking.notes)
    assert alone_first(ranking.table) > 0.7


def test_probabilities_fall_when_the_answers_are_removed(study):
    full = study.rerank().features
    robbed = study.rerank(study.candidates[~study.candidates.right]).features
    assert robbed.leader_probability.mean() < full.leader_probability.mean() - 0.1
    assert robbed.none_probability.mean() > full.none_probability.mean()


def test_lone_candidates_that_explain_no_peak_are_doubted(study):
    answers = study.candidates[study.candidates.right]
    fitting = study.rerank(answers).table
    foreign = [replace(one, mz=np.where(one.mz < one.precursor_mz - 1, one.mz + 0.6, one.mz)) for one in study.spectra]
    unexplained = study.rerank(answers, spectra=foreign[:12] + study.spectra[12:]).table
    assert fitting.spectrum_overlap.min() > 0.8
    assert fitting.elute_probability.min() > 0.9
    assert unexplained.spectrum_overlap[:12].max() == 0
    assert unexplained.elute_probability[:12].max() < 0.3 < 0.6 < unexplained.elute_probability[12:].min()


def test_a_run_full_of_unknowns_leaves_a_good_fit_likely(simulate):
    study = simulate(96)
    foreign = [replace(one, mz=np.array([50.5, 61.5, 72.5, 83.5]), intensity=np.ones(4)) for one in study.spectra]
    ranking = study.rerank(study.candidates[study.candidates.right], spectra=study.spectra[:12] + foreign[12:])
    assert ranking.table.elute_probability[12:].max() < 0.1 < 0.7 < ranking.table.elute_probability[:12].min()
    assert any("seem to hold their answer" in note for note in ranking.notes)


def test_a_feature_without_a_spectrum_is_ranked_beside_the_others(study):
    table = study.rerank(spectra=study.spectra[1:]).table
    assert table.evidence_spectrum.isna().tolist() == (table.feature_id == "F0").tolist()


def test_no_candidate_of_the_right_mass_means_none_of_these(study):
    rows = pd.DataFrame({"feature_id": ["F0"], "smiles": "CCCCCCO", "precursor_mz": study.spectra[0].precursor_mz})
    assert study.rerank(rows).table.elute_probability[0] < 0.01


def test_the_scores_scale_follows_its_worth_and_not_its_unit(simulate):
    study = simulate(72)
    noise = np.random.default_rng(0).normal(size=len(study.candidates))

    def scale(scores):
        return study.rerank(study.candidates.assign(score=scores)).fitted["score log_odds_per_unit"]

    useful = scale(noise + 2.5 * study.candidates.right)
    assert useful == pytest.approx(2.5, rel=0.3)
    assert scale(50 * (noise + 2.5 * study.candidates.right) - 900) == pytest.approx(useful / 50)
    assert scale(noise) < 0.4


@pytest.mark.parametrize(("header", "cells"), [("Fit", ["20%", "56.8 %", "3%"]), ("Rank", ["2", "1", "3"])])
def test_percentages_and_ranks_serve_as_scores(rerank, header, cells):
    rows = pd.DataFrame({"feature_id": "F", "smiles": ["CCO", "CCN", "CCS"], header: cells})
    assert any(f"if {header!r} is that" in note for note in rerank(rows).notes)
    assert rerank(rows, column=f"score={header}").table.elute_rank.tolist() == [2, 1, 3]


def test_unreadable_scores_are_counted_aloud(rerank):
    rows = pd.DataFrame({"feature_id": "F", "smiles": ["CCO", "CCN", "CCS"], "score": ["1", "good", "fair"]})
    assert any("2 of 3 rows" in note and "'good'" in note for note in rerank(rows).notes)


def test_a_missing_score_is_neutral(rerank):
    scores = ["1", "0", "N/A", "-Infinity"]
    table = rerank(pd.DataFrame({"feature_id": "F", "smiles": ["CCO", "CCN", "CCS", "CCF"], "score": scores})).table
    assert table.elute_rank.tolist() == [1, 4, 2, 2]
    assert np.isfinite(table.elute_score).all()


def test_retention_from_standards_helps(study):
    bare = study.without_fragments()
    standards = pd.DataFrame({"smiles": ["CCO", "CCCCO", "CCCCCCCCO", "C" * 14], "rt": [4.0, 5.17, 7.51, 12.56]})
    table = bare.rerank(method=METHOD, anchors=standards).table
    assert (table.rt_low < table.rt_pred).all()
    assert table.elute_score[table.right].mean() > table.elute_score[~table.right].mean() + 0.1


def test_leaders_join_the_standards_unless_refused(study):
    first = study.candidates[study.candidates.right].iloc[0]
    standards = pd.DataFrame(
        {"smiles": ["CCO", "CCCCO", "C" * 14, first.smiles], "rt": [4.0, 5.17, 12.56, study.spectra[0].rt_min]}
    )

    def anchors(**options):
        ranking = study.rerank(method=METHOD, anchors=standards, **options)
        return [anchor.name for anchor in ranking.retention.retention.anchor_rows]

    joined, own = anchors(), anchors(no_leaders=True)
    assert len(own) == 4
    assert set(own) < set(joined)
    assert f"feature {first.feature_id}" not in joined  # the standard speaks for that structure


def test_leaders_become_anchors_but_no_feature_supports_itself(study):
    late = replace(study.spectra[0], rt_min=study.spectra[0].rt_min + 3)
    ranking = study.rerank(spectra=[late, *study.spectra[1:]], method=METHOD)
    assert "feature F0" in [anchor.name for anchor in ranking.retention.retention.anchor_rows]
    right = ranking.table[ranking.table.right]
    assert right.rt_pred.to_numpy() == pytest.approx([one.rt_min for one in study.spectra], abs=0.7)


@pytest.mark.parametrize(
    ("features", "options", "reason"), [(24, {}, "no --method"), (2, {"method": METHOD}, "a line needs four anchors")]
)
def test_retention_is_left_out_aloud(simulate, features, options, reason):
    ranking = simulate(features).rerank(**options)
    assert any(reason in note and "retention is left out" in note for note in ranking.notes)
    assert ranking.retention is None
    assert ranking.table.evidence_retention.isna().all()


def test_a_library_match_raises_a_candidate_and_a_mismatch_lowers_it(study, spectrum_of):
    own = study.candidates[study.candidates.feature_id == "F11"]
    right, wrong = own.smiles[own.right].iloc[0], own.smiles[~own.right].iloc[0]
    library = [replace(spectrum_of("L", smiles), structure=smiles) for smiles in (right, wrong)]
    library[1].mz[:-1] += 0.1
    table = study.rerank(own, library=library, without="spectrum").table.set_index("smiles")
    assert table.elute_rank[right] == 1
    assert table.library_cosine[right] > 0.99
    assert table.elute_rank[wrong] == len(table)


@pytest.mark.parametrize("column", ["smiles", "code"])
def test_answers_are_reported_and_change_nothing(study, column):
    given = study.candidates.assign(score=-np.arange(len(study.candidates)), code=study.candidates.smiles + "!")
    answers = given.loc[given.right & (given.feature_id != "F0"), ["feature_id", column]]
    ranking = study.rerank(given, answers=answers)
    pd.testing.assert_frame_equal(ranking.table.drop(columns="is_answer"), study.rerank(given).table)
    features = ranking.features.set_index("feature_id")
    assert ranking.table.is_answer.sum() == features.has_answer.sum() == 23
    assert features.answer_rank_before["F1"] == 6
    assert features.answer_rank["F1"] == 1


def test_a_mirror_shows_which_peaks_are_explained(study):
    rows = pd.concat([study.candidates, pd.DataFrame({"feature_id": ["F0"], "smiles": "?"})], ignore_index=True)
    right, unusable = study.rerank(rows).mirror_task([int(study.candidates.right.argmax()), len(rows) - 1])()
    assert unusable is None
    assert right.measured_mz[right.explains] == pytest.approx(right.predicted_mz, abs=0.002)
    assert right.predicted_intensity.max() == 1


def test_files_are_written_with_a_status_for_every_feature(study, tmp_path):
    rows = study.candidates[study.candidates.feature_id != "F0"].assign(status="mine")
    study.rerank(rows, out=tmp_path / "out.tsv", features_out=tmp_path / "features.csv")
    table, features = pd.read_csv(tmp_path / "out.tsv", sep="\t"), pd.read_csv(tmp_path / "features.csv", index_col=0)
    assert len(table) == len(rows)
    assert set(table.input_status) == {"mine"}
    assert features.status.ne("ok").tolist() == (features.index == "F0").tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"without": "spectra"}, "should name one of"),
        ({"evidence": "ccs"}, "no evidence 'ccs'"),
        ({"weights": __file__}, "no ranking weights"),
    ],
)
def test_bad_options_are_named(study, options, message):
    with pytest.raises(InputError, match=message):
        study.rerank(**options)
