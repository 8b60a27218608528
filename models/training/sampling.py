"""Training data on the device, and draws from it that have fixed shapes and never wait for the host."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from elute.arrays import Array, Floats, Ints
from elute.chem.graphs import MOST_ATOMS
from elute.chem.structures import Structures

BUCKET_SIZES = (16, 22, 30, 42, 64, MOST_ATOMS)
_ROWS_AT_ONCE = 256

type Inputs = dict[str, Tensor]


@dataclass(frozen=True, eq=False)
class Bucket:
    """The network's inputs for the structures of one size class, stored in 16 bits."""

    rows: Tensor
    inputs: Inputs

    def take(self, places: Tensor | slice) -> Inputs:
        taken = {name: values[places] for name, values in self.inputs.items()}
        return {name: values.float() if values.is_floating_point() else values.long() for name, values in taken.items()}

    def in_turn(self) -> Iterator[tuple[Tensor, Inputs]]:
        for first in range(0, len(self.rows), _ROWS_AT_ONCE):
            yield self.rows[first : first + _ROWS_AT_ONCE], self.take(slice(first, first + _ROWS_AT_ONCE))


def fill_buckets(
    structures: Structures, featurise: Callable[[Ints, int], dict[str, Array]], device: torch.device
) -> dict[int, Bucket]:
    """By size, leaving out the sizes that no structure has."""

    def stored(rows: Ints, size: int) -> Inputs:
        tensors = {name: torch.from_numpy(array).to(device) for name, array in featurise(rows, size).items()}
        return {
            name: values.half() if values.is_floating_point() else values.short() for name, values in tensors.items()
        }

    classes, buckets = np.searchsorted(BUCKET_SIZES, np.diff(structures.start)), {}
    with ThreadPoolExecutor(torch.get_num_threads()) as threads:
        for size_class in np.unique(classes).tolist():
            rows, size = np.flatnonzero(classes == size_class), BUCKET_SIZES[size_class]
            chunks = np.split(rows, range(_ROWS_AT_ONCE, len(rows), _ROWS_AT_ONCE))
            parts = list(threads.map(stored, chunks, [size] * len(chunks)))
            inputs = {name: torch.cat([part.pop(name) for part in parts]) for name in list(parts[0])}
            buckets[size] = Bucket(torch.from_numpy(rows).to(device), inputs)
    return buckets


def joined(*batches: Inputs) -> Inputs:
    return {name: torch.cat([batch[name] for batch in batches]) for name in batches[0]}


class Sampler:
    """Draws structures of one size class, and then observations of each, all in proportion to their weights."""

    def __init__(self, buckets: dict[int, Bucket], row_weights: Floats, owners: Ints, weights: Floats) -> None:
        """`owners` ascends: it gives the structure of each observation."""
        self.buckets, self.row_weights = buckets, row_weights
        device = next(iter(buckets.values())).rows.device
        by_row = torch.tensor(row_weights, dtype=torch.float64, device=device)
        self._running = {size: by_row[bucket.rows].cumsum(0) for size, bucket in buckets.items()}
        self.shares = {size: float(total[-1] / by_row.sum()) for size, total in self._running.items() if total[-1] > 0}
        running = np.concatenate([[0], np.cumsum(weights, dtype=float)])
        self._observations = torch.tensor(running[1:], device=device)
        self._bounds = torch.tensor(running[np.searchsorted(owners, np.arange(len(row_weights) + 1))], device=device)

    def structures(self, size: int, count: int) -> tuple[Tensor, Inputs]:
        running = self._running[size]
        places = torch.searchsorted(running, _spread_evenly(running, (count,)) * running[-1])
        return self.buckets[size].rows[places], self.buckets[size].take(places)

    def observations(self, rows: Tensor, count: int) -> Tensor:
        """[row, draw]."""
        low, high = self._bounds[rows, None], self._bounds[rows + 1, None]
        return torch.searchsorted(self._observations, low + _spread_evenly(low, (len(rows), count)) * (high - low))


def _spread_evenly(like: Tensor, shape: tuple[int, ...]) -> Tensor:
    """Uniform draws, one from each equal part of (0, 1) along the last axis: less noise than independent ones."""
    jitter = torch.rand(shape, dtype=like.dtype, device=like.device).clamp(1e-6, 1 - 1e-6)
    return (torch.arange(shape[-1], device=like.device) + jitter) / shape[-1]
