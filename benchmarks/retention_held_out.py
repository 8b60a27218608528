"""Retention on laboratories that the network has not seen: order beside logP, error by anchors, and `plan`.

usage: python benchmarks/retention_held_out.py FOLDER      (from train_held_out.py)

Errors are in % of a method's range of times.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
import splits
from laboratories import calibrated, held_out_cases, weights
from rdkit.Chem import Crippen

from elute.models.calibration.bayesian import BayesianCalibrator
from elute.models.calibration.quadratic import QuadraticCalibrator
from elute.planning.separation import Mixture

_MARGIN_MIN = 10 / 60
_DRAWS = 4
_FEWEST_SCORED, _MIXTURE = 15, 30


def misordered(rt_min, index):
    return 100 * (1 - (index[:, None] > index)[rt_min[:, None] - rt_min > _MARGIN_MIN].mean())


def order_figures(cases):
    rows = []
    for case in cases:
        count = len(case.rt_min)
        log_p = np.array([Crippen.MolLogP(one) for one in case.structures.take(range(count)).molecules()])
        baseline = log_p if case.method.mode == "RP" else -log_p
        rows.append([misordered(case.rt_min, index) for index in (case.order.roi[:count], baseline)])
    network, baseline = np.average(rows, 0, weights(cases))
    laboratories = len({case.laboratory for case in cases})
    return {"methods": len(cases), "laboratories": laboratories, "misordered": network, "by logP": baseline}


def error_figures(cases, calibrator, count, wrong=0):
    cases, rows = [case for case in cases if len(case.rt_min) >= count + _FEWEST_SCORED], []
    novel = []
    for case in cases:
        for seed in range(_DRAWS):
            rest, times = calibrated(case, calibrator, count, wrong, seed)
            rt_min = case.rt_min[rest]
            error = abs(times.median_min - rt_min).mean() / case.span_min
            is_inside = (times.low_min <= rt_min) & (rt_min <= times.high_min)
            rows.append([100 * error, 100 * is_inside.mean()])
            novel += [100 * is_inside[case.is_novel[rest]].mean()] if case.is_novel[rest].sum() > 8 else []
    error, coverage = np.average(rows, 0, np.repeat(weights(cases), _DRAWS))
    return {"methods": len(cases), "error": error, "coverage": coverage, "of novel compounds": np.mean(novel)}


def plan_figures(cases):
    """On random mixtures that a laboratory ran under several methods: how many compounds each choice resolves."""
    by_laboratory, random, figures = defaultdict(list), np.random.default_rng(0), {}
    for case in cases:
        by_laboratory[case.laboratory].append(case)
    for laboratory, own in by_laboratory.items():
        places = [dict(zip(case.structures.keys, range(len(case.rt_min)), strict=False)) for case in own]
        shared = sorted(set.intersection(*map(set, places)))
        if len(own) < 3 or len(shared) < _FEWEST_SCORED:
            continue
        calibrations, trials = [BayesianCalibrator().fit(*case.draw(0, 0, 0)[:2], case.method) for case in own], []
        for _ in range(40):
            chosen = [shared[at] for at in random.permutation(len(shared))[: min(_MIXTURE, len(shared) * 3 // 4)]]
            counts = []
            for case, place, calibration in zip(own, places, calibrations, strict=True):
                rows = np.array([place[key] for key in chosen])
                mixture = Mixture.of(case.structures.take(rows), isomers_only=False)
                drawn = mixture.separation(case.method, case.order.take(rows), calibration).resolved.sum(1)
                real = mixture.resolved(case.method, case.rt_min[None, rows]).sum()
                low, high = np.quantile(drawn, (0.05, 0.95), method="nearest")
                counts.append((drawn.mean(), real, low <= real <= high))
            expected, real, is_inside = np.array(counts).T
            best = expected.argmax()
            trials.append((len(chosen), real.mean(), real[best], expected[best], real.max(), 100 * is_inside.mean()))
        names = ("compounds", "any method", "plan's first", "promised", "best method", "coverage")
        figures[laboratory[:24]] = {"methods": len(own)} | dict(zip(names, np.mean(trials, 0), strict=True))
    return figures


def report(cases):
    def show(figures):
        print(pd.DataFrame(figures).T.round(1).to_string(), end="\n\n")

    modes = {mode: [case for case in cases if case.method.mode == mode] for mode in ("RP", "HILIC")}
    show({mode: order_figures(own) for mode, own in modes.items()})
    cases = [case for case in cases if case.method.gradient]
    for mode, own in modes.items():
        own = [case for case in own if case.method.gradient]
        tried = [(BayesianCalibrator(), 0, 0)]
        tried += [
            (one(), *counts) for one in (BayesianCalibrator, QuadraticCalibrator) for counts in ((19, 0), (30, 15))
        ]
        show({f"{mode} {type(one[0]).__name__} {one[1]}, {one[2]} wrong": error_figures(own, *one) for one in tried})
    large = [case for case in cases if len(case.rt_min) > 1000 + _FEWEST_SCORED]
    if large:
        show({count: error_figures(large, BayesianCalibrator(), count) for count in (0, 3, 10, 30, 100, 300, 1000)})
    show(plan_figures(cases))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    report(held_out_cases(splits.read_retention(), parser.parse_args().folder))
