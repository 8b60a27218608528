"""One read-out's corrected and predicted values, from its fit."""

import re
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from elute.arrays import Array, Floats, Ints
from elute.batches.cutoffs import best_cutoffs, classify, quadratic_kappa
from elute.records.batches import ReadoutFit

Z_90 = 1.6448536269514722


@dataclass(frozen=True, eq=False)
class Readout:
    """One read-out, over the rows of the experiment."""

    name: str
    fit: ReadoutFit
    # On the scale of the fit: logarithms under `--log`; for classes, their places. A censored value is its bound.
    before: Floats
    after: Floats  # without the artefacts
    columns: dict[str, Array]  # of the output
    cutoffs: Floats | None = None  # on `expected`, between the predicted classes
    kappa: float = float("nan")  # of the table's rows, each predicted from the others


def significant(values: Floats, digits: int | Ints) -> Floats:
    with np.errstate(all="ignore"):
        places = np.nan_to_num(digits - 1 - np.floor(np.log10(np.abs(values))), posinf=0, neginf=0).clip(-22, 22)
        up, down = 10.0 ** places.clip(min=0), 10.0 ** (-places).clip(min=0)
        return np.round(values * up / down) * down / up + 0.0  # type: ignore[no-any-return]


def value_cells(low: Floats, high: Floats, artefact: Floats, is_log: bool) -> Array:
    """Values less their artefacts. A censored one stays a bound, written as in the input."""
    values = np.where(np.isfinite(low), low, high) - artefact
    cells: Array = significant(np.exp(values) if is_log else values, np.where(artefact == 0, 14, 9))
    if len(censored := np.flatnonzero(low < high)):
        cells = cells.astype(object)
        cells[censored] = [f"{'<' if np.isinf(low[row]) else '>'}{cells[row]}" for row in censored]
    return cells


def class_cells(places: Array, classes: list[str]) -> Array:
    """Classes that are whole numbers are given as numbers."""
    is_whole = all(re.fullmatch("0|-?[1-9][0-9]{0,14}", name) for name in classes)
    if is_whole and not np.isnan(places).any():
        names: Array = np.array(classes, int)
    else:
        names = np.array([*(map(int, classes) if is_whole else classes), None], object)
    return np.take(names, np.nan_to_num(places, nan=-1).astype(int))


def continuous_readout(name: str, fit: ReadoutFit, low: Floats, high: Floats, is_log: bool) -> Readout:
    def shown(values: Floats, digits: int = 7) -> Floats:
        return significant(np.exp(values) if is_log else values, digits)

    before, artefact = np.where(np.isfinite(low), low, high), fit.artefact
    columns = {
        "corrected": value_cells(low, high, artefact, is_log),
        "predicted": shown(fit.mean),
        "predicted_low": shown(fit.mean - Z_90 * fit.sd),
        "predicted_high": shown(fit.mean + Z_90 * fit.sd),
        "artefact": shown(artefact, 5),
    }
    return Readout(name, fit, before, before - artefact, columns)


def ordinal_readout(name: str, fit: ReadoutFit, places: Floats, classes: list[str], learnt: int) -> Readout:
    assert fit.thresholds is not None
    edges = np.array([-np.inf, *fit.thresholds, np.inf])
    below = ndtr((edges - fit.mean[:, None]) / fit.sd[:, None])
    chances = np.diff(below)
    expected, rows = chances @ np.arange(len(classes)), np.flatnonzero(~np.isnan(places))
    known = places[rows].astype(int)
    cutoffs = best_cutoffs(expected[rows[rows < learnt]], known[rows < learnt], len(classes))
    predicted = classify(expected, cutoffs)
    # The median latent value that gives the row's class, moved by its artefact.
    middle = ndtri(np.clip((below[rows, known] + below[rows, known + 1]) / 2, 1e-15, 1 - 1e-15))
    latent = np.clip(fit.mean[rows] + fit.sd[rows] * middle, edges[known] + 1e-9, edges[known + 1])
    after = places.copy()
    after[rows] = np.where(fit.artefact[rows] == 0, known, classify(latent - fit.artefact[rows], fit.thresholds))
    columns = {
        "corrected": class_cells(after, classes),
        "predicted": class_cells(predicted, classes),
        "expected": expected.round(5),
        **{f"p_{label}": chances[:, at].round(5) for at, label in enumerate(classes)},
        "artefact": significant(fit.artefact, 5),
    }
    kappa = quadratic_kappa(known[rows < learnt], predicted[rows[rows < learnt]])
    return Readout(name, fit, places, after, columns, cutoffs, kappa)
