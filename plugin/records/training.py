"""What a trainer is asked to do."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Training:
    data: tuple[Path, ...]
    auxiliary: tuple[Path, ...]
    out: Path  # an existing folder for the model
    checkpoints: Path  # an existing folder, with whatever this same training left there before
    command: str  # as a user would type it, for the model's card
    seed: int
    device: str
    is_fine_tuning: bool
    base: Path | None  # the model to fine-tune, unless it is the trainer's own
    steps: int  # 0 leaves them to the trainer, as for the next
    teacher_steps: int
    teachers: int
