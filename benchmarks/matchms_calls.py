"""Makes one call from matchms 1.0 for adapters.py, and prints its seconds and CPU seconds.

usage: python benchmarks/matchms_calls.py CALL STRUCTURES OPTIONS_AS_JSON

Each function below builds the host's objects, which is not timed, and returns the call that is.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any

import matchms
import numpy as np
import pandas as pd
from matchms.importing import load_from_mgf

Options = dict[str, str]
Call = Callable[[Any], object]  # takes elute's adapter, so that importing it is timed too

_SECONDS = {"spectra_rt_unit": "s"}
_MEASURED_SPECTRA = 200


def _simulated_spectra(table: str) -> list[Any]:
    """One peak each, and a time between one and ten minutes."""
    structures = pd.read_csv(table, sep="\t")["smiles"]
    return [
        matchms.Spectrum(np.array([100.0]), np.array([1.0]), {"smiles": smiles, "retention_time": seconds}, False)
        for smiles, seconds in zip(structures, np.linspace(60, 600, len(structures)).tolist(), strict=True)
    ]


def filter_list(table: str, options: Options) -> Call:
    spectra = _simulated_spectra(table)
    return lambda adapter: adapter.add_predicted_retention(spectra, **options | _SECONDS)


def _processor(adapter: Any, options: Options) -> Any:
    return matchms.SpectraProcessor([(adapter.add_predicted_retention, options | _SECONDS)])


def filter_collection(table: str, options: Options) -> Call:
    collection = matchms.SpectraCollection(_simulated_spectra(table))
    return lambda adapter: _processor(adapter, options).process_collection(collection)


def filter_each(table: str, options: Options) -> Call:
    spectra = _simulated_spectra(table)
    return lambda adapter: _processor(adapter, options).process_spectra(spectra, progress_bar=False)


def retention_agreement(table: str, options: Options) -> Call:
    spectra = _simulated_spectra(table)
    return lambda adapter: adapter.RetentionAgreement(**options | _SECONDS).matrix(spectra, spectra[:_MEASURED_SPECTRA])


def predict_spectra(table: str, options: Options) -> Call:
    return lambda adapter: adapter.predict_spectra(table, **options)


def spectrum_likelihood(table: str, options: Options) -> Call:
    known, measured = _simulated_spectra(table), list(load_from_mgf(options["spectra"]))
    return lambda adapter: adapter.SpectrumLikelihood().matrix(known, measured)


def _clocks() -> tuple[float, float]:
    return time.perf_counter(), sum(os.times()[:4])


if __name__ == "__main__":
    name, table, options = sys.argv[1:]
    call = globals()[name](table, json.loads(options))
    start = _clocks()
    result = call(import_module("elute.adapters.matchms"))  # kept, so that freeing it is not timed
    print(*np.subtract(_clocks(), start))
