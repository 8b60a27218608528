"""What `rerank` and `annotate` return."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
import pandas as pd

from elute.chem.structures import Structures
from elute.ranking.evidence.retention import RetentionFit
from elute.ranking.evidence.spectrum import SpectrumLikelihood
from elute.ranking.ions import Ion
from elute.ranking.measuring import CHUNK_STRUCTURES, owners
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

    def mirrors(self, rows: Sequence[int], most_peaks: int = 40) -> list[Mirror | None]:
        """These candidates' spectra at the run's fitted energy; None for one whose spectrum was not scored."""
        mirrors: list[Mirror | None] = [None] * len(rows)
        if "spectrum" not in self.findings:
            return mirrors
        finding = self.findings["spectrum"]
        scorer, owner = cast(SpectrumLikelihood, finding.details), owners(self.study)
        scored = [at for at, row in enumerate(rows) if row < len(owner) and not np.isnan(finding.log_ratio[row])]
        for start in range(0, len(scored), CHUNK_STRUCTURES):
            places = scored[start : start + CHUNK_STRUCTURES]
            own = [rows[at] for at in places]
            features = [self.study.features[owner[row]] for row in own]
            batch = Batch(self.structures.take(own), [self.ions[row] for row in own], features)
            for at, mirror in zip(places, scorer.mirrors(batch, most_peaks), strict=True):
                mirrors[at] = mirror
        return mirrors
