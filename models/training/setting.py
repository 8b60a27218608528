"""What both recipes do before and after their training."""

import torch

from elute import __version__
from elute.errors import InputError
from elute.records.training import Training


def prepare(training: Training) -> torch.device:
    if training.device == "cuda" and not torch.cuda.is_available():
        raise InputError("--device cuda needs an NVIDIA GPU and a build of PyTorch for it")
    torch.manual_seed(training.seed)
    return torch.device(training.device)


def card(title: str, training: Training, facts: list[str]) -> str:
    origin = "It was fine-tuned, so its base's card applies too. " if training.is_fine_tuning else ""
    listed = "".join(f"- {fact}\n" for fact in facts)
    return (
        f"# {title}\n\n## Data and domain\n\n{listed}\n## Figures\n\nNone: score it on data that it has not seen.\n\n"
        f"## How it was made\n\n{origin}With elute {__version__}:\n\n```\n{training.command}\n```\n"
    )
