"""The hooks by which a package offers predictors, evidence, readers and the rest.

A plugin is a module named under the `elute` entry point. It is imported at every start, so it should
leave heavy imports to its providers' `load`.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from elute import interfaces

hookimpl = pluggy.HookimplMarker("elute")
_hookspec = pluggy.HookspecMarker("elute")


@dataclass(frozen=True)
class Setup:
    """What the user asked of the chosen plugin."""

    model: Path | None = None  # a folder of trained weights, in place of its own
    device: str = "cpu"


@dataclass(frozen=True)
class Provider[Provided]:
    name: str
    summary: str
    load: Callable[[Setup], Provided]


@_hookspec
def elute_roi_predictors() -> Iterable[Provider[interfaces.RoiPredictor]]:
    """Predictors of retention order."""
    raise NotImplementedError


@_hookspec
def elute_calibrators() -> Iterable[Provider[interfaces.Calibrator]]:
    """Maps from retention order to minutes."""
    raise NotImplementedError


@_hookspec
def elute_spectrum_predictors() -> Iterable[Provider[interfaces.SpectrumPredictor]]:
    """Predictors of fragment spectra."""
    raise NotImplementedError


@_hookspec
def elute_batch_models() -> Iterable[Provider[interfaces.BatchModel]]:
    """Models that tell batch and plate artefacts from real differences."""
    raise NotImplementedError


@_hookspec
def elute_candidate_readers() -> Iterable[Provider[interfaces.CandidateReader]]:
    """Readers of other tools' candidate lists."""
    raise NotImplementedError


@_hookspec
def elute_evidence() -> Iterable[Provider[interfaces.Evidence]]:
    """Kinds of evidence for ranking candidates."""
    raise NotImplementedError


@_hookspec
def elute_library_writers() -> Iterable[Provider[interfaces.LibraryWriter]]:
    """Writers of predicted libraries, each named after its file suffix."""
    raise NotImplementedError


@_hookspec
def elute_reporters() -> Iterable[Provider[interfaces.Reporter]]:
    """Writers of reports. `--report` uses the one named "html"."""
    raise NotImplementedError


@_hookspec
def elute_trainers() -> Iterable[Provider[interfaces.Trainer]]:
    """Makers of trained models, for `elute train`."""
    raise NotImplementedError
