"""What EluteRerank does."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from elute.adapters.openms.hits import hits_of, structures_in, study_of_hits
from elute.adapters.openms.identifications import add_ranking
from elute.adapters.openms.maps import FeatureFile
from elute.adapters.openms.nodes import MAPS, CommonOptions, FeatureOptions
from elute.chem.adducts import adduct_named
from elute.commands.rerank import ranked, written
from elute.commands.running import Command
from elute.errors import InputError
from elute.io.sources import listed
from elute.io.spectra.mzml import read_mzml
from elute.io.text import format_suffix
from elute.mztab import Sources, write_mztab
from elute.mztab.metadata import SPECTRUM_FILE
from elute.notes import say
from elute.ranking.database import open_database
from elute.ranking.result import Ranking
from elute.ranking.search import search
from elute.records.spectra import Spectrum
from elute.records.studies import Feature, Study
from elute.studies.joins import join


def run(options: FeatureOptions, common: CommonOptions) -> None:
    rerank = partial(_rerank, is_test=common.test)
    Command("rerank", FeatureOptions, rerank, rerank).write(options)


def _rerank(options: FeatureOptions, is_test: bool) -> Ranking:
    file = FeatureFile.read(Path(options.features))
    if options.out_features:
        _check_format(Path(options.out_features), file)
    locations = [str(Path(path).resolve()) for path in options.scans]
    scans = [
        scan for path, location in zip(options.scans, locations, strict=True) for scan in _scans(Path(path), location)
    ]
    polarities = {scan.polarity for scan in scans}
    study = _candidates(file, file.features(polarities.pop() if len(polarities) == 1 else 0), options)
    ranking = written(ranked(_with_scans(study, scans), replace(options, spectra=scans) if scans else options), options)
    if options.out_mztab:
        charges = [element.getCharge() for element in file.elements]
        sources = Sources(str(Path(options.database).resolve()), locations, *file.assays(), charges)
        write_mztab(Path(options.out_mztab), ranking, sources)
    if options.out_features:
        add_ranking(file, ranking, is_test)
        file.write(Path(options.out_features))
    return ranking


def _check_format(out: Path, file: FeatureFile) -> None:
    if any(format_suffix(out) == f".{other.lower()}" for other in MAPS if other != file.format):
        raise InputError(f"-out should end in .{file.format}, as the input is in that format")


def _scans(path: Path, location: str) -> list[Spectrum]:
    scans = [replace(scan, fields={**scan.fields, SPECTRUM_FILE: location}) for scan in read_mzml(path)]
    if not scans:
        say(f"{path} holds no MS2 scans")
    return scans


def _candidates(file: FeatureFile, features: list[Feature], options: FeatureOptions) -> Study:
    hits = [] if options.source == "search" else list(map(hits_of, file.elements))
    if options.source == "hits" or any(hits):
        return study_of_hits(features, hits, Path(options.database), options.column)
    adducts = list(map(adduct_named, listed(options.adduct)))
    folder = Path(options.index_folder) if options.index_folder else None
    with open_database(structures_in(Path(options.database)), options.column, folder, options) as database:
        return search(features, database, options.ppm, adducts)


def _with_scans(study: Study, scans: list[Spectrum]) -> Study:
    """Features without candidates claim no scans."""
    listed_features = [feature for feature in study.features if len(feature.rows)]
    if bare := len(study.features) - len(listed_features):
        say(f"{bare:,} of {len(study.features):,} features have no candidate")
    joined = iter(join(study.candidates, listed_features, scans or None))
    return replace(study, features=[next(joined) if len(one.rows) else one for one in study.features])
