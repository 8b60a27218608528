"""The shipped models on a real extract, where most lists do not hold their answer."""

import pandas as pd

import elute


def test_confident_hits_of_sirius_stay_first(data):
    study = data / "formats" / "sirius" / "study_dbgi"
    ranking = elute.rerank(
        study / "project",
        spectra=study / "features_ms2.mgf",
        method=study / "method.yaml",
        gradient=study / "gradient.tsv",
    )
    assert (len(ranking.table), ranking.features.candidates.gt(0).sum()) == (12_228, 379)
    hits = pd.read_csv(study / "project" / "compound_identifications.tsv", sep="\t", dtype={"featureId": str})
    hits = hits[pd.to_numeric(hits.ConfidenceScore, errors="coerce") >= 0.64]
    table = ranking.table.assign(featureId=ranking.study.candidates.feature_ids)
    ranks = table.merge(hits[["featureId", "InChIkey2D"]]).groupby("featureId").elute_rank.min()
    assert len(ranks) == 29
    assert (ranks == 1).mean() >= 0.9
    # Lists without their answer must not discredit the score.
    assert ranking.fitted["score log_odds_per_unit"] > 0.08
