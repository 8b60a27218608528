"""Registers the built-in models."""

from typing import TYPE_CHECKING

from elute.hooks import Provider, Setup, hookimpl

if TYPE_CHECKING:
    from elute.interfaces import Calibrator, RoiPredictor, SpectrumPredictor, Trainer


def _retention(setup: Setup) -> RoiPredictor:
    from elute.models.bundle import Bundle
    from elute.models.retention.predictor import GraphRetention

    return GraphRetention(Bundle.read("retention", setup.model), setup.device)


def _spectra(setup: Setup) -> SpectrumPredictor:
    from elute.models.bundle import Bundle
    from elute.models.spectra.predictor import GraphSpectra

    return GraphSpectra(Bundle.read("spectra", setup.model), setup.device)


def _bayesian(_: Setup) -> Calibrator:
    from elute.models.calibration.bayesian import BayesianCalibrator

    return BayesianCalibrator()


def _quadratic(_: Setup) -> Calibrator:
    from elute.models.calibration.quadratic import QuadraticCalibrator

    return QuadraticCalibrator()


def _retention_trainer(_: Setup) -> Trainer:
    from elute.models.training.retention.recipe import RetentionTrainer

    return RetentionTrainer()


def _spectrum_trainer(_: Setup) -> Trainer:
    from elute.models.training.spectra.recipe import SpectrumTrainer

    return SpectrumTrainer()


@hookimpl
def elute_roi_predictors() -> list[Provider[RoiPredictor]]:
    return [Provider("graph", "A graph network that reads the column and the eluents; RP and HILIC", _retention)]


@hookimpl
def elute_spectrum_predictors() -> list[Provider[SpectrumPredictor]]:
    return [Provider("graph", "A graph network that scores a molecule's fragments and a fixed vocabulary", _spectra)]


@hookimpl
def elute_calibrators() -> list[Provider[Calibrator]]:
    return [
        Provider("bayesian", "The gradient's physics, corrected by any number of anchors that may be wrong", _bayesian),
        Provider("quadratic", "Degree-2 median regression through the anchors, as in 2-step", _quadratic),
    ]


@hookimpl
def elute_trainers() -> list[Provider[Trainer]]:
    return [
        Provider("retention", "Trains the graph network of retention order", _retention_trainer),
        Provider("spectra", "Trains the graph network of spectra", _spectrum_trainer),
    ]
