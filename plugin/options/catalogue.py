"""Every command: its name, its options, and the module that runs it."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, cast

from elute.options import batch_effects, calibrating, listing, predicting, ranking, training

if TYPE_CHECKING:
    from elute.commands.running import Command


@dataclass(frozen=True)
class Entry:
    name: str  # two words make a subcommand
    options: type
    module: str  # under `elute.commands`
    prints: bool = False  # the command line shows its result

    @property
    def python_name(self) -> str:
        return self.name.replace("-", "_").replace(" ", "_")

    @property
    def summary(self) -> str:
        return (self.options.__doc__ or "").partition("\n")[0]

    def load(self) -> Command[..., Any]:
        return cast("Command[..., Any]", getattr(import_module(f"elute.commands.{self.module}"), self.python_name))


COMMANDS = (
    Entry("rerank", ranking.RerankOptions, "rerank"),
    Entry("annotate", ranking.AnnotateOptions, "rerank"),
    Entry("predict-rt", predicting.PredictRtOptions, "predict_rt"),
    Entry("predict-spectra", predicting.PredictSpectraOptions, "predict_spectra"),
    Entry("calibrate", calibrating.CalibrateOptions, "calibrate", prints=True),
    Entry("plan", calibrating.PlanOptions, "plan", prints=True),
    Entry("batch-effects", batch_effects.BatchEffectsOptions, "batch_effects"),
    Entry("train retention", training.TrainRetentionOptions, "train"),
    Entry("train spectra", training.TrainSpectraOptions, "train"),
    Entry("columns", listing.ColumnsOptions, "listing", prints=True),
    Entry("plugins", listing.PluginsOptions, "listing", prints=True),
)
