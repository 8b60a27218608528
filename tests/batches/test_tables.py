"""`batch-effects` on tables as people bring them."""

import numpy as np
import pandas as pd
import pytest

import elute
from elute.adapters.cli import main


@pytest.fixture
def features(run):
    """Three read-outs with gaps, and one that never varies."""
    random = np.random.default_rng(0)
    values = {f"m{at}": (at * run.value).mask(random.random(240) < 0.2) for at in (1, 2, 3)}
    return run[["batch", "injection_order"]].assign(**values, m4=5.0, mouse="M" + run.injection_order.astype(str))


def test_the_command_line_writes_every_table(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run[::2].to_csv("learnt.csv", index=False)
    run[1::2].drop(columns="value").to_csv("new.csv", index=False)
    outs = ["--out", "out.tsv", "--corrected-out", "c.tsv", "--offsets-out", "o.tsv", "--sources-out", "s.tsv"]
    assert not main(["batch-effects", "learnt.csv", "--value", "value", "--predict", "new.csv", *outs])
    out, corrected, offsets, sources = (pd.read_csv(name, sep="\t") for name in outs[1::2])
    assert out.injection_order.tolist() == list(range(2, 241, 2))
    assert (out.predicted - 20 - out.planted).abs().mean() < 0.6
    assert (corrected.corrected - corrected.clean).abs().mean() < 0.6
    assert offsets[offsets.source == "batch"].level.tolist() == ["B1", "B2", "B3", "B4"]
    assert set(sources.source[sources.removed]) == {"batch", "drift"}


def test_a_messy_file_gives_the_clean_result(run, tmp_path):
    messy = run.rename(columns={"batch": "Batch ID", "injection_order": "Run order", "value": "VALUE"})
    messy.loc[::3, "Batch ID"] = " " + messy["Batch ID"].str.lower()
    messy = messy.sample(frac=1, random_state=0)
    path = tmp_path / "messy.csv"
    path.write_text("Study 7\n\n" + messy.to_csv(sep=";", decimal=",", index=False), encoding="utf-8-sig")
    clean = elute.batch_effects(run, value="value").table.corrected
    assert np.allclose(elute.batch_effects(path, value="value").table.corrected, clean[messy.index], atol=1e-3)


def test_times_of_injection_serve_as_their_order(run):
    timed = run.assign(injection_order=pd.date_range("2024-03-01 14:05", periods=240, freq="20min"))
    first, second = (elute.batch_effects(one, value="value").table.corrected for one in (run, timed))
    assert first.equals(second)


def test_a_wide_table_keeps_its_gaps_and_its_constant_column(features):
    found = elute.batch_effects(features, value="m*").table
    assert found.m2_corrected.isna().equals(features.m2.isna())
    assert found.m2_predicted.notna().all()
    assert (found.m4_corrected == 5).all()
    assert "mouse_corrected" not in found


def test_a_long_table_gives_the_wide_one_s_result(features):
    wide = elute.batch_effects(features, value="m*").table
    long = features.melt(["batch", "injection_order"], ["m1", "m2", "m3", "m4"], "lipid")
    found = elute.batch_effects(long, value="value", feature="lipid").table
    expected = np.concatenate([wide[f"m{at}_corrected"] for at in (1, 2, 3, 4)])
    assert np.allclose(found.corrected, expected, equal_nan=True)
    assert found.status.iloc[-1].startswith("not corrected")


def test_bounds_stay_bounds(run):
    table = run.assign(value=run.value.astype(str).mask(run.value < 18, "<18"))
    found = elute.batch_effects(table, value="value").table
    censored = found[table.value == "<18"]
    assert np.allclose(censored.corrected.str.removeprefix("<").astype(float), 18 - censored.artefact, atol=1e-3)
    assert (found.artefact - run.planted).std() < 0.6


def test_bad_rows_come_out_with_a_status(run):
    table = run.astype(object)
    table.loc[0, "value"], table.loc[1, "batch"], table.loc[2, "injection_order"] = "failed", "", "?"
    found = elute.batch_effects(table, value="value").table
    assert found.status[:4].tolist() == [
        "value 'failed' is not a number",
        "no usable batch",
        "no usable injection_order",
        "ok",
    ]
    assert found.predicted.notna().all()


@pytest.mark.parametrize(("word", "bound"), [("BLQ", "<LOQ"), ("OVRFLW", ">LOQ")])
def test_words_for_bounds_are_bounds(run, word, bound):
    is_beyond = run.value < 18 if bound[0] == "<" else run.value > 23
    first, second = (run.assign(value=run.value.astype(str).mask(is_beyond, one)) for one in (word, bound))
    found, expected = (elute.batch_effects(one, value="value").table.corrected for one in (first, second))
    assert found.equals(expected)
    assert found[is_beyond].str.startswith(bound[0]).all()


@pytest.mark.parametrize(
    "change",
    [
        lambda run: run.assign(value=run.value.astype(str) + " %"),
        lambda run: run.assign(batch=run.batch.mask(run.batch.duplicated(), "")),
    ],
    ids=["per cent signs", "merged cells"],
)
def test_a_spreadsheet_s_formatting_changes_nothing(run, change):
    found, expected = (elute.batch_effects(one, value="value").table for one in (change(run), run))
    assert found[["corrected", "status"]].equals(expected[["corrected", "status"]])


def test_plates_under_an_unknown_header_are_asked_for(plates):
    table = plates()[0].rename(columns={"plate": "tray"})
    with pytest.raises(elute.InputError, match=r"--plate \(is it 'tray'\?\)"):
        elute.batch_effects(table, value="value")
    assert "row" in set(elute.batch_effects(table, value="value", without="plate").offsets.source)


@pytest.fixture
def picked(features):
    """The same as a peak picker writes it, and its sample sheet."""
    table = features.set_index("mouse").filter(regex=r"^m\d").T.add_suffix(".mzML Peak area").reset_index(drop=True)
    sheet = features[["injection_order", "batch"]].assign(file="D:\\runs\\" + features.mouse + ".raw")[::-1]
    return pd.DataFrame({"row ID": [7, 8, 9, 10], "row m/z": 100.5}).join(table), sheet


def test_features_in_rows_get_the_same_corrections_in_their_own_layout(features, picked, tmp_path):
    table, sheet = picked
    expected = elute.batch_effects(features, value="m*").table.filter(like="_corrected").T
    result = elute.batch_effects(table, samples=sheet, value="*", out=tmp_path / "out.csv")
    for found in (result.table, pd.read_csv(tmp_path / "out.csv")):
        assert found.columns.tolist() == [*table.columns, "status"]
        assert found.iloc[:, :2].equals(table.iloc[:, :2])
        assert np.allclose(found.filter(like="Peak area"), expected, equal_nan=True)
        assert [status.split(":")[0] for status in found.status] == ["ok", "ok", "ok", "not corrected"]
    assert set(result.offsets.readout) == {"feature 7", "feature 8", "feature 9"}


def test_columns_that_are_no_samples_may_repeat(picked):
    table, sheet = picked
    means = pd.DataFrame(np.ones((4, 2)), columns=["treated", "treated"])
    found = elute.batch_effects(pd.concat([table, means], axis=1), samples=sheet, value="*").table
    assert found.treated.equals(means)


def test_a_repeated_read_out_is_refused(features):
    with pytest.raises(elute.InputError, match="more than one column 'm1'"):
        elute.batch_effects(features.rename(columns={"m2": "m1"}), value="m*")


def test_a_feature_s_unreadable_cell_is_kept_and_named(picked, tmp_path):
    table, sheet = picked[0].astype(object), picked[1]
    table.iloc[1, 2] = "failed"
    elute.batch_effects(table, samples=sheet, value="*area", out=tmp_path / "out.csv")
    found = pd.read_csv(tmp_path / "out.csv").iloc[1]
    assert (found.iloc[2], found.status) == ("failed", "M1.mzML Peak area 'failed' is not a usable value")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table, sheet: (table, sheet.drop(columns="file")), "holds the names of the columns"),
        (lambda table, sheet: (table, pd.concat([sheet, sheet[:1]])), "twice"),
        (lambda table, sheet: (table.assign(**{"M1.mzML Peak height": 1}), sheet), "give a narrower --value"),
    ],
)
def test_a_sample_sheet_that_does_not_fit_is_refused(picked, change, message):
    table, sheet = change(*picked)
    with pytest.raises(elute.InputError, match=message):
        elute.batch_effects(table, samples=sheet, value="*")


@pytest.mark.parametrize("rows", [4, 5, 8])
def test_a_tiny_table_is_left_nearly_alone(run, rows):
    table = run.assign(value=run.clean)[:: 240 // rows]
    assert np.allclose(elute.batch_effects(table, value="value").table.corrected, table.value)


def test_an_artefact_without_noise_is_removed_exactly(run):
    table = run.assign(value=np.repeat([1.0, 2.0, 4.0, 9.0], 60))
    assert np.allclose(elute.batch_effects(table, value="value").table.corrected, 4, atol=0.01)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"value": "valeu"}, "did you mean 'value'"),
        ({}, {"value": "x*"}, "no column of numbers that fits"),
        ({}, {"without": ["batch", "order"]}, "no column of batches"),
        ({}, {"position_from": "batch"}, "go together"),
        ({}, {"group": "value"}, "two different uses"),
        ({}, {"ordinal": True}, "the limit is 30"),
        ({}, {"descriptor": "logp"}, "needs a column of SMILES"),
        ({}, {"lower_limit": 3, "upper_limit": 2}, "below --upper-limit"),
        ({"value": 1.0}, {}, "too few different values"),
        ({"value": ["low", "high"] * 120}, {}, "give --ordinal and --classes"),
        ({"value": ["low", "high"] * 120}, {"ordinal": True}, "give them lowest first"),
        ({"injection_order": "Monday"}, {}, "give --without order"),
    ],
)
def test_a_bad_request_is_refused_and_writes_nothing(run, tmp_path, change, options, message):
    with pytest.raises(elute.InputError, match=message):
        elute.batch_effects(run.assign(**change), **{"value": "value", "out": tmp_path / "out.tsv"} | options)
    assert not list(tmp_path.iterdir())
