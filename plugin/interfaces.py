"""What each kind of plugin must do. Predictors are given usable structures only, in batches."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:  # some of these load pandas, which prediction does without
    from elute.arrays import Floats
    from elute.chem.adducts import Adduct
    from elute.chem.collisions import Collision
    from elute.chem.structures import Structures
    from elute.io.candidates import CandidateSource
    from elute.ranking.records import Batch, Finding, Measured, Standings, Task
    from elute.records.batches import BatchFit, Experiment
    from elute.records.libraries import LibraryRecords
    from elute.records.methods import Method
    from elute.records.retention import Anchors, KnownColumn, RetentionOrder, RetentionTimes
    from elute.records.runs import Run
    from elute.records.spectra import PredictedSpectra
    from elute.records.studies import Candidates
    from elute.records.training import Training


class RoiPredictor(Protocol):
    def predict(self, structures: Structures, method: Method) -> RetentionOrder:
        """The retention order index of each structure."""

    def known_columns(self) -> Sequence[KnownColumn]:
        """The columns that it tells apart. It treats any other as a typical column of the method's mode."""


class Calibration(Protocol):
    """A fitted map from retention order to minutes. It is pickled to reach the workers."""

    @property
    def trust(self) -> Floats:
        """For each anchor, the chance that it is right."""

    @property
    def left_out(self) -> RetentionTimes:
        """Each anchor's time as the other anchors predict it."""

    def predict(self, structures: Structures, order: RetentionOrder) -> RetentionTimes:
        """The times of any structures."""

    def curve(self, roi: Floats) -> RetentionTimes:
        """The times of a typical structure with each of these indices."""


class Calibrator(Protocol):
    def fit(self, anchors: Anchors, order: RetentionOrder, method: Method) -> Calibration:
        """Fit to the anchors, whose indices `order` holds. Raises InputError if there are too few."""


class SpectrumPredictor(Protocol):
    def predict(
        self,
        structures: Structures,
        adducts: Sequence[Adduct],
        collisions: Sequence[Sequence[Collision]],
        most_peaks: int | None = None,
    ) -> PredictedSpectra:
        """The spectra of each structure as its adduct, under each of its collisions (equally many for all)."""


class BatchModel(Protocol):
    def fit(self, experiment: Experiment) -> BatchFit:
        """Split each read-out into artefacts, real differences and noise, and predict every row."""


class CandidateReader(Protocol):
    def recognises(self, source: CandidateSource) -> bool:
        """Whether this file, folder or DataFrame is in its format."""

    def read(self, source: CandidateSource) -> Candidates:
        """Every candidate in it."""


class Evidence:
    """One reason to prefer a candidate. Subclass it; only `weigh` is required. It is pickled to reach the workers."""

    needs_structures = True  # without a usable structure it has nothing to say
    is_weighed_again = False  # once more at the end, when all the other evidence is in

    def prepare(self, task: Task) -> Evidence | None:
        """Itself as set up for this study, or None if the study lacks what it needs."""
        return self

    def measure(self, batch: Batch) -> Measured:
        """A few numbers for each candidate. This runs in the workers, so do the slow work here."""
        return {}

    def weigh(self, measured: Measured, standings: Standings) -> Finding:
        """Judge all the candidates at once. Those without a usable structure have NaN in `measured`."""
        raise NotImplementedError


class LibraryWriter(Protocol):
    def opening(self, name: str) -> str:
        """What a library of this name starts with."""

    def records(self, library: LibraryRecords) -> str:
        """The text of some records. It is made in a worker, and the texts are joined in order."""


class Reporter(Protocol):
    def write(self, run: Run, path: Path) -> None:
        """Write a report on the run, atomically."""


class Trainer(Protocol):
    def train(self, training: Training) -> None:
        """Leave a model in `training.out`, going on from any checkpoints."""
