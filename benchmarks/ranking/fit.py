"""Fit the ranking's weights, on casmi-2016-tuning and on library spectra of held-out structures.

The two models must have been trained without the tuning case's answers and without those structures.
"""

import argparse
import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from cases import DATA, Case, at_most, folder_study, held_out_studies, library_spectra
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logsumexp

from elute.chem.structures import Structures
from elute.library_search import search_library
from elute.options.ranking import RankingOptions
from elute.ranking import probability
from elute.ranking.evidence import library
from elute.ranking.evidence.retention import tempered
from elute.ranking.evidence.spectrum import over_energies
from elute.ranking.spectra.terms import TERMS
from elute.ranking.weights import SHIPPED, Weights

_RIDGE = 0.02
_TUNING_WEIGHT = 3  # its decoys are those that users really bring, and far more alike than a database's few isomers


def feature_weights(case, lists):
    """0 for a list without its answer."""
    weight = case.table.weight.to_numpy() if "weight" in case.table else _TUNING_WEIGHT
    return np.nan_to_num(lists.best(case.right * weight))


def surprise(case, lists, log_odds):
    """The weighted log loss, and its gradient."""
    weight, only_right = feature_weights(case, lists), np.where(case.right, log_odds, np.nan)
    loss = weight @ np.nan_to_num(lists.log_total(log_odds) - lists.log_total(only_right))
    return loss, weight[lists.owner] * (lists.shares(log_odds) - lists.shares(only_right))


def fit_spectrum(cases, weights):
    """A conditional logit, summed over the energies that suit each run."""
    runs = []
    for case in cases:
        case = case.where(~np.isnan(case.measurements.measured["spectrum"]["terms"]).any((1, 2)))
        if case.right.any():
            verdict, terms = case.verdict(weights, ["retention"]), case.measurements.measured["spectrum"]["terms"]
            lists, others = verdict.standings.lists, np.nan_to_num(verdict.parts["precursor"])
            shares = over_energies(terms @ [weights.spectrum[term] for term in TERMS], lists, others)[1]
            runs.append((case, lists, others, terms.astype(float), np.log(shares)))

    def objective(slopes):
        loss, gradient = _RIDGE * slopes @ slopes, 2 * _RIDGE * slopes
        for case, lists, others, terms, log_shares in runs:
            by_energy = terms @ slopes + log_shares
            log_ratio = logsumexp(by_energy, 1)
            own, pull = surprise(case, lists, others + log_ratio)
            loss += own
            gradient += np.tensordot(pull[:, None] * np.exp(by_energy - log_ratio[:, None]), terms, 2)
        return loss, gradient

    slopes = minimize(objective, [weights.spectrum[term] for term in TERMS], jac=True).x
    return replace(weights, spectrum=dict(zip(TERMS, slopes, strict=True)))


def fit_retention(case, weights):
    """Over both kinds of anchors: the case's standards, and its own leaders."""
    verdicts = [case.verdict(weights, anchors=anchors) for anchors in (True, False)]

    def as_weights(values):
        return {"weight": values[0], "outliers": expit(values[1])}

    def objective(values):
        # One run shows few outliers, and users' runs hold more: in-source fragments, for one.
        loss = 20 * (values[1] - np.log(0.05 / 0.95)) ** 2
        for verdict in verdicts:
            lists, others = (
                verdict.standings.lists,
                verdict.standings.log_odds - np.nan_to_num(verdict.parts["retention"]),
            )
            log_ratio = tempered(verdict.findings["retention"].details.log_density, as_weights(values))
            loss += surprise(case, lists, others + np.nan_to_num(lists.centred(log_ratio, others)))[0]
        return loss

    return replace(weights, retention=as_weights(minimize(objective, [1.0, -3.0]).x))


def log_ratio_slopes(terms, is_true, weight):
    """A logistic regression with both classes given one total weight, so that it yields a likelihood ratio."""
    sign = np.where(is_true, 1, -1)
    weight = weight * weight.sum() / 2 / np.where(is_true, weight @ is_true, weight @ ~is_true)

    def objective(slopes):
        margin = sign * (terms @ slopes)
        return _RIDGE * slopes @ slopes - weight @ log_expit(margin), 2 * _RIDGE * slopes - (
            weight * sign * expit(-margin)
        ) @ terms

    return minimize(objective, np.zeros(terms.shape[1]), jac=True).x


def fit_library(spectra, weights):
    """Spectra against those of other laboratories: of the same structure, or of an isomer."""
    queries = spectra[::10]
    matches = search_library(queries, spectra)
    sides = [queries[at] for at in matches.query], [matches.references[at] for at in matches.reference]
    first, second = (Structures.parse(one.structure for one in side) for side in sides)
    pairs = pd.DataFrame(
        {
            "query": matches.query,
            "own": first.keys,
            "key": second.keys,
            "cosine": matches.cosine,
            "peaks": matches.matched_peaks,
        }
    )
    is_elsewhere = [a.fields.get("contributor") != b.fields.get("contributor") for a, b in zip(*sides, strict=True)]
    pairs = pairs[is_elsewhere & (first.masses_da == second.masses_da)]
    terms = library.terms(pairs.cosine.to_numpy(), pairs.peaks.to_numpy())
    slopes = np.array([0, 1, 0, 1])
    for _ in range(3):  # the best match of a structure counts, and which is best depends on the weights
        best = (
            pairs.reset_index(drop=True)
            .assign(value=terms @ slopes)
            .sort_values("value")
            .groupby(["query", "key"])
            .tail(1)
        )
        weight = 1 / best.groupby(["own", "key"]).cosine.transform("size").to_numpy()
        slopes = log_ratio_slopes(terms[best.index], (best.own == best.key).to_numpy(), weight)
    return replace(weights, library=dict(zip(library.TERMS, slopes, strict=True)))


def fit_listed(cases, weights):
    """Lists of several lengths, each with its answer and without it."""
    terms, is_listed, weight = [], [], []
    for case in cases:
        for decoys in (1, 8, 60, 10**6):
            short = case.where(at_most(case.table, decoys))
            for without in ([], ["retention"]) if "retention" in case.evidence else ([],):
                for variant in (short, short.where(~short.right)):
                    verdict = variant.verdict(weights, without)
                    lists, log_ratios = (
                        verdict.standings.lists,
                        {name: x.log_ratio for name, x in verdict.findings.items()},
                    )
                    terms.append(probability.listed_terms(log_ratios, lists.shares(verdict.standings.log_odds), lists))
                    if variant is short:
                        own = feature_weights(short, lists) / (2 if "retention" in case.evidence else 1)
                    is_listed += [variant is short] * lists.count
                    weight.append(own * (lists.sizes > 0))
    slopes = log_ratio_slopes(np.concatenate(terms), np.array(is_listed), np.concatenate(weight))
    return replace(weights, listed=dict(zip(probability.TERMS, slopes, strict=True)))


def fit(tuning, held_out, spectra):
    weights, cases = Weights.read(), [tuning, *held_out]
    for _ in range(2):  # each run's energies depend on the weights
        weights = fit_spectrum(cases, weights)
    weights = fit_library(spectra, fit_listed(cases, fit_retention(tuning, weights)))
    counts = {"tuning_features": tuning.right.sum(), "library_features": sum(case.right.sum() for case in held_out)}
    return replace(weights, fitted_on=counts | {"candidates": sum(len(case.right) for case in cases)})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("held_out", type=Path, help="a table of the structures that the spectrum model has not seen")
    parser.add_argument("--spectrum-model", type=Path, required=True)
    parser.add_argument("--retention-model", type=Path, required=True)
    parser.add_argument("--most-decoys", type=int, default=600, help="in a list of the tuning case")
    parser.add_argument("--out", type=Path, default=SHIPPED)
    args = parser.parse_args()
    logging.getLogger("elute").setLevel(logging.ERROR)
    options = RankingOptions(spectrum_model=args.spectrum_model, retention_model=args.retention_model)
    study, files = folder_study(DATA / "annotation-cases" / "casmi-2016-tuning", args.most_decoys)
    tuning, spectra = Case.measured(study, replace(options, **files)), library_spectra()
    held_out = [Case.measured(study, options) for study in held_out_studies(spectra, args.held_out, 60)]
    fit(tuning, [case for case in held_out if "spectrum" in case.evidence], spectra).write(args.out)
    print(args.out.read_text())


if __name__ == "__main__":
    main()
