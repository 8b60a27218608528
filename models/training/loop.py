"""Trains several networks side by side, with checkpoints."""

import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from elute.io.output import atomic_bytes
from elute.models.training.optimiser import Optimiser, Schedule

_SECONDS_BETWEEN_CHECKPOINTS = 60
_STEPS_IN_A_ROUND = 20


class Objective(nn.Module, ABC):
    """A network, whatever else is fitted with it, and its data."""

    shares: dict[int, float]  # of the data, by size class

    @abstractmethod
    def loss(self, size: int, batch: int) -> Tensor:
        """On a fresh draw of `batch` structures of this size class."""


class Run:
    """On a GPU, each size class's step is recorded once and replayed: launching its kernels costs more than they do."""

    def __init__(self, objective: Objective, schedule: Schedule, seed: int) -> None:
        self.objective, self.schedule, self.done = objective, schedule, 0
        self.optimiser = Optimiser(objective, schedule)
        sizes, shares = zip(*objective.shares.items(), strict=True)
        self._sizes = np.random.default_rng(seed).choice(sizes, schedule.steps, p=np.divide(shares, sum(shares)))
        self._stream = torch.cuda.Stream() if self.optimiser.rate.is_cuda else None  # type: ignore[no-untyped-call]
        self._recorded: dict[int, torch.cuda.CUDAGraph] = {}

    def advance(self) -> None:
        size = int(self._sizes[self.done])
        self.done += 1
        with torch.cuda.stream(self._stream):
            if size in self._recorded:
                self._recorded[size].replay()
                return
            self._step(size)
            if self._stream:
                memory = next((graph.pool() for graph in self._recorded.values()), None)
                self._recorded[size] = torch.cuda.CUDAGraph()
                self._recorded[size].capture_begin(memory)
                self._step(size)
                self._recorded[size].capture_end()

    def _step(self, size: int) -> None:
        # Large molecules are few, and slow.
        self.objective.loss(size, max(1, self.schedule.batch * 48 // max(size, 48))).backward()  # type: ignore[no-untyped-call]
        self.optimiser.step()
        self.objective.zero_grad()

    def state(self) -> list[dict[str, Any]]:
        return [part.state_dict() for part in (self.objective, self.optimiser, self.optimiser.adam)]

    def restore(self, state: list[dict[str, Any]]) -> None:
        self.objective.load_state_dict(state[0])
        self.optimiser.load_state_dict(state[1])
        self.optimiser.adam.load_state_dict(state[2])
        for group in self.optimiser.adam.param_groups:  # loading gave it a copy of the rate
            group["lr"] = self.optimiser.rate
        self.done = int(self.optimiser.done)


def train(runs: Sequence[Run], label: str, checkpoint: Path | None = None) -> None:
    """Bring all runs to their ends, from the checkpoint if there is one."""
    torch.set_float32_matmul_precision("high" if runs[0].optimiser.rate.is_cuda else "highest")
    torch.set_flush_denormal(True)  # vanishing gradients would slow a processor severalfold
    if checkpoint and checkpoint.exists():
        saved = torch.load(checkpoint, "cpu", weights_only=True)
        torch.set_rng_state(saved["random"])
        for run, state in zip(runs, saved["runs"], strict=True):
            run.restore(state)
    for run in runs:
        run.objective.train()
    _wait(runs)
    saved_at, steps = time.monotonic(), max(run.schedule.steps for run in runs)
    first = max(run.done for run in runs)
    for step in tqdm(range(first + 1, steps + 1), label, steps, initial=first, disable=None, leave=False):
        for run in runs:
            while run.done * steps < step * run.schedule.steps:
                run.advance()
        is_due = step % _STEPS_IN_A_ROUND == 0 and time.monotonic() - saved_at > _SECONDS_BETWEEN_CHECKPOINTS
        if checkpoint and (is_due or step == steps):
            _wait(runs)
            with atomic_bytes(checkpoint, ()) as file:
                torch.save({"random": torch.get_rng_state(), "runs": [run.state() for run in runs]}, file)
            saved_at = time.monotonic()
    _wait(runs)
    for run in runs:
        run.objective.eval()


def _wait(runs: Sequence[Run]) -> None:
    if runs[0].optimiser.rate.is_cuda:
        torch.cuda.synchronize()
