"""Fit the ranking's weights, on casmi-2016-tuning and on library spectra of held-out structures.

The two models must have been trained without the tuning case's answers and without those structures.
"""

import argparse
import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from cases import TUNING, Case, at_most, folder_study, held_out_studies, library_spectra, print_figures
from fit_ions import fit_ions
from fit_library import fit_library
from regression import RIDGE, log_ratio_slopes
from scipy.optimize import minimize, minimize_scalar
from scipy.special import expit, logit, logsumexp

from elute.options.ranking import RankingOptions
from elute.parallel import one_thread
from elute.ranking.evidence.coelution import SharedEvidence
from elute.ranking.evidence.retention import tempered
from elute.ranking.evidence.spectrum import over_energies
from elute.ranking.spectra.terms import SUPPORT_TERMS, TERMS, support_terms
from elute.ranking.weights import SHIPPED, Weights

_TUNING_WEIGHT = 5  # of a feature: its decoys are those that users really bring
_USUAL_OUTLIERS = 0.05


def feature_weights(case, lists):
    """0 for a list without its answer."""
    weight = case.table.weight.to_numpy() if "weight" in case.table else _TUNING_WEIGHT
    return np.nan_to_num(lists.best(case.right * weight))


def surprise(case, lists, log_odds):
    """The weighted log loss, and its gradient."""
    weight, only_right = feature_weights(case, lists), np.where(case.right, log_odds, np.nan)
    loss = weight @ np.nan_to_num(lists.log_total(log_odds) - lists.log_total(only_right))
    return loss, weight[lists.owner] * (lists.shares(log_odds) - lists.shares(only_right))


def surprise_with(case, standings, log_ratio):
    """The loss once this evidence is added."""
    lists, others = standings.lists, standings.log_odds
    return surprise(case, lists, others + np.nan_to_num(lists.centred(log_ratio, others)))[0]


def fit_spectrum(cases, weights):
    """With the weight of ionisation: a conditional logit, summed over the energies that suit each run."""
    runs, slopes = [], np.array([*(weights.spectrum[term] for term in TERMS), weights.ionisation["weight"]])
    for case in cases:
        standings = case.verdict(weights, case.evidence.keys() - {"precursor"}).standings
        measured = case.measurements.measured
        ionisation = np.nan_to_num(standings.lists.centred(measured["ionisation"]["log_ratio"], standings.log_odds))
        terms = np.insert(measured["spectrum"]["terms"].astype(float), len(TERMS), ionisation[:, None], axis=2)
        runs.append((case, standings.lists, standings.log_odds, terms))

    def objective(slopes, log_shares):
        loss, gradient = RIDGE * slopes @ slopes, 2 * RIDGE * slopes
        for (case, lists, others, terms), log_share in zip(runs, log_shares, strict=True):
            by_energy = terms @ slopes + log_share
            log_ratio = logsumexp(by_energy, 1)
            own, pull = surprise(case, lists, others + log_ratio)
            loss += own
            gradient += np.nansum((pull[:, None] * np.exp(by_energy - log_ratio[:, None]))[..., None] * terms, (0, 1))
        return loss, gradient

    for _ in range(2):  # each run's energies depend on the weights
        log_shares = [np.log(over_energies(terms @ slopes, lists, others)[1]) for _, lists, others, terms in runs]
        slopes = minimize(objective, slopes, (log_shares,), jac=True, options={"gtol": 0.1}).x
    return replace(
        weights,
        spectrum={**weights.spectrum, **dict(zip(TERMS, slopes[:-1], strict=True))},
        ionisation={**weights.ionisation, "weight": slopes[-1]},
    )


def fit_coelution(cases, weights):
    runs = [(case, case.verdict(weights, ["coelution", "retention"]).standings) for case in cases]

    def loss(weight):
        shared = SharedEvidence({"weight": weight})
        return sum(surprise_with(case, standings, shared.weigh({}, standings).log_ratio) for case, standings in runs)

    return replace(weights, coelution={"weight": minimize_scalar(loss, bounds=(0, 1), options={"xatol": 0.02}).x})


def fit_retention(case, weights):
    """With and without the case's standards; beside its spectra, and without them, as for another tool's list."""
    settings = [case.verdict(weights, ["retention", *more]).standings for more in ([], ["spectrum", "coelution"])]
    fits = [case.verdict(weights, anchors=anchors).findings["retention"].details for anchors in (True, False)]

    def as_weights(values):
        return {**weights.retention, "weight": values[0], "outliers": expit(values[1])}

    def loss(values):
        # A run of standards shows few outliers, and users' runs hold more: in-source fragments, for one.
        prior = 20 * _TUNING_WEIGHT * (values[1] - logit(_USUAL_OUTLIERS)) ** 2
        ratios = [tempered(one.log_density, as_weights(values)) for one in fits]
        return prior + sum(surprise_with(case, standings, ratio) for standings in settings for ratio in ratios) / 2

    return replace(weights, retention=as_weights(minimize(loss, [1.0, logit(_USUAL_OUTLIERS)]).x))


def fit_support(cases, weights):
    """Tells lists of several kinds and lengths from the same lists without their answers."""
    terms, is_listed, weight = [], [], []
    for case in cases:
        verdict, measured = case.verdict(weights), case.measurements.measured["spectrum"]
        lists, overlap = verdict.standings.lists, measured["overlap"]
        timed = verdict.findings["retention"].log_ratio if "retention" in case.evidence else np.zeros(len(overlap))
        by_row = np.nan_to_num(np.column_stack([support_terms(overlap, measured["peaks"]), timed != 0, timed]))
        only_strangers = case.right | np.asarray(case.table.get("stranger", False))
        for some in (only_strangers, at_most(case.table, 1), at_most(case.table, 8), True):
            short = some & ~np.isnan(overlap)
            has_both = (lists.total(short & case.right) > 0) & (lists.total(short & ~case.right) > 0)
            for listed, kept in ((True, short), (False, short & ~case.right)):
                shares = lists.shares(np.where(kept, verdict.standings.log_odds, np.nan))
                terms.append(np.column_stack([lists.total(shares * column) for column in by_row.T]))
                is_listed += [listed] * lists.count
                weight.append(feature_weights(case, lists) * has_both)
    *spectrum, constant, slope = log_ratio_slopes(np.concatenate(terms), np.array(is_listed), np.concatenate(weight))
    return replace(
        weights,
        spectrum={**weights.spectrum, **dict(zip(SUPPORT_TERMS, spectrum, strict=True))},
        retention={**weights.retention, "support": constant, "support_slope": slope},
    )


def fit(tuning, held_out, weights):
    cases = [tuning, *held_out]
    weights = fit_support(cases, fit_retention(tuning, fit_coelution(held_out, fit_spectrum(cases, weights))))
    counts = {"tuning_features": len(tuning.task.study.features), "candidates": sum(len(one.right) for one in cases)}
    return replace(weights, fitted_on=counts | {"library_features": sum(one.right.sum() for one in held_out)})


def report(tuning, held_out, weights):
    """On the cases that the weights were fitted to. Their structures are new to the models only."""
    print_figures(TUNING.name, tuning.ablation(weights))
    rows = {
        "with answers": [case.figures(weights) for case in held_out],
        "answers removed": [case.where(~case.right).figures(weights) for case in held_out],
    }
    totals = {name: pd.DataFrame(own).drop(columns="Brier skill", errors="ignore").sum() for name, own in rows.items()}
    polarities = pd.Series([one.polarity for case in held_out for one in case.task.study.features])
    print_figures(f"held-out library spectra, {(polarities > 0).sum()} of them positive", totals)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("held_out", type=Path, help="a table of the structures that the spectrum model has not seen")
    parser.add_argument("--spectrum-model", type=Path, required=True)
    parser.add_argument("--retention-model", type=Path, required=True)
    parser.add_argument("--most-decoys", type=int, default=400, help="in a list of the tuning case")
    parser.add_argument("--out", type=Path, default=SHIPPED)
    args = parser.parse_args()
    logging.getLogger("elute").setLevel(logging.ERROR)
    options = RankingOptions(spectrum_model=args.spectrum_model, retention_model=args.retention_model)
    library, weights = library_spectra(args.held_out), Weights.read()
    ionisation = {"weight": weights.ionisation["weight"], **fit_ions(library)}
    weights = replace(weights, ionisation=ionisation, library=fit_library(library))
    study, files = folder_study(TUNING, args.most_decoys)
    tuning = Case.measured(study, replace(options, **files), weights)
    held_out = [Case.measured(study, options, weights) for study in held_out_studies(library)]
    with one_thread():
        weights = fit(tuning, held_out, weights)
        weights.write(args.out)
        report(tuning, held_out, weights)


if __name__ == "__main__":
    main()
