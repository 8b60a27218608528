"""Accuracy of `batch-effects` on real runs and on simulated plates, and of batch-aware retention calibration."""

import argparse
import logging
import time
from pathlib import Path

import numpy as np
import pandas as pd

import elute

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def quality_controls(data: Path) -> None:
    table = pd.read_csv(data / "plates" / "wehrens-2016.tsv.gz", sep="\t")
    is_control, values = table.pop("sample_code") == "ref", table.filter(regex=r"^m\d")
    started = time.process_time()
    corrected = elute.batch_effects(table, value="m*").table[values.columns + "_corrected"]
    seconds = time.process_time() - started
    centred = values - values.groupby(table.batch).transform("median")
    enough = (values[is_control].count() >= 10).to_numpy()
    print(f"wehrens-2016: median SD of the controls, whose labels are withheld ({seconds:.0f} s)")
    for name, found in {"as measured": values, "median centring": centred, "elute": corrected}.items():
        spread = found[is_control].std().to_numpy()
        print(
            f"  {name:16} {np.median(spread[enough]):.4f} over the {enough.sum()} features with 10 or more controls, "
            f"{np.nanmedian(spread):.4f} over the {np.isfinite(spread).sum()} with 2 or more"
        )


def steady_times(data: Path) -> None:
    table = pd.read_csv(data / "plates" / "sperfect-lipids.tsv.gz", sep="\t")
    table = table[["feature_name", "batch", "injection_order", "rt_apex"]]
    folds = np.random.default_rng(0).permutation(table.injection_order.max() + 1)[table.injection_order] % 5
    errors = {"as measured": [], "elute": []}
    for fold in range(5):
        learnt, held_out = table[folds != fold], table[folds == fold]
        result = elute.batch_effects(learnt, value="rt_apex", feature="feature_name", predict=held_out)
        for name, column in (("as measured", "rt_apex"), ("elute", "corrected")):
            centre = result.corrected.groupby("feature_name")[column].mean()
            errors[name].append(60 * (result.table[column] - result.table.feature_name.map(centre)))
    print("sperfect-lipids: held-out times about each lipid's mean, in seconds, over five folds of injections")
    for name, parts in errors.items():
        error = pd.concat(parts)
        print(f"  {name:16} root mean square {np.sqrt((error**2).mean()):.3f}, mean absolute {error.abs().mean():.3f}")


def simulated_plates(seed: int, size: float) -> tuple[pd.DataFrame, pd.Series]:
    """Six plates of 96 wells with noise of 1, and the planted offsets, whose standard deviation is `size`."""
    random = np.random.default_rng(seed)
    levels = {"plate": list("123456"), "row": list("ABCDEFGH"), "column": [str(at) for at in range(1, 13)]}
    table = pd.MultiIndex.from_product(levels.values(), names=levels).to_frame(index=False)
    table["value"], planted = random.normal(size=len(table)), {}
    for source, names in levels.items():
        offsets = pd.Series(size * random.normal(size=len(names)), names)
        table["value"] += table[source].map(offsets)
        planted[source] = offsets - offsets.mean()
    return table, pd.concat(planted)


def planted_offsets(_: Path, runs: int = 200) -> None:
    scores, false_alarms = [], 0
    for seed in range(runs):
        table, planted = simulated_plates(seed, 0.7)
        found = elute.batch_effects(table, value="value").offsets.set_index(["source", "level"]).reindex(planted.index)
        scores.append((found.offset - planted) / found.error)
        false_alarms += len(elute.batch_effects(simulated_plates(seed, 0)[0], value="value").offsets) > 0
    score = pd.concat(scores)
    print(f"simulated plates, {runs} runs")
    print(f"  planted offsets reported: {score.notna().mean():.1%}")
    print(f"  within two errors: {(score.dropna().abs() < 2).mean():.1%} (95.4% is ideal)")
    print(f"  runs with none planted that report any: {false_alarms}")


BATCHES, INJECTIONS = 4, 50  # in each batch


def shifted(table: pd.DataFrame, span_min: float, seed: int) -> pd.DataFrame:
    """Simulated: each batch has an offset, a stretch and a drift, of about 3%, 10% and 3% of the times."""
    random = np.random.default_rng(seed)
    offset, stretch, drift = random.normal(size=(3, BATCHES)) * [[0.03], [0.1], [0.03]]
    batch, turn = np.divmod(table.injection_order, INJECTIONS)
    start_min = (offset[batch] - offset.min()) * span_min  # no time may fall below 0
    factor = 1 + stretch[batch] + drift[batch] * (2 * turn / INJECTIONS - 1)
    jitter_min = 0.001 * span_min * random.normal(size=len(table))
    return table.assign(batch=batch, rt=start_min + factor * table.rt + jitter_min)


def shifted_errors(case: Path, draw: int) -> dict[str, float]:
    """In % of the case's range of times. All the rows have the same queries and the same standards."""
    compounds, standards = (pd.read_csv(case / f"{name}.tsv", sep="\t") for name in ("compounds", f"standards-{draw}"))
    span_min = compounds.rt.quantile(0.975) - compounds.rt.quantile(0.025)
    seed = 10 * int(case.name) + draw
    random = np.random.default_rng(seed)
    queries = compounds[~compounds.id.isin(standards.id)]

    def error(queries: pd.DataFrame, anchors: pd.DataFrame) -> float:
        method = {"method": case / "method.yaml", "gradient": case / "gradient.tsv"}
        found = elute.predict_rt(queries.drop(columns="rt"), anchors=anchors, **method, rt_unit="min", jobs=1)
        return 100 * (found.rt_pred - queries.rt).abs().fillna(span_min).mean() / span_min

    errors = {"unshifted": error(queries, standards)}
    run = BATCHES * INJECTIONS
    queries = shifted(queries.assign(injection_order=random.integers(run, size=len(queries))), span_min, seed)
    designs = {
        "at both ends of each batch": [*range(0, run, INJECTIONS), *range(INJECTIONS - 1, run, INJECTIONS)],
        "once in each batch": range(INJECTIONS // 2, run, INJECTIONS),
        "each in one injection only": [random.permutation(np.linspace(0, run - 1, len(standards), dtype=int))],
    }
    for design, orders in designs.items():
        anchors = shifted(pd.concat([standards.assign(injection_order=one) for one in orders]), span_min, seed)
        errors[f"standards {design}"] = error(queries, anchors)
    errors["the last, without batch and order"] = error(queries, anchors[standards.columns])
    return errors


def shifted_times(data: Path, draws: int = 3) -> None:
    cases = sorted((data / "retention-cases").iterdir())
    errors = pd.DataFrame(shifted_errors(case, draw) for case in cases for draw in range(draws)).mean()
    print(f"retention cases with simulated shifts in {BATCHES} batches: mean error, % of the range")
    for name, error in errors.items():
        print(f"  {name:40} {error:5.2f} ({error / errors['unshifted'] - 1:+.1%})")


def main() -> None:
    figures = {one.__name__: one for one in (quality_controls, steady_times, planted_offsets, shifted_times)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=SHARED_DATA)
    parser.add_argument("--only", choices=figures)
    arguments = parser.parse_args()
    logging.getLogger("elute").disabled = True
    for name in [arguments.only] if arguments.only else figures:
        figures[name](arguments.data)


if __name__ == "__main__":
    main()
