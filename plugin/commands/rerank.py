"""`rerank` and `annotate`."""

from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np

from elute.chem.adducts import adduct_named
from elute.commands.running import command
from elute.io.output import write_frame
from elute.io.sources import as_spectra, as_table, headers_by_role, listed
from elute.io.text import format_suffix
from elute.library_search import search_library
from elute.mztab import Sources, write_mztab
from elute.notes import say
from elute.options.ranking import AnnotateOptions, RankingOptions, RerankOptions
from elute.ranking.database import open_database
from elute.ranking.engine import chosen_evidence, rank
from elute.ranking.records import Task
from elute.ranking.result import Ranking
from elute.ranking.search import FEATURE_HEADERS, feature_cells, search
from elute.ranking.weights import Weights
from elute.records.studies import Study
from elute.studies import features_of, load_study


@command(RerankOptions)
def rerank(options: RerankOptions) -> Ranking:
    return written(ranked(study_of(options), options), options)


def study_of(options: RerankOptions) -> Study:
    return load_study(
        Path(options.candidates) if isinstance(options.candidates, str | PathLike) else options.candidates,
        Path(options.spectra) if isinstance(options.spectra, str | PathLike) else options.spectra,
        reader=options.reader or None,
        columns=headers_by_role(options.column),
        rt_unit=options.rt_unit,
        spectra_rt_unit=options.spectra_rt_unit,
    )


@command(AnnotateOptions)
def annotate(options: AnnotateOptions) -> Ranking:
    adducts = [adduct_named(name) for name in listed(options.adduct)]
    features = features_of(as_spectra(options.spectra, options.spectra_rt_unit))
    folder = Path(options.index_folder) if options.index_folder else None
    with open_database(options.database, options.column, folder, options) as database:
        study = search(features, database, options.ppm, adducts)
    ranking = ranked(study, options)
    if empty := [feature for feature in study.features if not len(feature.rows)]:
        say(f"{len(empty):,} of {len(features):,} features have no candidate; their rows are at the end")
        table = ranking.table.astype({"elute_rank": "Int64", "status": object}).reindex(
            range(len(ranking.table) + len(empty))
        )
        table.iloc[-len(empty) :, : len(FEATURE_HEADERS)] = np.array(
            [feature_cells(feature) for feature in empty], object
        )
        table.iloc[-len(empty) :, -1] = np.array([feature.remark for feature in empty], object)
        ranking = replace(ranking, table=table)
    return written(ranking, options)


def ranked(study: Study, options: RankingOptions) -> Ranking:
    names = chosen_evidence(listed(options.evidence), listed(options.without))
    weights = Weights.read(Path(options.weights) if options.weights else None)
    answers = None if options.answers is None else as_table(options.answers)
    if options.library is not None:
        # It gives both anchors and evidence. Read it once, and name its hits after the features that they belong to.
        spectra = [
            replace(one, id=feature.id, rt_min=feature.rt_min) for feature in study.features for one in feature.spectra
        ]
        options = replace(
            options, spectra=spectra, library=search_library(spectra, as_spectra(options.library)).references
        )
    return rank(Task(study, options, weights), names, answers)


def written(ranking: Ranking, options: RerankOptions | AnnotateOptions) -> Ranking:
    if options.features_out is not None:
        write_frame(Path(options.features_out), ranking.features)
    if options.out is not None and format_suffix(Path(options.out)) == ".mztab":
        write_mztab(Path(options.out), ranking, Sources.of(options))
    elif options.out is not None:
        write_frame(Path(options.out), ranking.table)
    return ranking
