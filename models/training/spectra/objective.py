"""What the spectrum network learns from: measured spectra, and an ensemble's predictions for other structures."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from elute.arrays import Array, Flags, Floats, Ints
from elute.chem.adducts import Adduct
from elute.chem.structures import Structures
from elute.models.spectra.conditions import collision_features
from elute.models.spectra.features import Room, spectrum_inputs
from elute.models.spectra.ions import PRECURSOR
from elute.models.spectra.precursors import Precursors
from elute.models.spectra.vocabulary import Vocabulary
from elute.models.training.encoder import drop_rows, look_up
from elute.models.training.loop import Objective
from elute.models.training.precision import quick_products
from elute.models.training.sampling import Inputs, Sampler, fill_buckets, joined
from elute.models.training.spectra.library import MOST_PEAKS, Library
from elute.models.training.spectra.network import SpectrumNetwork, intensities

_COLLISIONS_PER_DRAW = 8


class Measured:
    """A library on the device, with each peak assigned to the nearest ion."""

    def __init__(self, library: Library, vocabulary: Vocabulary, room: Room, device: torch.device) -> None:
        examples = [example for group in library.examples for example in group]
        counts = [len(group) for group in library.examples]
        self.owners, first = np.repeat(np.arange(len(counts)), counts), np.cumsum([0, *counts])
        ions, shares = np.zeros((len(examples), MOST_PEAKS), int), np.zeros((len(examples), MOST_PEAKS), np.float32)
        precursors = Precursors.of(library.structures, library.adducts)

        def featurise(rows: Ints, size: int) -> dict[str, Array]:
            inputs, found = spectrum_inputs(library.structures, precursors, rows, size, vocabulary, room)
            for row, mz in zip(rows, found.mz, strict=True):
                order = np.argsort(mz)
                borders = (mz[order[1:]] + mz[order[:-1]]) / 2
                for at, example in enumerate(library.examples[row], first[row]):
                    nearest = ions[at, : len(example.mz)] = order[np.searchsorted(borders, example.mz)]
                    shares[at, : len(nearest)] = example.shares * (abs(mz[nearest] - example.mz) < example.tolerance_da)
            return inputs

        self.buckets = fill_buckets(library.structures, featurise, device)
        self.explained: Floats = shares.sum(1)
        names = [example.laboratory for example in examples]
        self.laboratory_names = sorted(set(names))
        self._laboratories = np.searchsorted(self.laboratory_names, names)
        self.laboratories = torch.tensor(self._laboratories, device=device)
        self.ions = torch.tensor(ions, device=device)
        self.shares = torch.tensor(shares / np.maximum(self.explained, 1e-6)[:, None], device=device)
        self.collisions = torch.tensor(np.stack([collision_features(one.collision) for one in examples]), device=device)

    def sampler(self, trained_rows: Flags) -> Sampler:
        """Noisy spectra count less, and so do a laboratory's many spectra of one precursor."""
        pairs = list(zip(self.owners.tolist(), self._laboratories.tolist(), strict=True))
        repeats = Counter(pairs)
        weights = self.explained**2 * np.array([repeats[pair] for pair in pairs]) ** -0.5
        return Sampler(self.buckets, np.bincount(self.owners, weights) ** 0.5 * trained_rows, self.owners, weights)

    def dense_shares(self, spectra: Tensor, ions: int) -> Tensor:
        return self.shares.new_zeros(*spectra.shape, ions).scatter_add_(2, self.ions[spectra], self.shares[spectra])


class Taught:
    """The teachers' mean prediction for structures without spectra, under collisions like the library's."""

    def __init__(
        self,
        structures: Structures,
        adducts: Sequence[Adduct],
        vocabulary: Vocabulary,
        room: Room,
        teachers: Sequence[SpectrumNetwork],
        measured: Measured,
        like: Sampler,
    ) -> None:
        precursors, device = Precursors.of(structures, adducts), measured.shares.device
        buckets = fill_buckets(
            structures,
            lambda rows, size: spectrum_inputs(structures, precursors, rows, size, vocabulary, room)[0],
            device,
        )
        usual = [like.structures(size, int(2e4 * share) + 1)[0] for size, share in like.shares.items()]
        collisions = measured.collisions[like.observations(torch.cat(usual), 1).flatten()]
        for bucket in buckets.values():
            parts = [self._label(teachers, inputs, collisions) for _, inputs in bucket.in_turn()]
            bucket.inputs.update(joined(*parts))
        rows = np.arange(len(structures))
        self.sampler = Sampler(buckets, precursors.are_possible.astype(float), rows, np.ones(len(rows)))

    @staticmethod
    @torch.no_grad()
    def _label(teachers: Sequence[SpectrumNetwork], inputs: Inputs, collisions: Tensor) -> Inputs:
        drawn = collisions[torch.randint(len(collisions), (len(inputs["atoms"]), _COLLISIONS_PER_DRAW))]
        log_shares, log_factors = zip(
            *(one.log_shares(inputs | {"collisions": drawn}) for one in teachers), strict=True
        )
        mean = (torch.stack(log_shares).logsumexp(0) - np.log(len(teachers))).clamp(min=-40)
        return {
            "collisions": drawn.half(),
            "log_shares": mean.half(),
            "log_factor": torch.stack(log_factors).mean(0).half(),
        }


class SpectrumObjective(Objective):
    """Cross-entropy, which ranking rests on, plus the two cosines by which spectra are usually compared."""

    def __init__(
        self, network: SpectrumNetwork, measured: Measured, sampler: Sampler, taught: Taught | None = None
    ) -> None:
        super().__init__()
        self.network, self.measured, self.sampler, self.taught = network, measured, sampler, taught
        # A laboratory's habits (scan range, noise, its energy scale) are fitted here, and stay out of the network.
        self.habits = nn.Parameter(torch.zeros(len(measured.laboratory_names), network.collision.out_features))
        self.shares = sampler.shares
        self.cosine_weight, self.measured_share = 1.0, 0.2
        self.to(measured.shares.device)

    def loss(self, size: int, batch: int) -> Tensor:
        taught = self.taught.sampler if self.taught and size in self.taught.sampler.shares else None
        count = max(1, round(batch * self.measured_share)) if taught else batch
        rows, inputs = self.sampler.structures(size, count)
        spectra = self.sampler.observations(rows, _COLLISIONS_PER_DRAW)
        inputs["collisions"] = self.measured.collisions[spectra]
        inputs["log_shares"] = self.measured.dense_shares(spectra, inputs["ions"].shape[1]).clamp(min=1e-18).log()
        inputs["log_factor"] = torch.zeros_like(inputs["log_shares"][:, :, :1])
        habits = drop_rows(look_up(self.habits, self.measured.laboratories[spectra]), 0.4, True)
        if taught:
            inputs = joined(inputs, taught.structures(size, batch - count)[1])
            habits = functional.pad(habits, (0, 0, 0, 0, 0, batch - count))
        with quick_products():
            log_shares, log_factor = self.network.log_shares(inputs, habits)
        cross_entropy, fragments, whole = agreement(log_shares, log_factor, inputs)
        return (cross_entropy - self.cosine_weight * (fragments + whole)).mean()


def agreement(log_shares: Tensor, log_factor: Tensor, inputs: Inputs) -> tuple[Tensor, Tensor, Tensor]:
    """With the targets in `inputs`: cross-entropy, cosine of the fragments' shares, cosine of all intensities."""
    shares, after = inputs["log_shares"].exp(), PRECURSOR + 1
    fragments = functional.cosine_similarity(log_shares[:, :, after:].softmax(2), shares[:, :, after:], 2, 1e-6)
    measured = intensities(inputs["log_shares"], inputs["log_factor"], inputs["ions"])
    whole = functional.cosine_similarity(intensities(log_shares, log_factor, inputs["ions"]), measured, 2)
    return -(shares * log_shares).sum(2), fragments, whole
