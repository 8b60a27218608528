"""Choose the calibrator's prior on held-out laboratories, one setting at a time, and print it.

usage: python benchmarks/fit_priors.py FOLDER {RP,HILIC}      (FOLDER from train_held_out.py)

`interval` is then set by the coverage of novel compounds, which retention_held_out.py prints.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import splits
from laboratories import calibrated, held_out_cases, weights

from elute.models.calibration.bayesian import BayesianCalibrator
from elute.models.calibration.prior import PRIORS

_SETTINGS = ("offset", "slope", "bend", "bend_width", "traits", "relatives", "own", "spread_power", "log_noise")
_SETTINGS += ("log_dead_time",)
_ANCHORS = ((0, 0), (8, 0), (19, 0), (19, 0), (30, 15), (30, 15), (100, 0))  # how many, and how many are wrong
_INTERVAL_WEIGHT = 0.15


def loss(cases, prior):
    """The absolute error, plus the interval score, which is least where 90% intervals hold 90%."""
    calibrator, losses = BayesianCalibrator(dict.fromkeys(PRIORS, prior)), []
    for case in cases:
        own = []
        for seed, (count, wrong) in enumerate(_ANCHORS):
            if count + 15 <= len(case.rt_min):
                rows, times = calibrated(case, calibrator, count, wrong, seed, most_rows=200)
                rt_min = case.rt_min[rows]
                missed = abs(rt_min - rt_min.clip(times.low_min, times.high_min))
                interval_score = times.high_min - times.low_min + 20 * missed
                own.append((abs(times.median_min - rt_min) + _INTERVAL_WEIGHT * interval_score).mean() / case.span_min)
        losses.append(np.mean(own))
    return 100 * np.average(losses, weights=weights(cases))


def fitted(cases, prior):
    best = loss(cases, prior)
    for step in (1.5, 1.2):
        for name in _SETTINGS:
            for factor in (step, 1 / step):
                start = best
                while True:
                    tried = replace(prior, **{name: float(f"{getattr(prior, name) * factor:.3g}")})
                    if (own := loss(cases, tried)) > best * 0.999:
                        break
                    best, prior = own, tried
                if best < start:
                    break
            print(f"{best:.3f} {name} {getattr(prior, name)}", flush=True)
    return prior


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("mode", choices=list(PRIORS))
    args = parser.parse_args()
    found = held_out_cases(splits.read_retention(), args.folder)
    print(fitted([one for one in found if one.method.mode == args.mode and one.method.gradient], PRIORS[args.mode]))
