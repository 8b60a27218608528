"""Finds the installed plugins, and loads each provider once in a process."""

from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, cast

import pluggy

from elute import hooks
from elute.errors import InputError
from elute.hooks import Provider, Setup

if TYPE_CHECKING:
    from elute import interfaces


@cache
def manager() -> pluggy.PluginManager:
    plugins = pluggy.PluginManager("elute")
    plugins.add_hookspecs(hooks)
    plugins.load_setuptools_entrypoints("elute")
    plugins.check_pending()
    return plugins


@dataclass(frozen=True)
class Kind[Provided]:
    """One kind of plugin, and the hook that offers it."""

    label: str
    hook: str

    def providers(self) -> dict[str, Provider[Provided]]:
        found: dict[str, Provider[Provided]] = {}
        for offered in getattr(manager().hook, self.hook)():
            for provider in offered:
                if found.setdefault(provider.name, provider) is not provider:
                    raise InputError(f"two installed plugins offer the {self.label} {provider.name!r}: uninstall one")
        return dict(sorted(found.items()))

    def load(self, name: str, setup: Setup | None = None) -> Provided:
        return Choice(self, name, setup or Setup()).load()


@dataclass(frozen=True)
class Choice[Provided]:
    """A provider chosen by name. It is small, so it travels to workers in place of the loaded model."""

    kind: Kind[Provided]
    name: str
    setup: Setup = field(default_factory=Setup)

    def load(self) -> Provided:
        return cast(Provided, _load(self))


@cache
def _load(choice: Choice[object]) -> object:
    providers = choice.kind.providers()
    if choice.name not in providers:
        raise InputError(f"there is no {choice.kind.label} {choice.name!r}; installed: {', '.join(providers)}")
    return providers[choice.name].load(choice.setup)


ROI_PREDICTORS: Kind[interfaces.RoiPredictor] = Kind("ROI predictor", "elute_roi_predictors")
CALIBRATORS: Kind[interfaces.Calibrator] = Kind("calibrator", "elute_calibrators")
SPECTRUM_PREDICTORS: Kind[interfaces.SpectrumPredictor] = Kind("spectrum predictor", "elute_spectrum_predictors")
BATCH_MODELS: Kind[interfaces.BatchModel] = Kind("batch model", "elute_batch_models")
CANDIDATE_READERS: Kind[interfaces.CandidateReader] = Kind("candidate reader", "elute_candidate_readers")
EVIDENCE: Kind[interfaces.Evidence] = Kind("evidence", "elute_evidence")
LIBRARY_WRITERS: Kind[interfaces.LibraryWriter] = Kind("library writer", "elute_library_writers")
REPORTERS: Kind[interfaces.Reporter] = Kind("reporter", "elute_reporters")
TRAINERS: Kind[interfaces.Trainer] = Kind("trainer", "elute_trainers")
