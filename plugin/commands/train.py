"""`train retention` and `train spectra`."""

import hashlib
import shlex
import shutil
from pathlib import Path

from elute.commands.running import command
from elute.errors import InputError
from elute.io.output import atomic_text
from elute.options.schema import describe
from elute.options.training import TrainRetentionOptions, TrainSpectraOptions
from elute.records.training import Training
from elute.registry import TRAINERS


@command(TrainRetentionOptions)
def train_retention(options: TrainRetentionOptions) -> Path:
    return _train("retention", options)


@command(TrainSpectraOptions)
def train_spectra(options: TrainSpectraOptions) -> Path:
    return _train("spectra", options)


def _train(kind: str, options: TrainRetentionOptions | TrainSpectraOptions) -> Path:
    given = {one.name: one.values(getattr(options, one.name)) for one in describe(type(options))}
    data, auxiliary, base = (tuple(map(Path, given[name])) for name in ("data", "auxiliary", "base"))
    out, is_fine_tuning = Path(options.out), options.fine_tune or bool(base)
    if is_fine_tuning and options.teachers:
        raise InputError("fine-tuning takes no --teachers")
    try:
        trainer = TRAINERS.load(options.trainer or kind)
    except ModuleNotFoundError as error:
        raise InputError(f"training needs {error.name}: install elute with its extra, as in elute[train]") from None
    training = Training(
        data=data,
        auxiliary=auxiliary,
        out=out,
        checkpoints=out / "checkpoints",
        command=_as_typed(kind, options),
        seed=options.seed,
        device=options.device,
        is_fine_tuning=is_fine_tuning,
        base=base[0] if base else None,
        steps=options.steps,
        teacher_steps=options.teacher_steps,
        teachers=options.teachers,
    )
    _claim(training, f"{training.command}\n{_digest(*data, *auxiliary, *base, without=out)}\n")
    trainer.train(training)
    shutil.rmtree(training.checkpoints)
    return out


def _claim(training: Training, identity: str) -> None:
    """A model is never overwritten, and a checkpoint is resumed only by the training that left it."""
    out, marker = training.out, training.checkpoints / "training.txt"
    out.mkdir(parents=True, exist_ok=True)
    if marker.exists() and marker.read_text("utf-8") == identity:
        return
    if any(path.is_file() and path != marker for path in out.rglob("*")):
        held = "a training with other data or options" if marker.exists() else "files already"
        raise InputError(f"{out} holds {held}; name a new folder")
    training.checkpoints.mkdir(exist_ok=True)
    with atomic_text(marker) as file:
        file.write(identity)


def _digest(*paths: Path, without: Path) -> str:
    digest = hashlib.sha256()
    for path in paths:
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if file.is_file() and not file.resolve().is_relative_to(without.resolve()):
                with file.open("rb") as content:
                    digest.update(hashlib.file_digest(content, "sha256").digest())
    return digest.hexdigest()


def _as_typed(kind: str, options: TrainRetentionOptions | TrainSpectraOptions) -> str:
    """With bare file names, since a card is shared with its model."""
    words = ["elute", "train", kind]
    for one in describe(type(options)):
        for value in one.values(getattr(options, one.name)):
            if value != one.default:
                words += [] if one.positional else [one.flag]
                words += [] if one.type == "bool" else [Path(value).resolve().name if one.formats else str(value)]
    return shlex.join(words)
