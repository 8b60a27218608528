"""A match between the feature's spectrum and a measured spectrum of the candidate."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from elute.arrays import Floats, Ints
from elute.chem.structures import Structures
from elute.interfaces import Evidence
from elute.io.sources import as_spectra
from elute.library_search import search_library
from elute.notes import say
from elute.ranking.records import Batch, Finding, Measured, Standings, Task

TERMS = ("constant", "cosine", "peaks", "cosine_by_peaks")


def terms(cosine: Floats, matched_peaks: Ints | Floats) -> Floats:
    """[match, term]. One shared peak, often the precursor, says nothing."""
    peaks = np.log(np.clip(matched_peaks, 1, 20))
    return np.column_stack([np.ones(len(cosine)), cosine, peaks, cosine * peaks])


class Library(Evidence):
    def prepare(self, task: Task) -> Evidence | None:
        if task.options.library is None:
            return None
        queries = [(feature.id, one) for feature in task.study.features for one in feature.spectra]
        matches = search_library([one for _, one in queries], as_spectra(task.options.library))
        keys = Structures.parse(one.structure for one in matches.references).keys
        log_ratio = terms(matches.cosine, matches.matched_peaks) @ [task.weights.library[term] for term in TERMS]
        best: dict[tuple[str, bytes], tuple[float, float]] = {}
        for pair in np.lexsort((matches.cosine, log_ratio)).tolist():
            claim = queries[matches.query[pair]][0], keys[matches.reference[pair]]
            best[claim] = float(log_ratio[pair]), float(matches.cosine[pair])
        if not best:
            say("no spectrum in --library has both a structure and the precursor of a feature")
        return LibraryMatches(best) if best else None


@dataclass(frozen=True, eq=False)
class LibraryMatches(Evidence):
    best: Mapping[tuple[str, bytes], tuple[float, float]]  # feature and structure: log ratio and cosine

    def measure(self, batch: Batch) -> Measured:
        claims = zip((feature.id for feature in batch.features), batch.structures.keys, strict=True)
        log_ratio, cosine = np.array([self.best.get(claim, (np.nan, np.nan)) for claim in claims]).T
        return {"log_ratio": log_ratio, "cosine": cosine}

    def weigh(self, measured: Measured, standings: Standings) -> Finding:
        # Being absent from the library is the baseline that a match or a mismatch is compared with.
        return Finding(np.nan_to_num(measured["log_ratio"]), {"library_cosine": measured["cosine"].round(3)})
