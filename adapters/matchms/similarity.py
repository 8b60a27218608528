"""Scores between a structure, in one spectrum's metadata, and what was measured in another spectrum."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from elute import notes
from elute.adapters.matchms.metadata import as_elute_spectra, structures, table_of
from elute.adapters.matchms.retention import agreement, predictor_for
from elute.adapters.matchms.versions import Similarity
from elute.arrays import Floats, Ints
from elute.chem.adducts import adduct_named
from elute.chem.structures import Structures
from elute.io.sources import listed
from elute.io.tables import Table
from elute.options.ranking import AnnotateOptions
from elute.options.schema import describe
from elute.ranking.database import open_database
from elute.ranking.engine import rank
from elute.ranking.records import Task
from elute.ranking.search import search
from elute.ranking.weights import Weights
from elute.records.spectra import Spectrum
from elute.studies.features import spectrum_features

_PAIRS_AT_ONCE = 1 << 20


class _StructureScore(Similarity):  # type: ignore[misc]
    """The first spectra give the structures, unless only the second have any. What cannot be scored gets 0."""

    def __init__(self, **options: Any) -> None:
        self.options = options

    def to_dict(self) -> dict[str, Any]:
        return {"__Similarity__": type(self).__name__, **self.options}

    def scores(self, first: Sequence[Any], second: Sequence[Any], rows: Ints, columns: Ints) -> Floats:
        known = table_of(first)
        if any(structures(known)):
            return self.against(known, second, rows, columns)
        return self.against(table_of(second), first, columns, rows)

    def against(self, known: Table, measured: Sequence[Any], rows: Ints, columns: Ints) -> Floats:
        """Of the structures `known[rows]` with the spectra `measured[columns]`."""
        raise NotImplementedError


class RetentionAgreement(_StructureScore):
    """How well a measured time agrees with a structure's predicted time, from 0 to 1.

    The options are those of `add_predicted_retention`.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        predictor_for(options)

    def against(self, known: Table, measured: Sequence[Any], rows: Ints, columns: Ints) -> Floats:
        predictor = predictor_for(self.options)
        rt_min, wanted = predictor.measured_min(table_of(measured)), np.unique(rows)
        predicted = predictor.predict(known.take(wanted.tolist()))
        if np.isnan(predicted.times.median_min).any() or np.isnan(rt_min[columns]).any():
            predictor.say_once("pairs without a measured or a predicted time get a retention agreement of 0")
        rows, columns = np.broadcast_arrays(np.searchsorted(wanted, rows), columns)
        scores = np.empty(rows.shape)
        step = max(1, _PAIRS_AT_ONCE * len(scores) // max(1, scores.size))
        for some in (slice(start, start + step) for start in range(0, len(scores), step)):
            scores[some] = np.nan_to_num(agreement(predicted.take(rows[some]), rt_min[columns[some]]))
        return scores


class SpectrumLikelihood(_StructureScore):
    """The likelihood of the measured peaks under a structure's predicted spectrum; 0 unless the precursor fits.

    The options are those of `elute.annotate`, such as `ppm` and `collision_energy`.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._checked = AnnotateOptions((), database=[], **options)
        for one in describe(AnnotateOptions):
            one.check(getattr(self._checked, one.name))

    def against(self, known: Table, measured: Sequence[Any], rows: Ints, columns: Ints) -> Floats:
        texts, spectra = structures(known), as_elute_spectra(measured)
        place = {text: at for at, text in enumerate(dict.fromkeys(texts[row] for row in np.unique(rows).tolist()))}
        with notes.listening():
            found, likelihoods = self._likelihoods(list(place), [spectra[at] for at in np.unique(columns).tolist()])
        if not len(found):
            return np.zeros(np.broadcast_shapes(rows.shape, columns.shape))
        keys = pd.Index(found[:, 0] * len(spectra) + found[:, 1])
        wanted = np.array([place.get(text, -1) for text in texts])[rows] * len(spectra) + columns
        scores: Floats = np.append(likelihoods, 0)[keys.get_indexer(pd.Index(wanted.ravel()))].reshape(wanted.shape)
        return scores

    def _likelihoods(self, texts: list[str], spectra: list[Spectrum]) -> tuple[Ints, Floats]:
        """For the pairs whose masses fit: [pair, (structure, spectrum)], and their scores."""
        nothing = np.empty((0, 2), int), np.empty(0)
        if not spectra or not any(Structures.parse([text]).masses_da[0] > 0 for text in texts):
            return nothing
        options = replace(self._checked, spectra=spectra)
        database = pd.DataFrame({"place": range(len(texts)), "smiles": texts})
        with open_database(database, (), None, options) as opened:
            study = search(
                spectrum_features(spectra), opened, options.ppm, [*map(adduct_named, listed(options.adduct))]
            )
        weights = Path(options.weights) if options.weights else None
        findings = rank(Task(study, options, Weights.read(weights)), ["spectrum"], None).findings
        if "spectrum" not in findings:
            return nothing
        pairs = study.candidates.table[["place", "feature_id"]].to_numpy(int)
        return pairs, np.nan_to_num(np.exp(findings["spectrum"].log_ratio))
