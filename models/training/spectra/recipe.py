"""`elute train spectra`: an ensemble of teachers if asked for, and then the network that is kept."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from elute.chem.adducts import Adduct, adduct_named
from elute.chem.structures import Structures
from elute.io.spectra import read_spectra
from elute.io.tables import read_table
from elute.models.bundle import Bundle
from elute.models.spectra.conditions import COLLISION_FEATURES
from elute.models.spectra.features import Room, spectrum_inputs
from elute.models.spectra.precursors import Precursors
from elute.models.spectra.vocabulary import Vocabulary
from elute.models.training.encoder import EncoderShape
from elute.models.training.export import load_weights, to_onnx
from elute.models.training.loop import Run, train
from elute.models.training.optimiser import Schedule
from elute.models.training.setting import card, prepare
from elute.models.training.spectra.library import Library
from elute.models.training.spectra.network import AXES, Shape, SpectrumNetwork
from elute.models.training.spectra.objective import Measured, SpectrumObjective, Taught
from elute.models.training.spectra.vocabulary import find_vocabulary
from elute.records.training import Training

ROOM = Room(3, 7, 24)
SHAPE = Shape(EncoderShape(128, 40, 224, 4, dropout=0.2), 48, 80, 4, 24, 48, 2)
TEACHER_SHAPE = Shape(EncoderShape(224, 64, 448, 5, dropout=0.2), 96, 160, 8, 48, 112, 4)
ALONE, TEACHER = Schedule(13_000, 48, rate=4e-3, decay=0.3), Schedule(6000, 64)
STUDENT, FINE_TUNING = Schedule(20_000, 192, decay=0.05), Schedule(300, 32, rate=3e-4, decay=0)
_LESSON_ADDUCTS = {"[M+H]+": 0.56, "[M-H]-": 0.34, "[M+Na]+": 0.04, "[M+NH4]+": 0.02, "[M+H-H2O]+": 0.015}
_LESSON_ADDUCTS |= {"[M+HCOO]-": 0.015, "[M+CH3COO]-": 0.005, "[M]+": 0.005}


class SpectrumTrainer:
    def train(self, training: Training) -> None:
        base = Bundle.read("spectra", training.base) if training.is_fine_tuning else None
        library = Library.of(spectrum for path in training.data for spectrum in read_spectra(path))
        vocabulary = Vocabulary.from_arrays(base.arrays) if base else find_vocabulary(library)
        network = fit(library, vocabulary, _structures(training.auxiliary), training, base)
        model = bundle(network, vocabulary, library, base)
        model.write(training.out, card("A spectrum model", training, _facts(library)))


def network_of(model: Bundle) -> SpectrumNetwork:
    shape = model.description["shape"]
    network = SpectrumNetwork(
        Shape(**shape | {"encoder": EncoderShape(**shape["encoder"])}), len(model.arrays["rates"])
    )
    load_weights(network, model.network)
    return network.eval()


def fit(
    library: Library, vocabulary: Vocabulary, others: Structures, training: Training, base: Bundle | None = None
) -> SpectrumNetwork:
    """The teachers teach on the `others`, and on the library's own structures."""
    device, entries, room = prepare(training), len(vocabulary.rates), _room(base)
    measured = Measured(library, vocabulary, room, device)
    sampler, taught = measured.sampler(np.ones(len(library.adducts), bool)), None
    network = network_of(base) if base else SpectrumNetwork(SHAPE, entries)
    if training.teachers:
        teachers = [SpectrumNetwork(TEACHER_SHAPE, entries) for _ in range(training.teachers)]
        schedule = replace(TEACHER, steps=training.teacher_steps or TEACHER.steps)
        runs = [
            Run(SpectrumObjective(teacher, measured, sampler), schedule, training.seed + at)
            for at, teacher in enumerate(teachers, 1)
        ]
        train(runs, "Teachers", training.checkpoints / "teachers.pt")
        taught = Taught(*lessons(library, others, training.seed), vocabulary, room, teachers, measured, sampler)
    schedule = FINE_TUNING if base else STUDENT if taught else ALONE
    objective = SpectrumObjective(network, measured, sampler, taught)
    run = Run(objective, replace(schedule, steps=training.steps or schedule.steps), training.seed)
    train([run], "Spectrum model", training.checkpoints / "model.pt")
    return network


def lessons(library: Library, others: Structures, seed: int) -> tuple[Structures, list[Adduct]]:
    """Each structure with an adduct drawn at random, and the library's precursors as they are."""
    graphs = [*others.graphs, *library.structures.graphs, *library.structures.graphs]
    drawn = np.random.default_rng(seed).choice(
        list(_LESSON_ADDUCTS), len(graphs) - len(library.adducts), p=list(_LESSON_ADDUCTS.values())
    )
    return Structures([""] * len(graphs), graphs, [""] * len(graphs)), [*map(adduct_named, drawn), *library.adducts]


def bundle(network: SpectrumNetwork, vocabulary: Vocabulary, library: Library, base: Bundle | None = None) -> Bundle:
    structures, room = Structures.parse(["CCO", "CCN"]), _room(base)
    precursors = Precursors.of(structures, [adduct_named("[M+H]+")] * 2)
    example = spectrum_inputs(structures, precursors, np.arange(2), 7, vocabulary, room)[0]
    example["collisions"] = np.zeros((2, 9, COLLISION_FEATURES), np.float32)
    adducts = Counter(adduct.name for adduct in library.adducts) + Counter(base.description["adducts"] if base else {})
    description = {"shape": asdict(network.shape), "room": room, "adducts": dict(adducts.most_common())}
    return Bundle("spectra", description, to_onnx(network, example, AXES), vocabulary.arrays())


def _room(base: Bundle | None) -> Room:
    return Room(*base.description["room"]) if base else ROOM


def _structures(sources: Sequence[Path]) -> Structures:
    paths = [path for one in sources for path in (sorted(one.rglob("*_rtdata*")) if one.is_dir() else [one])]
    return Structures.parse(text for path in paths for text in read_table(path).structures()).distinct()[0]


def _facts(library: Library) -> list[str]:
    examples = [example for group in library.examples for example in group]
    adducts = Counter(adduct.name for adduct in library.adducts).most_common()
    masses_da = library.structures.masses_da
    return [
        f"{len(examples):,} spectra of {len(set(library.structures.keys)):,} structures, "
        f"of {masses_da.min():.0f} to {masses_da.max():.0f} Da.",
        f"Structures by adduct: {', '.join(f'`{name}` {count:,}' for name, count in adducts)}.",
        f"Credit: {'; '.join(sorted({one.laboratory for one in examples} - {''})) or 'the libraries name no one'}.",
    ]
