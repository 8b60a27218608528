"""What `rerank` and `annotate` return."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import cast

import numpy as np
import pandas as pd

from elute.chem.structures import Structures
from elute.ranking.evidence.retention import RetentionFit
from elute.ranking.evidence.spectrum import SpectrumLikelihood
from elute.ranking.ions import Ion
from elute.ranking.measuring import owners
from elute.ranking.records import Batch, Finding
from elute.ranking.spectra.mirrors import Mirror
from elute.records.studies import Study


@dataclass(frozen=True, eq=False)
class Ranking:
    """A row number is a position in `table`, `structures`, `ions` and `study.candidates` alike."""

    table: pd.DataFrame  # the user's rows and columns, then elute's; `annotate` appends features without candidates
    features: pd.DataFrame  # a row for each of `study.features`
    study: Study
    structures: Structures
    ions: Sequence[Ion]
    findings: Mapping[str, Finding]  # by evidence; one that had nothing to go on is absent
    fitted: Mapping[str, float]  # what was learnt about the run, such as "spectrum width_ppm"
    notes: Sequence[str]  # what the run said aloud

    @property
    def retention(self) -> RetentionFit | None:
        """The calibration and its anchors, if retention was used."""
        return cast(RetentionFit, self.findings["retention"].details) if "retention" in self.findings else None

    def mirror_task(self, rows: Sequence[int], most_peaks: int = 40) -> Callable[[], list[Mirror | None]]:
        """A call, which pickles, for these candidates' spectra; None for one whose spectrum was not scored."""
        finding, owner = self.findings.get("spectrum"), owners(self.study)
        is_scored = [finding is not None and row < len(owner) and not np.isnan(finding.log_ratio[row]) for row in rows]
        own = list(compress(rows, is_scored))
        features = [self.study.features[owner[row]] for row in own]
        batch = Batch(self.structures.take(own), [self.ions[row] for row in own], features)
        return partial(_mirrors, cast(SpectrumLikelihood, finding and finding.details), batch, is_scored, most_peaks)


def _mirrors(scorer: SpectrumLikelihood, batch: Batch, is_scored: list[bool], most_peaks: int) -> list[Mirror | None]:
    mirrors = iter(scorer.mirrors(batch, most_peaks) if batch.ions else ())
    return [next(mirrors) if scored else None for scored in is_scored]
