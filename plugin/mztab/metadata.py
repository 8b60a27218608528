"""The metadata section: which files, software and vocabulary the tables refer to."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path, PureWindowsPath
from typing import Self
from urllib.parse import quote

from elute import __version__
from elute.arrays import Floats
from elute.mztab.cells import NULL, texts
from elute.options.ranking import RankingOptions
from elute.ranking.result import Ranking

DATABASE_PREFIX = "db"
SPECTRUM_FILE = "spectrum_file"  # the field that says which of several files a spectrum is from
# User parameters, since the format allows only the children of the vocabulary's general terms, and none fits.
_SCORE = "[, , elute score, ]"
PROBABILITY = "[, , elute probability, ]"
_INTENSITY = "[, , intensity in arbitrary units, ]"
_RELIABILITY = "[MS, MS:1002955, hr-ms compound identification confidence level, ]"
_POLARITIES = {1: "[MS, MS:1000130, positive scan, ]", -1: "[MS, MS:1000129, negative scan, ]"}


@dataclass(frozen=True, eq=False)
class Sources:
    """What a ranking does not know about its inputs. A location that is not known is empty."""

    database: str = ""  # or the candidates' file
    spectra: Sequence[str] = ()
    assays: Sequence[str] = ("",)
    abundances: Floats | None = None  # [feature, assay]
    charges: Sequence[int] = ()  # of the features; 0 if not known

    @classmethod
    def of(cls, options: RankingOptions) -> Self:
        database, spectra = (
            str(Path(given).absolute()) if isinstance(given, str | PathLike) else ""
            for given in (getattr(options, "database", getattr(options, "candidates", None)), options.spectra)
        )
        return cls(database, [spectra], [spectra])

    @property
    def runs(self) -> list[str]:
        """One for each assay, and then the further files of spectra."""
        return [*self.assays, *(location for location in self.spectra if location not in self.assays)]


def _uri(location: str) -> str:
    """The file may have been on another machine, of either kind."""
    path = quote(location.removeprefix("file://").replace("\\", "/").lstrip("/"), safe="/:")
    return f"file:///{path}" if path else NULL


def _label(location: str, otherwise: str) -> str:
    return re.sub(r'[\s,"|\[\]]+', " ", PureWindowsPath(location).stem).strip() or otherwise


def _entries(ranking: Ranking, sources: Sources, name: str) -> Iterator[tuple[str, str]]:
    yield "mzTab-version", "2.0.0-M"
    yield "mzTab-ID", name or "elute"
    yield "software[1]", f"[MS, MS:1002878, small molecule analysis software, elute {__version__}]"
    yield "quantification_method", "[MS, MS:1001834, LC-MS label-free quantitation analysis, ]"
    measured = {feature.polarity for feature in ranking.study.features} - {0}
    signs = measured or {ion.adduct.polarity for ion in ranking.ions if ion.adduct} or set(_POLARITIES)
    for run, location in enumerate(sources.runs, 1):
        yield f"ms_run[{run}]-location", _uri(location)
        for at, sign in enumerate(sorted(signs, reverse=True), 1):
            yield f"ms_run[{run}]-scan_polarity[{at}]", _POLARITIES[sign]
    for assay, location in enumerate(sources.assays, 1):
        yield f"assay[{assay}]", _label(location, f"assay {assay}")
        yield f"assay[{assay}]-ms_run_ref", f"ms_run[{assay}]"
    yield "study_variable[1]", "undefined"
    yield "study_variable[1]-assay_refs", "|".join(f"assay[{at + 1}]" for at in range(len(sources.assays)))
    yield "study_variable[1]-description", "All assays; the design of the study is not known"
    yield "cv[1]-label", "MS"
    yield "cv[1]-full_name", "PSI-MS controlled vocabulary"
    yield "cv[1]-version", "4.2.2"
    yield "cv[1]-uri", "http://purl.obolibrary.org/obo/ms/psi-ms.obo"
    yield "database[1]", f"[MS, MS:1001013, database name, {_label(sources.database, 'candidates')}]"
    yield "database[1]-prefix", DATABASE_PREFIX
    yield "database[1]-version", "Unknown"
    yield "database[1]-uri", _uri(sources.database)
    yield "small_molecule-quantification_unit", _INTENSITY
    yield "small_molecule_feature-quantification_unit", _INTENSITY
    yield "small_molecule-identification_reliability", _RELIABILITY
    yield "id_confidence_measure[1]", _SCORE
    yield "id_confidence_measure[2]", PROBABILITY


def metadata_lines(ranking: Ranking, sources: Sources, name: str) -> list[str]:
    keys, values = zip(*_entries(ranking, sources, name), strict=True)
    return [f"MTD\t{key}\t{value}\n" for key, value in zip(keys, texts(values), strict=True)]
