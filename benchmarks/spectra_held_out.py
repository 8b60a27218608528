"""Train the spectrum network on the vocabulary alone, the fragments alone, and both; score held-out structures.

usage: python benchmarks/spectra_held_out.py [--device cuda] [--steps N]

"Explained" is the share of square-root intensity at possible ions. "Fragments" is the cosine of square-root
intensities without the precursor, averaged for each precursor first; peaks that no ion explains count against it.
"""

import argparse
from dataclasses import replace

import numpy as np
import splits
import torch

from elute.models.spectra.ions import PRECURSOR
from elute.models.spectra.precursors import Precursors
from elute.models.spectra.vocabulary import Vocabulary
from elute.models.training.loop import Run, train
from elute.models.training.spectra.network import SpectrumNetwork
from elute.models.training.spectra.objective import Measured, SpectrumObjective
from elute.models.training.spectra.recipe import ALONE, ROOM, SHAPE
from elute.models.training.spectra.vocabulary import find_vocabulary


@torch.no_grad()
def scores(network, library, measured, is_held_out):
    precursor_mz, figures = Precursors.of(library.structures, library.adducts).mz, []
    for bucket in measured.buckets.values():
        for place, row in enumerate(bucket.rows.tolist()):
            if not is_held_out[row]:
                continue
            own = np.flatnonzero(measured.owners == row)
            norms = np.array([np.linalg.norm(x.shares[x.mz < precursor_mz[row] - 0.5]) for x in library.examples[row]])
            spectra = torch.tensor(own[None], device=bucket.rows.device)
            inputs = bucket.take(slice(place, place + 1)) | {"collisions": measured.collisions[spectra]}
            predicted = network.log_shares(inputs)[0][:, :, PRECURSOR + 1 :].softmax(2)
            seen = measured.dense_shares(spectra, inputs["ions"].shape[1])[:, :, PRECURSOR + 1 :]
            products = ((predicted * seen).sum(2) / predicted.norm(dim=2))[0].cpu().numpy() * measured.explained[own]
            if norms.any():
                figures.append((measured.explained[own].mean(), np.mean(products[norms > 0] / norms[norms > 0])))
    return dict(zip(("explained", "fragments"), np.mean(figures, 0, float).round(3).tolist(), strict=True))


def compare(library, is_held_out, vocabulary, schedule, device):
    only_none = {"formulas": vocabulary.formulas[:1], "rates": vocabulary.rates[:1], "bounds": np.ones(5)}
    variants = {
        "vocabulary alone": (vocabulary, ROOM._replace(pieces=0, fragments=0)),
        "fragments alone": (Vocabulary.from_arrays(only_none), ROOM),
        "both": (vocabulary, ROOM),
    }
    objectives = []
    torch.manual_seed(0)
    for own, room in variants.values():
        measured = Measured(library, own, room, device)
        objectives.append(
            SpectrumObjective(SpectrumNetwork(SHAPE, len(own.rates)), measured, measured.sampler(~is_held_out))
        )
    train([Run(objective, schedule, 0) for objective in objectives], "Variants")
    for name, objective in zip(variants, objectives, strict=True):
        print(name, scores(objective.network, library, objective.measured, is_held_out))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--device", type=torch.device, default="cpu")
    parser.add_argument("--steps", type=int, default=ALONE.steps)
    args = parser.parse_args()
    whole = splits.read_library()
    held_out = splits.are_held_out(whole.structures)
    compare(whole, held_out, find_vocabulary(whole.where(~held_out)), replace(ALONE, steps=args.steps), args.device)
