"""Muon for the hidden matrices and AdamW for the rest, with all state in tensors so that a GPU can replay a step."""

from collections import defaultdict
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from elute.models.training.precision import PROCESSOR_PRODUCTS

_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)  # Jordan et al. 2024
_MOMENTUM = 0.95
_SMALLEST_MATRIX_SIDE = 24


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch: int
    rate: float = 3e-3
    decay: float = 0.1


class Optimiser(nn.Module):
    """The rate rises over the first 3% of the steps, and then falls linearly to nothing."""

    def __init__(self, trained: nn.Module, schedule: Schedule) -> None:
        super().__init__()
        self.schedule = schedule
        by_shape: dict[torch.Size, list[Tensor]] = defaultdict(list)
        for module in trained.modules():
            if isinstance(module, nn.Linear) and min(module.weight.shape) >= _SMALLEST_MATRIX_SIDE:
                by_shape[module.weight.shape].append(module.weight)
        self.groups = list(by_shape.values())  # matrices of one shape are orthogonalised together
        self.momenta = nn.ParameterList(torch.zeros_like(torch.stack(group)) for group in self.groups)
        self.done = nn.Buffer(self.momenta[0].new_zeros(()))
        self.rate = nn.Buffer(torch.zeros_like(self.done))
        in_groups = {id(matrix) for group in self.groups for matrix in group}
        rest = [values for values in trained.parameters() if id(values) not in in_groups]
        tables, vectors = [one for one in rest if one.ndim == 2], [one for one in rest if one.ndim != 2]
        self.adam = torch.optim.AdamW(
            [{"params": tables, "weight_decay": schedule.decay}, {"params": vectors, "weight_decay": 0}],
            self.rate,
            (0.9, 0.99),
            fused=True,
            capturable=self.rate.is_cuda,
        )

    @torch.no_grad()
    def step(self) -> None:
        progress = self.done.add_(1) / (self.schedule.steps + 1)
        self.rate.copy_(self.schedule.rate * torch.minimum(progress / 0.03, (1 - progress) / 0.97).clamp(min=0))
        self.adam.step()
        for group, momentum in zip(self.groups, self.momenta, strict=True):
            gradients = torch.stack([matrix.grad for matrix in group])  # type: ignore[misc]
            momentum.lerp_(gradients, 1 - _MOMENTUM)
            direction = _orthogonalised(gradients.lerp_(momentum, _MOMENTUM))
            # This scale gives the update the size of Adam's, so that one rate serves both.
            change = torch.add(
                self.schedule.decay * torch.stack(group), direction, alpha=0.2 * max(group[0].shape) ** 0.5
            )
            torch._foreach_sub_(group, list(change.mul_(self.rate)))


def _orthogonalised(matrices: Tensor) -> Tensor:
    is_tall = matrices.shape[1] > matrices.shape[2]
    wide = matrices.mT if is_tall else matrices
    wide = wide / (wide.norm(dim=(1, 2), keepdim=True) + 1e-12)
    wide = wide.to(torch.bfloat16 if wide.is_cuda else PROCESSOR_PRODUCTS)
    first, third, fifth = _NEWTON_SCHULZ
    for _ in range(5):
        square = wide @ wide.mT
        wide = torch.baddbmm(wide, torch.baddbmm(square, square, square, beta=third, alpha=fifth), wide, beta=first)
    return wide.mT if is_tall else wide
