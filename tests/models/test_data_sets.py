import runpy
from itertools import combinations
from pathlib import Path

import numpy as np

from elute.models.training.retention.data import _data_sets
from elute.models.training.retention.screening import disagreeing


def test_reversed_and_shuffled_data_sets_are_found_and_noisy_ones_kept():
    random, rows = np.random.default_rng(0), np.arange(200)
    times = [rows + random.normal(0, noise, 200) for noise in (5, 10, 15, 20, 60)] + [-rows, random.permutation(rows)]
    assert disagreeing("abcdefg", [rows] * 7, times) == [False] * 5 + [True] * 2
    assert disagreeing("aa", [rows] * 2, [rows, -rows]) == [False, False]


def test_data_sets_that_repeat_each_other_share_a_fold(data):
    found = list(_data_sets(data / "report"))
    folds = runpy.run_path(Path(__file__).parents[2] / "benchmarks" / "splits.py")["folds"]([one for one, _ in found])
    measured = [set(zip(texts, system.values.round(2).tolist(), strict=True)) for system, texts in found]
    repeats = [
        (a, b)
        for a, b in combinations(range(len(found)), 2)
        if len(measured[a] & measured[b]) > max(20, min(len(measured[a]), len(measured[b])) / 2)
    ]
    assert len(repeats) >= 5
    assert [(found[a][0].name, found[b][0].name) for a, b in repeats if folds[a] != folds[b]] == []
