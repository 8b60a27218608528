import numpy as np
import pytest

from elute.errors import InputError
from elute.io.numbers import check_times, parse_numbers
from elute.io.tables import Table
from elute.notes import listening


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["1.5", "-2e3", "", "N/A"], [1.5, -2000, np.nan, np.nan]),
        (["1,624", "0,5"], [1.624, 0.5]),
        (["1,234.5", "2,500"], [1234.5, 2500]),
        (["1.234,5", "2.500"], [1234.5, 2500]),
        (["1.624", "n.d."], [1.624, np.nan]),
        (["1 234,5", "\N{MINUS SIGN}3", "1,234,567"], [1234.5, -3, 1234567]),
    ],
)
def test_numbers(texts, values):
    numbers = parse_numbers(texts, "x", "table")
    np.testing.assert_equal(numbers.values, values)
    assert not any(numbers.remarks)


@pytest.mark.parametrize("texts", [["1,234", "950"], ["102,546", "98,200"], ["1,234", "0.5"], ["1.234", "0,5"]])
def test_a_mark_that_may_be_either_is_refused(texts):
    with pytest.raises(InputError, match="decimal or thousands"):
        parse_numbers(texts, "x", "table")


@pytest.mark.parametrize("text", ["about 3", "inf", "1_0", "1.2.3"])
def test_an_unreadable_cell_gets_a_remark_and_stops_nothing(text):
    values, remarks = parse_numbers(["2", text], "score", "table")
    np.testing.assert_equal(values, [2, np.nan])
    assert remarks == ["", f"score {text!r} is not a number"]


def minutes(header, cells, unit=None):
    return Table("table", [header], [cells]).minutes(unit=unit).values.tolist()


@pytest.mark.parametrize(
    ("header", "cell", "unit"),
    [
        ("RT (s)", "90", None),
        ("rt_sec", "90", None),
        ("RTINSECONDS", "90", None),
        ("Average Rt(min)", "1,5", None),
        ("rt", "[1.5 minute]", None),
        ("rt (min)", "90 s", "min"),
        ("rt", "PT90S", None),
        ("rt", "1:30", None),
        ("rt", "00:01:30", None),
        ("rt", "[90]", "s"),
        ("retention_time_in_seconds", "1.5", "min"),
    ],
)
def test_stated_time_units(header, cell, unit):
    with listening() as said:
        assert minutes(header, [cell], unit) == [pytest.approx(1.5)]
    assert not said


def test_a_comma_is_decimal_in_minutes_and_in_doubt_in_seconds():
    assert minutes("RT (min)", ["1,624", "12"]) == [1.624, 12]
    with pytest.raises(InputError, match="decimal or thousands"):
        minutes("RT (s)", ["1,020", "1,100"])


def test_the_start_of_a_window_is_not_a_time_in_minutes():
    assert Table("XCMS", ["rtmin", "rtmax", "rtmed"], [["2"], ["4"], ["3"]]).header("rt") == "rtmed"
    assert Table("XCMS", ["RT_min", "RT_max"], [["2"], ["4"]]).header("rt") is None


def test_a_unit_in_a_column_of_its_own():
    table = Table("table", ["rt", "RT unit"], [["90", "1.5", "90 s", ""], ["sec", "min", "s", "s"]])
    times = table.minutes()
    np.testing.assert_allclose(times.values, [1.5, 1.5, 1.5, np.nan])
    assert not any(times.remarks)


def test_minutes_are_assumed_aloud():
    with listening() as said:
        assert minutes("rt", ["[0.21054245]"]) == [0.21054245]
    assert "--rt-unit s" in said[0]


@pytest.mark.parametrize("cells", [["355.8", "402"], ["90 s", "100"]])
def test_bare_times_that_may_be_seconds_are_refused(cells):
    with pytest.raises(InputError, match="--rt-unit s or --rt-unit min"):
        minutes("rt", cells)


def test_times_must_fit_the_gradient():
    rt_min = np.array([0.7, 2.0, 3.1, 5.2, 7.515, np.nan])
    check_times(rt_min, 10, "table", "--rt-unit")
    with pytest.raises(InputError, match="--rt-unit min"):
        check_times(rt_min / 60, 10, "table", "--rt-unit")
    with pytest.raises(InputError, match="--rt-unit s"):
        check_times(rt_min * 60, 10, "table", "--rt-unit")
