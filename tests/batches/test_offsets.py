"""What is planted is found, and what is not planted is not."""

import numpy as np
import pandas as pd
import pytest
from rdkit.Chem import MolFromSmiles
from rdkit.Chem.Crippen import MolMR
from scipy.stats import spearmanr

import elute


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def as_classes(table):
    return table.assign(value=np.searchsorted([-0.8, 0.8], table.value)), {"ordinal": True}


def as_censored(table):
    return table.assign(value=table.value.clip(-0.5, 2)), {"lower_limit": -0.5, "upper_limit": 2}


def as_measured(table):
    return table, {}


KINDS = pytest.mark.parametrize("kind", [as_measured, as_censored, as_classes])


@KINDS
def test_planted_offsets_lie_within_their_errors(plates, kind):
    scores = []
    for seed in range(12):
        table, planted = plates(seed, 0.7)
        table, options = kind(table)
        found = elute.batch_effects(table, value="value", **options).offsets.set_index(["source", "level"])
        scores.append((found.offset.reindex(planted.index) - planted) / found.error.reindex(planted.index))
    score = pd.concat(scores)
    assert score.notna().mean() > 0.9
    assert 0.8 < rms(score.dropna()) < 1.25


@KINDS
def test_with_none_planted_nothing_is_reported_or_changed(plates, kind):
    for seed in range(8):
        table, options = kind(plates(seed, 0)[0])
        result = elute.batch_effects(table, value="value", **options)
        assert result.offsets.empty
        assert result.verdicts[0].startswith("there is no artefact to remove")
        assert np.allclose(result.table.corrected.astype(str).str.lstrip("<>").astype(float), table.value, atol=1e-12)


@pytest.mark.parametrize("noise", ["heavy tails", "skewed", "hits"])
def test_noise_that_is_not_gaussian_is_no_artefact(plates, noise):
    for seed in range(6):
        table, random = plates(seed, 0)[0], np.random.default_rng(seed)
        table["value"] = {
            "heavy tails": random.standard_t(2, 576),
            "skewed": random.lognormal(size=576),
            "hits": table.value - 30 * (random.random(576) < 0.03),
        }[noise]
        assert elute.batch_effects(table, value="value").offsets.empty


def test_many_clean_read_outs_do_not_add_up_to_an_artefact(run):
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(240, 60))).add_prefix("m")
    assert elute.batch_effects(run.join(values), value="m*").offsets.empty


@pytest.mark.parametrize(("size", "found"), [(0, set()), (0.5, {"batch"})])
def test_thousands_of_repeated_samples_neither_hide_nor_feign_a_batch_effect(size, found):
    random, sample = np.random.default_rng(0), np.arange(5000) // 2
    batch = sample % 10
    value = random.normal(size=2500)[sample] + size * random.normal(size=10)[batch] + 0.3 * random.normal(size=5000)
    table = pd.DataFrame({"specimen": sample, "batch": batch, "value": value})
    assert set(elute.batch_effects(table, value="value", group="specimen").offsets.source) == found


def test_hits_keep_their_size_and_move_nothing_else(plates):
    table = plates()[0]
    table.loc[::50, "value"] += 100
    table.loc[7, "value"] = 1e9
    assert rms(elute.batch_effects(table, value="value").table.artefact - table.planted) < 0.35


def test_a_code_for_failed_wells_moves_nothing_else(plates):
    table = plates()[0]
    table.loc[np.random.default_rng(0).random(576) < 0.05, "value"] = -9999
    assert rms(elute.batch_effects(table, value="value").table.artefact - table.planted) < 0.35


@pytest.mark.parametrize("size", [50, 3000])
def test_a_plate_far_from_the_rest_is_brought_back(plates, size):
    table = plates()[0]
    table["value"] += size * (table.plate == "2")
    assert (elute.batch_effects(table, value="value").table.corrected - table.clean).std() < 0.35


def test_controls_far_from_the_samples_stay_there(plates):
    table = plates()[0]
    table["control"] = (table.column == "1") & table.row.isin(list("ACEG"))
    table["value"] += 500 * table.control
    assert rms(elute.batch_effects(table, value="value", group="control").table.artefact - table.planted) < 0.35


def test_drift_is_removed_and_shares_add_up(run):
    result = elute.batch_effects(run, value="value")
    assert rms(result.table.corrected - run.clean) < 0.4
    shares = result.sources.set_index("source").share
    assert shares.sum() == pytest.approx(1, abs=1e-3)
    assert shares["noise"] == pytest.approx(1 / run.value.var(), abs=0.04)
    assert shares["batch"] == pytest.approx(3.5 / run.value.var(), abs=0.06)


def test_intervals_hold_nine_in_ten_new_rows(plates):
    table = plates(count=10)[0].sample(frac=1, random_state=0)
    found = elute.batch_effects(table[:500], value="value", predict=table[500:]).table
    assert found.value.between(found.predicted_low, found.predicted_high).mean() == pytest.approx(0.9, abs=0.04)
    assert rms(found.predicted - found.planted) < 0.35


def test_no_row_is_predicted_from_its_own_value(run):
    moved = run.assign(value=run.value + 1.0 * (run.index == 30))
    first, second = (elute.batch_effects(one, value="value").table.predicted for one in (run, moved))
    assert abs(second[30] - first[30]) < 0.2 * (second[31] - first[31])


def test_values_of_the_rows_to_predict_are_corrected_but_not_learnt_from(run):
    learnt, new = run[::2], run[1::2]
    first, second = (
        elute.batch_effects(learnt, value="value", predict=one).table for one in (new, new.assign(value=100.0))
    )
    assert first.predicted.equals(second.predicted)
    assert np.allclose(second.corrected, 100 - second.artefact, atol=1e-3)


def test_a_new_batch_gets_a_wide_interval_and_a_remark(run):
    found = elute.batch_effects(run[:170], value="value", predict=run[170:]).table
    width = (found.predicted_high - found.predicted_low).groupby(found.batch).mean()
    assert width["B4"] > 1.4 * width["B3"]
    assert dict(zip(found.batch, found.status, strict=True)) == {"B3": "ok", "B4": "its batch is not in the table"}


def test_factors_are_removed_on_a_log_scale(run):
    found = elute.batch_effects(run.assign(value=np.exp(run.value / 4)), value="value", log=True).table
    assert np.allclose(found.corrected * found.artefact, found.value, rtol=1e-4)
    assert rms(4 * np.log(found.corrected) - run.clean) < 0.4


def test_peak_areas_are_known_as_such_and_their_zeros_stay(run):
    areas = np.exp(run.value / 4).mask(run.index % 9 == 0, 0)
    found = elute.batch_effects(run.assign(value=areas), value="value").table
    assert (found.corrected[areas == 0] == 0).all()
    assert rms(4 * np.log(found.corrected[areas > 0]) - run.clean[areas > 0]) < 0.4
    assert not elute.batch_effects(run.assign(value=areas), value="value", linear=True).is_log


@pytest.mark.parametrize(("header", "size"), [("PeakArea", 1), ("glucose", 1e5)])
def test_a_few_peak_areas_are_known_by_header_or_size(run, header, size):
    few = run[["batch"]].assign(**{header: size * np.exp(run.value / 8 - 2.5)})[::24]
    assert elute.batch_effects(few, value=header).is_log


def test_real_logarithms_are_not_taken_for_peak_areas(data):
    table = pd.read_csv(data / "plates" / "wehrens-2016.tsv.gz", sep="\t")
    names = ["m001", "m002", "m003", "m012"]
    assert not elute.batch_effects(table, value=names).is_log
    assert elute.batch_effects(table.assign(**np.exp(table[names] - 20)), value=names).is_log


def test_a_negative_code_among_peak_areas_stays_and_changes_no_scale(run):
    result = elute.batch_effects(run.assign(value=np.exp(run.value / 4).mask(run.index == 3, -1)), value="value")
    assert result.is_log
    assert result.table.corrected[3] == -1
    assert result.table.index[result.table.status != "ok"].tolist() == [3]


@pytest.mark.parametrize(("level", "hit"), [(7, 0), (10, 100), (100, -90), (1000, 0)])
def test_positive_values_with_added_offsets_stay_on_their_scale(plates, level, hit):
    for seed in range(5):
        table = plates(seed)[0]
        table["value"] = (table.value + level + hit * (table.index % 17 == 0)).abs()
        assert not elute.batch_effects(table, value="value").is_log


def test_a_column_of_controls_is_kept_if_its_header_is_usual_and_else_pointed_out(plates):
    table = plates()[0]
    labels = np.where(table.column == "1", "positive", "sample")
    table["value"] += 40 * (labels == "positive")
    found = elute.batch_effects(table.assign(**{"Well type": labels}), value="value", predict=table).corrected
    assert found.groupby(labels).corrected.mean().diff().abs().max() == pytest.approx(40, abs=3)
    verdicts = elute.batch_effects(table.assign(what=labels), value="value").verdicts
    assert verdicts[-1].startswith("'what' is confounded with column")


def test_classes_get_chances_and_cut_offs_that_beat_rounding(plates):
    table = plates(size=0.5, count=12)[0].sample(frac=1, random_state=0)
    table["value"] = np.array(["low", "medium", "high"])[np.searchsorted([-2, -1.3], table.value)]
    result = elute.batch_effects(table[:700], value="value", classes="low,medium,high", predict=table[700:])
    found, place = result.table, {"low": 0, "medium": 1, "high": 2}
    assert np.allclose(found[["p_low", "p_medium", "p_high"]].sum(axis=1), 1, atol=1e-4)
    assert spearmanr(found.expected, found.planted)[0] > 0.8

    def kappa(first, second):
        return 1 - ((first - second) ** 2).mean() / np.square(np.subtract.outer(first.values, second.values)).mean()

    truth = found.value.map(place)
    assert kappa(truth, found.predicted.map(place)) > kappa(truth, found.expected.round()) + 0.02


def test_a_group_keeps_its_difference_though_batches_hold_it_unevenly(run):
    treated = np.random.default_rng(0).random(240) < np.repeat([0.8, 0.2, 0.7, 0.3], 60)
    table = run.assign(treatment=np.where(treated, "drug", "vehicle"), value=run.value + 5 * treated)
    result = elute.batch_effects(table, value="value", group="treatment")
    assert rms(result.table.corrected - run.clean - 5 * treated) < 0.45
    assert not result.confounded


def test_a_group_that_fills_whole_batches_is_called_confounded(run):
    table = run.assign(treatment=np.repeat(["drug", "vehicle"], 120))
    assert (
        "batch and treatment are confounded" in elute.batch_effects(table, value="value", group="treatment").verdicts[0]
    )


def test_chemistry_is_learnt_from_similar_structures_and_stays(plates, compounds):
    table = plates(count=4)[0].assign(smiles=np.random.default_rng(0).permutation(compounds))
    real = 3.0 * table.smiles.str.contains("n") - 2 * table.smiles.str.startswith("Cl")
    table["value"] += real
    result = elute.batch_effects(table, value="value", jobs=1)
    assert rms(result.table.predicted - table.planted - real) < 0.55
    assert rms(result.table.corrected - table.clean - real) < 0.35
    assert not result.confounded


def test_plates_that_are_sorted_by_chemistry_are_called_confounded(plates, compounds):
    table = plates(count=4)[0].assign(smiles=sorted(compounds, key=lambda smiles: MolMR(MolFromSmiles(smiles))))
    verdicts = elute.batch_effects(table, value="value", descriptor="mr", jobs=1).verdicts
    assert any(one.startswith("plate and mr are confounded") for one in verdicts)
    table["smiles"] = compounds
    verdicts = elute.batch_effects(table, value="value", jobs=1).verdicts
    assert any(one.startswith("plate and chemistry are confounded") for one in verdicts)


def test_a_descriptor_may_act_differently_in_each_structure_class(plates, compounds):
    random = np.random.default_rng(0)
    table = plates(count=4)[0].assign(smiles=random.permutation(compounds), dose=random.normal(size=384))
    real = table.dose * np.where(table.smiles.str.startswith("OC(=O)"), -3, 1)
    table["value"] += real
    pooled, by_class = (
        elute.batch_effects(table, value="value", descriptor="dose", by_class=one, jobs=1).table
        for one in (False, True)
    )
    assert rms(by_class.predicted - table.planted - real) < 0.5 < 1 < rms(pooled.predicted - table.planted - real)


def test_real_controls_come_closer_than_by_median_centring(data):
    table = pd.read_csv(data / "plates" / "wehrens-2016.tsv.gz", sep="\t").iloc[:, :43]
    is_control, values = table.pop("sample_code") == "ref", table.filter(regex=r"^m\d")
    corrected = elute.batch_effects(table, value="m*").table[values.columns + "_corrected"]
    centred = values - values.groupby(table.batch).transform("median")
    assert corrected[is_control].std().median() < centred[is_control].std().median()
