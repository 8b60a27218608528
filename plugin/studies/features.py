"""Gathers candidates, and spectra, into features."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import median_low

import numpy as np
import pandas as pd

from elute.arrays import Floats
from elute.chem.adducts import adduct_polarity
from elute.io.spectra.mzml import NATIVE_ID
from elute.records.spectra import Spectrum
from elute.records.studies import Candidates, Feature

NEAR_MIN = 0.2  # a scan belongs to a peak whose apex is this near
FAR_MIN = 1.0  # times further apart are not of one peak
NO_MS2 = "it has no MS2 spectrum"


def mz_tolerance(mz: float) -> float:
    """How far two programs' values for one precursor lie apart."""
    return max(0.01, 20e-6 * mz)


def is_raw_scan(spectrum: Spectrum) -> bool:
    return NATIVE_ID in spectrum.fields


def candidate_features(candidates: Candidates) -> list[Feature]:
    """A feature for each id, in the order of their first rows, as yet without spectra."""
    codes, ids = pd.factorize(np.array(candidates.feature_ids, object))
    rows = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    sign_of = {adduct: adduct_polarity(adduct) for adduct in set(candidates.adducts)}
    signs = np.sign(np.bincount(codes, [sign_of[adduct] for adduct in candidates.adducts])).astype(int).tolist()

    def middle_and_spread(values: Floats) -> tuple[list[float], list[float]]:
        grouped = pd.Series(values).groupby(codes)
        return grouped.quantile(0.5, "lower").tolist(), (grouped.max() - grouped.min()).tolist()

    (mz, mz_spread), (rt, rt_spread) = middle_and_spread(candidates.precursor_mz), middle_and_spread(candidates.rt_min)
    features = []
    for at, feature_id in enumerate(ids):
        differing = ["m/z"] * (mz_spread[at] > 0.5) + ["time"] * (rt_spread[at] > FAR_MIN)
        remark = f"the feature's rows differ in {' and '.join(differing)}; the median was used" if differing else ""
        features.append(Feature(feature_id, rows[at], mz[at], signs[at], rt[at], (), remark))
    return features


def spectrum_features(spectra: Sequence[Spectrum]) -> list[Feature]:
    """A feature for the spectra that share an id, a precursor and a time, in the file's order. Ids are made unique."""
    by_id: dict[tuple[str, int] | int, list[Spectrum]] = defaultdict(list)
    for spectrum in spectra:
        by_id[spectrum.polarity if is_raw_scan(spectrum) else (spectrum.id, spectrum.polarity)].append(spectrum)
    place = {id(spectrum): at for at, spectrum in enumerate(spectra)}
    groups = [sorted(group, key=lambda one: place[id(one)]) for own in by_id.values() for group in _peaks(own)]
    seen: Counter[str] = Counter()
    features = []
    for group in sorted(groups, key=lambda group: place[id(group[0])]):
        feature = _feature(group)
        seen[feature.id] += 1
        features.append(feature if seen[feature.id] == 1 else replace(feature, id=f"{feature.id} ({seen[feature.id]})"))
    return features


def _peaks(spectra: list[Spectrum]) -> Iterator[list[Spectrum]]:
    gap_min = NEAR_MIN if is_raw_scan(spectra[0]) else FAR_MIN
    for same_mass in _runs(spectra, lambda spectrum: spectrum.precursor_mz, mz_tolerance):
        yield from _runs(same_mass, lambda spectrum: spectrum.rt_min, lambda _: gap_min)


def _runs(
    spectra: list[Spectrum], value: Callable[[Spectrum], float], gap: Callable[[float], float]
) -> Iterator[list[Spectrum]]:
    """Sorted and cut at each gap. Spectra without a value join the first run."""
    run = [spectrum for spectrum in spectra if math.isnan(value(spectrum))]
    for spectrum in sorted((spectrum for spectrum in spectra if not math.isnan(value(spectrum))), key=value):
        if run and value(spectrum) - value(run[-1]) > gap(value(spectrum)):
            yield run
            run = []
        run.append(spectrum)
    yield run


def _middle(values: Iterable[float]) -> float:
    return median_low([value for value in values if not math.isnan(value)] or [math.nan])


def _feature(group: list[Spectrum]) -> Feature:
    mz, rt_min = _middle(one.precursor_mz for one in group), _middle(one.rt_min for one in group)
    name = f"{mz:.4f}@{rt_min:.2f}" if is_raw_scan(group[0]) else group[0].id
    fragmented = tuple(spectrum for spectrum in group if len(spectrum.mz))
    return Feature(name, np.empty(0, int), mz, group[0].polarity, rt_min, fragmented, "" if fragmented else NO_MS2)
