"""What EluteLibrary does."""

import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyopenms

import elute
from elute.adapters.openms.hits import structures_in
from elute.adapters.openms.nodes import CommonOptions, LibraryOptions
from elute.chem.adducts import adduct_named
from elute.io.output import atomic_path
from elute.io.spectra import read_spectra
from elute.io.text import format_suffix, read_lines
from elute.records.spectra import Spectrum

_POLARITIES = {1: pyopenms.IonSource.Polarity.POSITIVE, -1: pyopenms.IonSource.Polarity.NEGATIVE}


def run(options: LibraryOptions, _common: CommonOptions) -> None:
    out = Path(options.out)
    options = replace(options, structures=structures_in(Path(str(options.structures))))
    if format_suffix(out) in (".msp", ".mgf"):
        elute.predict_spectra.write(options)
        return
    kind = "mzML" if format_suffix(out) == ".mzml" else options.out_type
    with TemporaryDirectory(dir=out.parent, prefix=".") as folder, atomic_path(out) as hidden:
        text = Path(folder, "library.msp" if kind == "msp" else "library.mgf")
        elute.predict_spectra.write(replace(options, out=text))
        _convert(text, hidden) if kind == "mzML" else shutil.move(text, hidden)
        shutil.move(f"{text}.status.tsv", f"{out}.status.tsv")


def _convert(mgf: Path, mzml: Path) -> None:
    """One spectrum at a time, for which mzML must be told their number first."""
    count = sum(line == "END IONS" for line in read_lines(mgf))
    if not count:
        pyopenms.MzMLFile().store(str(mzml), pyopenms.MSExperiment())
        return
    consumer = pyopenms.PlainMSDataWritingConsumer(str(mzml))
    consumer.setExpectedSize(count, 0)
    for index, spectrum in enumerate(read_spectra(mgf)):
        consumer.consumeSpectrum(_scan(spectrum, index))
    del consumer  # it writes the file's end only then


def _scan(spectrum: Spectrum, index: int) -> Any:
    scan, precursor, settings = pyopenms.MSSpectrum(), pyopenms.Precursor(), pyopenms.InstrumentSettings()
    precursor.setMZ(spectrum.precursor_mz)
    precursor.setCharge(adduct_named(spectrum.adduct).charge)
    settings.setPolarity(_POLARITIES[spectrum.polarity])
    scan.setNativeID(f"spectrum={index}")
    scan.setMSLevel(2)
    scan.setType(pyopenms.SpectrumSettings.SpectrumType.CENTROID)
    scan.setRT(60 * spectrum.rt_min if spectrum.rt_min > 0 else 0.0)
    scan.setPrecursors([precursor])
    scan.setInstrumentSettings(settings)
    scan.set_peaks((spectrum.mz, spectrum.intensity))
    # MetaboliteSpectralMatcher copies these keys to its results.
    about = {
        "Massbank_Accession_ID": spectrum.fields["name"],
        "HMDB_ID": f"elute:{spectrum.fields['scans']}",
        "Metabolite_Name": spectrum.fields["name"],
        "Sum_Formula": spectrum.fields["formula"],
        "SMILES_String": spectrum.structure,
        "Inchi_String": "null",
        "Precursor_Ion": spectrum.adduct,
        "Collision_Energy": spectrum.collision.energy_text,
    }
    for key, value in about.items():
        scan.setMetaValue(key, value)
    return scan
