"""Simulated experiments, whose noise has a standard deviation of 1."""

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def plates():
    """Makes plates of 96 wells, and the offsets that were planted in them."""

    def simulate(seed=0, size=1.0, count=6):
        random = np.random.default_rng(seed)
        levels = {"plate": range(1, count + 1), "row": "ABCDEFGH", "column": range(1, 13)}
        levels = {source: list(map(str, names)) for source, names in levels.items()}
        table = pd.MultiIndex.from_product(levels.values(), names=levels).to_frame(index=False)
        table["clean"], table["planted"], planted = random.normal(size=len(table)), 0.0, {}
        for source, names in levels.items():
            offsets = pd.Series(size * random.normal(size=len(names)), names)
            planted[source] = offsets - offsets.mean()
            table["planted"] += table[source].map(planted[source])
        return table.assign(value=table.clean + table.planted), pd.concat(planted)

    return simulate


@pytest.fixture
def run():
    """Four batches of 60 injections. Each has an offset, and bends in its own way."""
    random = np.random.default_rng(1)
    batch, turn = np.divmod(np.arange(240), 60)
    drift = np.array([2, -2, 3, 1])[batch] * np.cos(np.pi * turn / 59 * (1 + batch % 2))
    planted, clean = np.array([3, -1, 0, -2])[batch] + drift, 20 + random.normal(size=240)
    table = pd.DataFrame({"batch": [f"B{at + 1}" for at in batch], "injection_order": np.arange(240) + 1})
    return table.assign(clean=clean, planted=planted, value=clean + planted)


@pytest.fixture
def compounds():
    """384 different structures: chains of several lengths, with a head and a tail."""
    heads = ["OC(=O)", "N", "O", "Cl", "c1ccccc1", "N#C", "FC(F)(F)", "CS"]
    tails = ["", "OC", "c1ccncc1", "C1CCCC1", "S(C)(=O)=O", "Br"]
    return [f"{head}{'C' * length}{tail}" for head in heads for length in range(2, 10) for tail in tails]
