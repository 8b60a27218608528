import numpy as np
import pandas as pd
import pytest

import elute
from elute.batches.positions import fill_orders, layouts_from_ids, plate_shape, wells_from_names


def test_well_names():
    rows, columns = wells_from_names(["A01", "a1", "H-12", "P24", "AF48", "r02c03", "A99", "", "blank"])
    assert rows.tolist() == [0, 0, 7, 15, 31, 1, -1, -1, -1]
    assert columns.tolist() == [0, 0, 11, 23, 47, 2, -1, -1, -1]


@pytest.mark.parametrize(
    ("size", "shape"), [(80, (8, 10)), (88, (8, 11)), (96, (8, 12)), (320, (16, 20)), (352, (16, 22)), (1536, (32, 48))]
)
def test_usual_plate_sizes_get_their_shape(size, shape):
    assert plate_shape(size) == shape


@pytest.mark.parametrize("size", [2, 7, 60, 95, 96, 352, 383, 3456])
def test_each_fill_order_gives_each_id_its_own_well(size):
    for rows, columns in fill_orders(size).values():
        assert len(set(zip(rows, columns, strict=True))) == size


def test_gaps_do_not_move_later_ids():
    layout = next(layouts_from_ids(["S003", "S014", "S097", "blank", "S290"], 96, None, "rows"))
    assert layout.row.tolist() == [0, 1, 0, -1, 0]
    assert layout.column.tolist() == [2, 1, 0, -1, 1]
    assert layout.plates.names == ["1", "2", "4"]


@pytest.mark.parametrize("order", fill_orders(96))
def test_the_fill_order_is_found(plates, order):
    table = plates(count=8)[0]
    table["true_well"] = table.row + table.column.str.zfill(2)
    turn = {
        f"{'ABCDEFGH'[row]}{column + 1:02}": at
        for at, (row, column) in enumerate(zip(*fill_orders(96)[order], strict=True))
    }
    table["id"] = "S" + (1001 + 96 * (table.plate.astype(int) - 1) + table.true_well.map(turn)).astype(str)
    table["value"] += 0.3 * table.row.map(ord) + 0.2 * table.column.astype(int)
    given = table.sample(frac=0.7, random_state=0)[["id", "value", "planted"]]
    found = elute.batch_effects(given, value="value", position_from="id", plate_size=96).table
    # Rows and columns fit alike when one is a mere renaming of the other, so judge who shares them.
    truth = table.loc[found.index]
    lines = [found.well.str[0], found.well.str[1:]]
    assert found.plate.equals(truth.plate)
    assert all(
        (pd.crosstab(line, truth[name]) > 0).sum(axis=1).max() == 1
        for line, name in zip(lines, ("row", "column"), strict=True)
    )


def test_wells_and_columns_give_the_same_result(plates):
    table = plates()[0]
    named = table.drop(columns=["row", "column"]).assign(Well=table.row.str.lower() + table.column)
    first, second = (elute.batch_effects(one, value="value").table.corrected for one in (table, named))
    assert np.allclose(first, second)
