"""Rewrites spectra and their candidates as OpenMS's files, for adapters.py and the tests of the nodes.

usage: python benchmarks/openms_inputs.py SPECTRA [CANDIDATES]

Writes run.mzML and in.featureXML into the current folder. With candidates, the features have them as hits, and
database.tsv holds their structures; a hit's identifier is its row, from 0.
"""

import sys
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import pyopenms

from elute.io.spectra import read_spectra
from elute.records.spectra import Spectrum


def write_run(spectra: Sequence[Spectrum]) -> None:
    run = pyopenms.MSExperiment()
    for number, spectrum in enumerate(sorted(spectra, key=lambda one: one.rt_min), 1):
        scan, precursor, settings = pyopenms.MSSpectrum(), pyopenms.Precursor(), pyopenms.InstrumentSettings()
        precursor.setMZ(spectrum.precursor_mz)
        settings.setPolarity(getattr(pyopenms.IonSource.Polarity, "POSITIVE" if spectrum.polarity > 0 else "NEGATIVE"))
        scan.setNativeID(f"scan={number}")
        scan.setMSLevel(2)
        scan.setRT(60 * spectrum.rt_min)
        scan.setPrecursors([precursor])
        scan.setInstrumentSettings(settings)
        scan.set_peaks((spectrum.mz, spectrum.intensity))
        run.addSpectrum(scan)
    pyopenms.MzMLFile().store("run.mzML", run)


def write_features(spectra: Sequence[Spectrum], identifiers: dict[str, list[str]]) -> None:
    """Numbered from 1. `identifiers` are each one's hits, packed as AccurateMassSearch packs isomers."""
    features, search = pyopenms.FeatureMap(), pyopenms.ProteinIdentification()
    search.setIdentifier("search")
    search.setDateTime(pyopenms.DateTime.now())
    features.setProteinIdentifications([search])
    for number, spectrum in enumerate(spectra, 1):
        feature, identification, hit = pyopenms.Feature(), pyopenms.PeptideIdentification(), pyopenms.PeptideHit()
        feature.setUniqueId(number)
        feature.setMZ(spectrum.precursor_mz)
        feature.setRT(60 * spectrum.rt_min)
        if spectrum.id in identifiers:
            hit.setMetaValue("identifier", identifiers[spectrum.id])
            identification.setIdentifier("search")
            identification.setHits([hit])
            identifications = pyopenms.PeptideIdentificationList()
            identifications.append(identification)
            feature.setPeptideIdentifications(identifications)
        features.push_back(feature)
    pyopenms.FeatureXMLFile().store("in.featureXML", features)


def main(spectra_file: str, candidates_file: str = "") -> None:
    spectra, identifiers = list(read_spectra(Path(spectra_file))), {}
    if candidates_file:
        table = pd.read_csv(candidates_file, sep="\t", dtype=str).rename_axis("id")
        table.to_csv("database.tsv", sep="\t")
        identifiers = {str(name): list(map(str, rows)) for name, rows in table.groupby("feature_id").groups.items()}
        spectra = [one for one in spectra if one.id in identifiers]
    write_run(spectra)
    write_features(spectra, identifiers)


if __name__ == "__main__":
    main(*sys.argv[1:])
