"""Train the models that the validation scripts need, each without one of the splits.

usage: python benchmarks/train_held_out.py FOLDER [--teachers N] [--device cuda]

FOLDER gets `retention-0`, `retention-1`, `spectra`, and the structures that `spectra` has not seen.
"""

import argparse
from pathlib import Path

import pandas as pd
import splits

from elute.models.training.retention import recipe as retention
from elute.models.training.spectra import recipe as spectra
from elute.models.training.spectra.vocabulary import find_vocabulary
from elute.records.training import Training


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--teachers", type=int, default=0)
    parser.add_argument("--steps", type=int, default=0)
    parser.add_argument("--device", default="cpu")
    args = parser.parse_args()

    def training(name):
        out = args.folder / name
        out.mkdir(parents=True, exist_ok=True)
        return Training((), (), out, out, "", 0, args.device, False, None, args.steps, 0, args.teachers)

    data = splits.read_retention()
    for fold in splits.FOLDS:
        seen, run = splits.without_fold(data, fold), training(f"retention-{fold}")
        retention.bundle(*retention.fit(seen, run), seen).write(run.out, "For validation only.\n")

    library = splits.read_library()
    is_held_out = splits.are_held_out(library.structures)
    seen, run = library.where(~is_held_out), training("spectra")
    vocabulary = find_vocabulary(seen)
    network = spectra.fit(seen, vocabulary, data.structures, run)
    spectra.bundle(network, vocabulary, seen).write(run.out, "For validation only.\n")
    unseen = pd.Series(library.where(is_held_out).structures.texts, name="smiles").drop_duplicates()
    unseen.to_csv(args.folder / "held-out.tsv", index=False)


if __name__ == "__main__":
    main()
