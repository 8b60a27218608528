"""Filters, scores and predicted spectra for matchms 1.0 and 0.33."""

from elute.adapters.matchms.filters import add_predicted_retention, require_plausible_retention
from elute.adapters.matchms.library import predict_spectra
from elute.adapters.matchms.similarity import RetentionAgreement, SpectrumLikelihood
from elute.adapters.matchms.versions import add_names

__all__ = [
    "RetentionAgreement",
    "SpectrumLikelihood",
    "add_predicted_retention",
    "predict_spectra",
    "register",
    "require_plausible_retention",
]


def register() -> None:
    """Let matchms's processors and YAML workflows find the filters and the scores by name."""
    add_names([add_predicted_retention, require_plausible_retention], [RetentionAgreement, SpectrumLikelihood])
