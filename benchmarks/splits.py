"""The validation splits, by structure and by laboratory. Every setting was chosen on these."""

import zlib
from pathlib import Path

import numpy as np
import pandas as pd

from elute.chem.structures import Structures
from elute.io.spectra import read_spectra
from elute.models.training.retention.data import RetentionData
from elute.models.training.spectra.library import Library

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
# Laboratories with several methods, by a word of their name. Those that repeat each other's data share a fold.
_LABORATORIES = (
    ("Souihi", "Huber", "Schymanski", "Pezzatti", "Phenome", "Bruderer", "Naz", "Cao"),
    ("Low", "Aalizadeh", "Büscher", "Chaleckis"),
)
_REPEATED = {"0219", "0416", "0417", "0429", "0382", "0436", "0383", "0425"}
FOLDS, _NEVER = (0, 1), -1


def read_library():
    return Library.of(one for path in sorted((DATA / "spectra").glob("*.msp.gz")) for one in read_spectra(path))


def read_retention():
    return RetentionData.read(DATA / "report", sorted((DATA / "pretraining").glob("*.tsv.gz")))


def are_tuning_answers(structures):
    """The ranking's weights are fitted on these, so the models used for that must not know them."""
    folder = DATA / "annotation-cases" / "casmi-2016-tuning"
    candidates, answers = (pd.read_csv(folder / name, sep="\t") for name in ("candidates.tsv", "answers.tsv"))
    keys = set(Structures.parse(candidates.merge(answers, on=["feature_id", "skeleton"]).smiles).keys)
    return np.array([key in keys for key in structures.keys])


def are_held_out(structures):
    """A tenth of the structures, and the tuning case's answers."""
    return np.array([zlib.crc32(key) % 10 == 0 for key in structures.keys]) | are_tuning_answers(structures)


def folds(systems):
    """For each system, the fold that holds it out: 0, 1 or none."""
    laboratories = [system.laboratory for system in systems]

    def fold(system):
        named = [at for at, words in enumerate(_LABORATORIES) if any(word in system.laboratory for word in words)]
        if system.name in _REPEATED:
            return 1
        if named:
            return named[0]
        is_small = system.method and laboratories.count(system.laboratory) <= 2 and system.name != "0186"
        return (0, 1, _NEVER, _NEVER)[zlib.crc32(system.laboratory.encode()) % 4] if is_small else _NEVER

    return np.array([fold(system) for system in systems])


def without_fold(data, fold):
    """What is left to train on. The first fold also holds out the tuning case's answers, from every system."""
    hidden = are_tuning_answers(data.structures) & (fold == 0)
    kept = [system for system, own in zip(data.systems, folds(data.systems), strict=True) if own != fold]
    return data.with_systems([system.where(~hidden[system.rows]) for system in kept])
