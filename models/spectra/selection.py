"""Two tools for choosing among thousands of fragments and formulas in microseconds."""

import numpy as np

from elute.arrays import Ints
from elute.chem.formulas import ELEMENTS
from elute.kernels import kernel

COST_LEVELS = 256
# A formula's key is the sum of its atoms' keys, so keys add and subtract as formulas do, and never overflow.
ELEMENT_KEYS = np.random.PCG64(0).random_raw(len(ELEMENTS)).astype(np.int64) >> 12


@kernel
def cheapest(costs: Ints, count: int) -> Ints:
    """The places of the `count` lowest costs, cheapest first and earliest first among equals."""
    first = np.zeros(COST_LEVELS + 1, np.int64)
    for cost in costs:
        first[min(cost, COST_LEVELS - 1) + 1] += 1
    for level in range(COST_LEVELS):
        first[level + 1] += first[level]
    order = np.empty(len(costs), np.int64)
    for place, cost in enumerate(costs):
        level = min(cost, COST_LEVELS - 1)
        order[first[level]] = place
        first[level] += 1
    return order[:count]


@kernel
def slot_of(entries: Ints, keys: Ints, key: int) -> int:
    """Where `key` is, or belongs, in a hash table whose `entries` index `keys`; 0 marks a free slot."""
    last = len(entries) - 1
    slot = (key >> 8) & last
    while entries[slot] and keys[entries[slot]] != key:
        slot = (slot + 1) & last
    return slot


@kernel
def empty_table(count: int) -> Ints:
    """A hash table for up to `count` keys."""
    size = 64
    while size < 2 * count:
        size *= 2
    return np.zeros(size, np.int32)
