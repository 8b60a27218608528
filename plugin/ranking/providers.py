"""Registers the built-in kinds of evidence."""

from importlib import import_module
from typing import TYPE_CHECKING

from elute.hooks import Provider, Setup, hookimpl

if TYPE_CHECKING:
    from elute.interfaces import Evidence

_SUMMARIES = {
    "score": "The other tool's score, on the scale that the run bears out",
    "spectrum": "The likelihood of the measured peaks under the predicted spectrum",
    "precursor": "The fit of the precursor's mass, and how common the adduct is",
    "ionisation": "Whether the structure's functional groups would form the ion",
    "library": "A match with a measured spectrum in --library",
    "coelution": "The evidence of other ions of the same candidate that elute with it",
    "retention": "The likelihood of the retention time",
}


def _provider(name: str) -> Provider[Evidence]:
    def load(setup: Setup) -> Evidence:
        evidence: Evidence = getattr(import_module(f"elute.ranking.evidence.{name}"), name.title())()
        return evidence

    return Provider(name, _SUMMARIES[name], load)


@hookimpl
def elute_evidence() -> list[Provider[Evidence]]:
    return [_provider(name) for name in _SUMMARIES]
