"""`elute train retention`: an ensemble of teachers if asked for, and then the network that is kept."""

from collections import Counter
from dataclasses import asdict, replace

import numpy as np

from elute.arrays import Floats
from elute.chem.structures import Structures
from elute.lc.columns import mode_of_column
from elute.models.atoms import atom_inputs
from elute.models.bundle import Bundle
from elute.models.retention.conditions import COLUMN_CODE, COLUMN_PARAMETERS, METHOD_FEATURES
from elute.models.training.encoder import ATOM_AXES, EncoderShape
from elute.models.training.export import load_weights, to_onnx
from elute.models.training.loop import Run, train
from elute.models.training.optimiser import Schedule
from elute.models.training.retention.data import RetentionData
from elute.models.training.retention.network import RetentionNetwork, Shape
from elute.models.training.retention.objective import RetentionObjective, Tuning
from elute.models.training.sampling import fill_buckets
from elute.models.training.setting import card, prepare
from elute.records.training import Training

SHAPE = Shape(EncoderShape(112, 32, 192, 4), 384, 128)
TEACHER_SHAPE = Shape(EncoderShape(192, 64, 384, 5, dropout=0.15), 512, 128)
ALONE, TEACHER = Schedule(14_000, 192, rate=4e-3), Schedule(6000, 256)
STUDENT, FINE_TUNING = Schedule(20_000, 512, decay=0.05), Schedule(300, 64, rate=1e-3, decay=0)
# The laboratory's habits belong in the network, and the faults of its stated method in the warps.
_OWN_LABORATORY = Tuning(bare_share=1, physics=0, warp_pace=8)


class RetentionTrainer:
    def train(self, training: Training) -> None:
        base = Bundle.read("retention", training.base) if training.is_fine_tuning else None
        data = RetentionData.read(training.data[0], training.auxiliary)
        network, codes = fit(data, training, base)
        bundle(network, codes, data, base).write(training.out, card("A retention model", training, _facts(data)))


def network_of(model: Bundle) -> RetentionNetwork:
    shape = model.description["shape"]
    network = RetentionNetwork(Shape(**shape | {"encoder": EncoderShape(**shape["encoder"])}))
    load_weights(network, model.network)
    return network.eval()


def fit(
    data: RetentionData, training: Training, base: Bundle | None = None
) -> tuple[RetentionNetwork, dict[str, Floats]]:
    """The network, and its code for each column."""
    device = prepare(training)
    buckets = fill_buckets(data.structures, lambda rows, size: atom_inputs(data.structures, rows, size), device)
    codes = (
        dict(zip((name for name, *_ in base.description["columns"]), base.arrays["codes"], strict=True)) if base else {}
    )
    network, tuning = (network_of(base), _OWN_LABORATORY) if base else (RetentionNetwork(SHAPE), Tuning())
    objective = RetentionObjective(network, data, buckets, codes, tuning)
    if training.teachers:
        teachers = [
            RetentionObjective(RetentionNetwork(TEACHER_SHAPE), data, buckets, {}) for _ in range(training.teachers)
        ]
        schedule = replace(TEACHER, steps=training.teacher_steps or TEACHER.steps)
        runs = [Run(teacher, schedule, training.seed + at) for at, teacher in enumerate(teachers, 1)]
        train(runs, "Teachers", training.checkpoints / "teachers.pt")
        objective.learn_from(teachers)
    schedule = FINE_TUNING if base else STUDENT if training.teachers else ALONE
    run = Run(objective, replace(schedule, steps=training.steps or schedule.steps), training.seed)
    train([run], "Retention model", training.checkpoints / "model.pt")
    if not base:  # one laboratory's data cannot show how laboratories differ
        objective.scale_traits()
    objective.set_references()
    return objective.network, objective.codes_by_column()


def bundle(
    network: RetentionNetwork, codes: dict[str, Floats], data: RetentionData, base: Bundle | None = None
) -> Bundle:
    methods = [system.method for system in data.systems if system.method]
    uses = Counter((method.column.name, method.mode) for method in methods)
    uses.update({(name, mode): count for name, mode, count in (base.description["columns"] if base else ())})
    used = {name for name, _ in uses}
    uses.update({(name, mode_of_column(name) or "RP"): 0 for name in codes.keys() - used})
    columns = [(name, mode, count) for (name, mode), count in sorted(uses.items()) if name]
    example = atom_inputs(Structures.parse(["CCO", "CCN"]), np.arange(2), 7) | {
        "method": np.zeros(METHOD_FEATURES, np.float32),
        "column_code": np.zeros(COLUMN_CODE, np.float32),
        "column_parameters": np.zeros(COLUMN_PARAMETERS, np.float32),
    }
    description = {
        "shape": asdict(network.shape),
        "modes": sorted({method.mode for method in methods}.union(base.description["modes"] if base else ())),
        "columns": columns,
    }
    arrays = {"codes": np.array([codes[name] for name, _, _ in columns], np.float32).reshape(-1, COLUMN_CODE)}
    return Bundle("retention", description, to_onnx(network, example, ATOM_AXES), arrays)


def _facts(data: RetentionData) -> list[str]:
    methods = [system.method for system in data.systems if system.method]
    modes = ", ".join(f"{count} {mode}" for mode, count in Counter(method.mode for method in methods).most_common())
    return [
        f"{sum(len(system.rows) for system in data.systems):,} values of {len(data.structures):,} structures.",
        f"Data sets: {modes}; pH {min(one.ph for one in methods):.1f} to {max(one.ph for one in methods):.1f}.",
        f"Credit: {'; '.join(sorted({system.laboratory for system in data.systems}))}.",
    ]
