"""MS2 scans from mzML, through pyopenms."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from elute.chem.collisions import MOST_ENERGY, Collision, parse_collision
from elute.errors import InputError
from elute.io.numbers import parse_number
from elute.io.spectra.blocks import MOST_PEAKS, too_long
from elute.io.text import reading
from elute.notes import say
from elute.records.spectra import Spectrum

NATIVE_ID = "native_id"  # the field that marks a raw scan, which belongs to no feature yet


def read_mzml(path: Path) -> Iterator[Spectrum]:
    with reading(path):
        path.open("rb").close()
    import pyopenms

    file, run = pyopenms.MzMLFile(), pyopenms.MSExperiment()
    options = file.getOptions()
    options.setMSLevels([2])
    file.setOptions(options)
    try:
        file.load(str(path), run)
    except (RuntimeError, ValueError) as error:
        raise InputError(f"{path} is not readable as mzML: {error}") from None
    yield from scans_of(run, str(path))


def scans_of(run: Any, source: str) -> Iterator[Spectrum]:
    """The MS2 scans of a pyopenms MSExperiment, centroided."""
    import pyopenms

    instrument = run.getInstrument()
    analysers = [analyser.getType().name for analyser in instrument.getMassAnalyzers()]
    instrument_text = " ".join([instrument.getName(), *analysers])
    picker = pyopenms.PeakPickerHiRes()
    for scan in run:
        if scan.getMSLevel() != 2 or not scan.getPrecursors():
            continue
        scan.sortByPosition()
        peaks = scan
        if scan.getType().name == "PROFILE":
            say(f"{source} holds profile spectra, which were centroided")
            peaks = pyopenms.MSSpectrum()
            picker.pick(scan, peaks)
        mz, intensity = (np.asarray(values, float) for values in peaks.get_peaks())
        kept = np.isfinite(mz + intensity) & (intensity > 0)
        if kept.sum() > MOST_PEAKS:
            raise too_long(source)
        precursor = scan.getPrecursors()[0]
        yield Spectrum(
            scan.getNativeID(),
            mz[kept],
            intensity[kept],
            precursor.getMZ() or math.nan,
            {"POSITIVE": 1, "NEGATIVE": -1}.get(scan.getInstrumentSettings().getPolarity().name, 0),
            scan.getRT() / 60 if scan.getRT() >= 0 else math.nan,
            collision=_collision(precursor, instrument_text),
            fields={NATIVE_ID: scan.getNativeID()},
        )


def _collision(precursor: Any, instrument: str) -> Collision:
    """Converters label Thermo's normalised energies as electronvolts, so the stated unit is not passed on."""
    stated = precursor.getMetaValue("collision energy") if precursor.metaValueExists("collision energy") else 0
    energy = abs(parse_number(str(stated))) or precursor.getActivationEnergy()
    return parse_collision(f"{energy:.2f}" if 0 < energy <= MOST_ENERGY else "", instrument)
