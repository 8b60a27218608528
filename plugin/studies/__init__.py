"""Loads candidates and spectra, and joins them into a study."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from elute.errors import InputError
from elute.io.candidates import CandidateSource
from elute.io.numbers import TimeUnit, check_times
from elute.io.spectra import read_spectra
from elute.io.spectra.blocks import RT_UNIT_OPTION
from elute.records.spectra import Spectrum
from elute.records.studies import Candidates, Feature, Study
from elute.registry import CANDIDATE_READERS
from elute.studies.features import candidate_features, spectrum_features
from elute.studies.joins import join

__all__ = ["features_of", "load_study", "read_candidates"]

type PathOrText = str | PathLike[str]
PLAIN_READER = "table"


def read_candidates(
    given: PathOrText | pd.DataFrame,
    reader: str | None = None,
    columns: Mapping[str, str] | None = None,
    rt_unit: TimeUnit | None = None,
    as_hits: bool = False,
) -> Candidates:
    """By the named reader, else by the one that recognises the source, else as a plain table."""
    source = CandidateSource(given if isinstance(given, pd.DataFrame) else Path(given), columns or {}, rt_unit, as_hits)
    if source.path and not source.path.exists():
        raise InputError(f"{source.path} does not exist")
    others = (name for name in CANDIDATE_READERS.providers() if name != PLAIN_READER)
    reader = reader or next((name for name in others if CANDIDATE_READERS.load(name).recognises(source)), PLAIN_READER)
    candidates = CANDIDATE_READERS.load(reader).read(source)
    if not candidates.feature_ids:
        raise InputError(f"{source.path or 'the table'} holds no candidates")
    return replace(candidates, table=given) if isinstance(given, pd.DataFrame) else candidates


def load_study(
    candidates: PathOrText | pd.DataFrame | Candidates,
    spectra: PathOrText | Iterable[Spectrum] | None = None,
    *,
    reader: str | None = None,
    columns: Mapping[str, str] | None = None,
    rt_unit: TimeUnit | None = None,
    spectra_rt_unit: TimeUnit | None = None,
    run_min: float = math.nan,
) -> Study:
    """Candidates joined to `spectra`, or to those that came with them. Times must fit a gradient of `run_min`."""
    if not isinstance(candidates, Candidates):
        candidates = read_candidates(candidates, reader, columns, rt_unit)
    features = candidate_features(candidates)
    check_times(np.array([feature.rt_min for feature in features]), run_min, "the candidates", "--rt-unit")
    measured = None if spectra is None else _measured(spectra, spectra_rt_unit, run_min)
    return Study(candidates, join(candidates, features, measured))


def features_of(
    spectra: PathOrText | Iterable[Spectrum], *, rt_unit: TimeUnit | None = None, run_min: float = math.nan
) -> list[Feature]:
    """The features that spectra stand for, without candidates. Raw scans are grouped by precursor and time."""
    return spectrum_features(_measured(spectra, rt_unit, run_min))


def _measured(spectra: PathOrText | Iterable[Spectrum], rt_unit: TimeUnit | None, run_min: float) -> list[Spectrum]:
    if isinstance(spectra, str | PathLike):
        measured, source = list(read_spectra(Path(spectra), rt_unit)), str(spectra)
        if not any(len(spectrum.mz) for spectrum in measured):
            raise InputError(f"{source} holds no MS2 spectra")
    else:
        measured, source = list(spectra), "the spectra"
    check_times(np.array([spectrum.rt_min for spectrum in measured]), run_min, source, RT_UNIT_OPTION)
    return measured
