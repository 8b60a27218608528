"""Print the ranking's figures. Nothing may be chosen by them: these cases are for scoring only."""

import argparse
import logging
import time
from pathlib import Path

import pandas as pd
from cases import DATA, Case, bench, folder_study, print_figures

import elute
from elute.options.ranking import RankingOptions
from elute.ranking.weights import Weights
from elute.studies import load_study

SIRIUS = DATA / "formats" / "sirius"
DEET = "CCN(CC)C(=O)c1cccc(C)c1"


def ablation(name, models):
    """The case is measured once, and weighed with and without each kind of evidence."""
    folder, weights = DATA / "annotation-cases" / name, Weights.read()
    answers = pd.read_csv(folder / "answers.tsv", sep="\t", index_col="feature_id")
    study, files = folder_study(folder)
    options = RankingOptions(**files, **models)
    case = Case.measured(study, options, weights)
    before = bench.figures(case.table.assign(before=case.table.get("score", 0.0)), "before", answers)
    rows = {"before": before, **case.ablation(weights)}
    if "spectrum" in case.evidence:
        # With no fragments and no times, as --blind gives them, only the precursor and its polarity speak.
        rows["--blind"] = case.figures(weights, without=["spectrum", "coelution", "retention"])
        strong = bench.with_strong_score(case.table, answers)
        rows["--strong-score, before"] = bench.figures(strong, "score", answers)
        rows["--strong-score"] = Case.measured(load_study(strong, folder / "spectra.mgf"), options, weights).figures(
            weights
        )
    print_figures(name, rows)


def sirius(models):
    study, start = SIRIUS / "study_dbgi", time.perf_counter()
    files = {"spectra": study / "features_ms2.mgf", "method": study / "method.yaml", "gradient": study / "gradient.tsv"}
    ranking = elute.rerank(study / "project", **files, **models)
    seconds, table = time.perf_counter() - start, ranking.table.assign(feature=ranking.study.candidates.feature_ids)
    hits = pd.read_csv(
        next((study / "project").glob("compound_identifications*.tsv")), sep="\t", dtype={"featureId": str}
    )
    hits = hits[pd.to_numeric(hits.ConfidenceScore, errors="coerce") >= 0.64]
    ranks = table.groupby(["feature", "InChIkey2D"]).elute_rank.min()
    ranks = ranks.reindex(zip(hits.featureId, hits.InChIkey2D, strict=True)).dropna()
    print(f"\nstudy_dbgi: {len(table):,} candidates in {seconds:.1f} s")
    print(f"{(ranks == 1).sum()} of {len(ranks)} hits with a confidence of 0.64 or more stay first")
    print({name: round(value, 4) for name, value in ranking.fitted.items()})

    ranking = elute.rerank(SIRIUS / "sirius4_deet", **models)
    answers = pd.DataFrame({"feature_id": [ranking.study.candidates.feature_ids[0]], "smiles": DEET})
    deet = elute.rerank(SIRIUS / "sirius4_deet", answers=answers, **models).features.iloc[0]
    print(f"\nsirius4_deet: DEET goes from rank {deet.answer_rank_before} to {deet.answer_rank} of {deet.candidates}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=["sirius", "bach-2018", "casmi-2016"])
    parser.add_argument("--spectrum-model", type=Path)
    parser.add_argument("--retention-model", type=Path)
    args = parser.parse_args()
    logging.getLogger("elute").setLevel(logging.ERROR)
    models = {"spectrum_model": args.spectrum_model, "retention_model": args.retention_model}
    for name in args.cases:
        sirius(models) if name == "sirius" else ablation(name, models)


if __name__ == "__main__":
    main()
