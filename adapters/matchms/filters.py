"""Filters. Each takes a spectrum, or for speed a whole list or SpectraCollection, and returns the same kind."""

import inspect
import math
from collections.abc import Callable
from itertools import compress
from typing import Any

import matchms
import numpy as np

from elute.adapters.matchms.metadata import table_of
from elute.adapters.matchms.retention import OPTIONS, agreement, predictor_for
from elute.adapters.matchms.versions import COLLECTIONS
from elute.errors import InputError


def _with_retention_options[Filter: Callable[..., Any]](function: Filter) -> Filter:
    """matchms reads a filter's signature, and refuses `**options` there."""
    own = [one for one in inspect.signature(function).parameters.values() if one.kind is not one.VAR_KEYWORD]
    shared = [inspect.Parameter(one.name, inspect.Parameter.KEYWORD_ONLY, default=one.default) for one in OPTIONS]
    function.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    return function


def _as_batch(given: Any) -> Any:
    if isinstance(given, COLLECTIONS):
        return given
    return [given] if isinstance(given, matchms.Spectrum) else [one for one in given if one is not None]


@_with_retention_options
def add_predicted_retention(spectrum_in: Any, *, clone: bool = True, **options: Any) -> Any:
    """Add `rt_pred_minutes` with its 90% interval, `rt_error_minutes`, `rt_agreement`, `roi` and `elute_status`.

    The options are those of `elute.predict_rt`; `spectra_rt_unit` is the unit of `retention_time`.
    """
    if spectrum_in is None:
        return None
    predictor, spectra = predictor_for(options), _as_batch(spectrum_in)
    table = table_of(spectra)
    rt_min, predicted = predictor.measured_min(table), predictor.predict(table)
    times = predicted.times
    numbers = {
        "roi": predicted.roi,
        "rt_pred_minutes": times.median_min,
        "rt_low_minutes": times.low_min,
        "rt_high_minutes": times.high_min,
        "rt_error_minutes": (rt_min - times.median_min).round(3),
        "rt_agreement": agreement(times, rt_min).round(6),
    }
    columns = {key: values.tolist() for key, values in numbers.items()} | {"elute_status": times.remarks}
    if isinstance(spectra, COLLECTIONS):
        collection = spectra.copy() if clone else spectra
        collection.add_metadata(columns, overwrite=True)
        return collection
    spectra = [spectrum.clone() for spectrum in spectra] if clone else spectra
    for spectrum, *values in zip(spectra, *columns.values(), strict=True):
        _update(spectrum, dict(zip(columns, values, strict=True)))
    return spectra[0] if isinstance(spectrum_in, matchms.Spectrum) else spectra


def _update(spectrum: Any, values: dict[str, Any]) -> None:
    """All at once, since each `spectrum.set` checks every key again. NaN removes an older value."""
    metadata = spectrum.metadata
    metadata.update(values)
    for key, value in values.items():
        if isinstance(value, float) and math.isnan(value):
            del metadata[key]
    spectrum.metadata = metadata


@_with_retention_options
def require_plausible_retention(
    spectrum_in: Any, *, least_agreement: float = 0.01, clone: bool = True, **options: Any
) -> Any:
    """Drop spectra whose time disagrees with their structure; by default, outside about the 99% interval.

    A spectrum without a time or a usable structure is kept. The options are those of `add_predicted_retention`.
    """
    if spectrum_in is None:
        return None
    if not 0 <= least_agreement <= 1:
        raise InputError(f"least_agreement should be from 0 to 1, not {least_agreement}")
    predictor, spectra = predictor_for(options), _as_batch(spectrum_in)
    table = table_of(spectra)
    rt_min = predictor.measured_min(table)
    agreements = agreement(predictor.predict(table).times, rt_min)
    if np.isnan(agreements).any():
        predictor.say_once("spectra without a measured or a predicted time are kept unjudged")
    is_kept = ~(agreements < least_agreement)
    if isinstance(spectra, COLLECTIONS):
        return spectra.filter(is_kept) if is_kept.any() else None
    if isinstance(spectrum_in, matchms.Spectrum):
        return spectrum_in if is_kept[0] else None
    return list(compress(spectra, is_kept))
