"""Registers the built-in batch model."""

from typing import TYPE_CHECKING

from elute.hooks import Provider, Setup, hookimpl

if TYPE_CHECKING:
    from elute.interfaces import BatchModel


def _latent_gaussian(setup: Setup) -> BatchModel:
    from elute.models.batches.model import LatentGaussian

    return LatentGaussian()


@hookimpl
def elute_batch_models() -> list[Provider[BatchModel]]:
    summary = "Shrunken offsets for batches, plates, wells and drift, beside descriptors and similar structures."
    return [Provider("latent-gaussian", summary, _latent_gaussian)]
