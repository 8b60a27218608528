import numpy as np
import pandas as pd
import pytest

from elute.ranking.lists import Lists


@pytest.mark.parametrize("seed", range(5))
def test_lists_agree_with_pandas(seed):
    random = np.random.default_rng(seed)
    owner = random.integers(0, 30, 200)
    values = np.where(random.random(200) < 0.1, np.nan, random.integers(0, 6, 200))
    lists, groups = Lists(owner, np.arange(200), 32), pd.Series(values).groupby(owner)
    assert lists.ranks(values).tolist() == groups.rank("min", ascending=False, na_option="bottom").tolist()
    softmax = groups.transform(lambda own: np.exp(own) / np.exp(own).sum()).fillna(0)
    assert lists.shares(values) == pytest.approx(softmax)

    before = random.normal(size=200)
    after = before + np.nan_to_num(lists.centred(values, before))
    assert lists.shares(after)[np.isnan(values)] == pytest.approx(lists.shares(before)[np.isnan(values)])
