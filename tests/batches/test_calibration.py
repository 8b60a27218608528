"""Retention across simulated batches, with toy models: a carbon is about a minute."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import elute
from elute import registry
from elute.chem.formulas import CARBON
from elute.hooks import Provider, hookimpl
from elute.records.retention import RetentionOrder, RetentionTimes

TOYS = {"roi_predictor": "carbon-count", "calibrator": "straight", "jobs": 1}
METHOD = {"method": {"mode": "RP"}}
LINES = {"B1": (1.5, 1.0), "B2": (-0.5, 1.1), "B3": (-1.0, 0.9)}  # each batch's offset and factor


class CarbonCount:
    def predict(self, structures, method):
        return RetentionOrder(structures.formulas[:, CARBON].astype(float))

    def known_columns(self):
        return []


class Straight:
    def __init__(self, anchors, order, method):
        if len(order.roi) < 3:
            raise elute.InputError("too few anchors")
        self.line = np.polyfit(order.roi, anchors.rt_min, 1)
        self.left_out, self.trust = self.curve(order.roi), np.ones(len(order.roi))
        Straight.fitted_to.append(len(order.roi))

    def predict(self, structures, order):
        return self.curve(order.roi)

    def curve(self, roi):
        rt_min = np.polyval(self.line, roi)
        return RetentionTimes(rt_min, rt_min - 0.3, rt_min + 0.3, [""] * len(roi))


class Sceptical(Straight):
    """Trusts, and fits, only the anchors that lie near the commonest line."""

    def __init__(self, anchors, order, method):
        super().__init__(anchors, order, method)
        ahead_min = anchors.rt_min - order.roi
        self.line = [1, np.median(ahead_min)]
        self.left_out, self.trust = self.curve(order.roi), (np.abs(ahead_min - self.line[1]) < 1).astype(float)


class Toys:
    @hookimpl
    def elute_roi_predictors(self):
        return [Provider("carbon-count", "", lambda setup: CarbonCount())]

    @hookimpl
    def elute_calibrators(self):
        return [
            Provider("straight", "", lambda setup: SimpleNamespace(fit=Straight)),
            Provider("sceptical", "", lambda setup: SimpleNamespace(fit=Sceptical)),
        ]


@pytest.fixture(autouse=True)
def toys():
    Straight.fitted_to = []
    name = registry.manager().register(Toys())
    yield
    registry.manager().unregister(name=name)


def measured(carbons, batches, seed=0, lines=LINES):
    """Chains, each with its own departure from the line."""
    random = np.random.default_rng(seed)
    smiles = ["C" * count + "ONS"[seed % 3] for count in carbons]
    own = np.array(carbons) + 0.1 * np.sin(np.array(carbons) * 5)
    offset, factor = np.array([lines[batch] for batch in batches]).T
    rt_min = offset + factor * own + 0.02 * random.normal(size=len(own))
    return pd.DataFrame({"smiles": smiles, "rt": rt_min, "batch": batches})


def in_every_batch(carbons=range(3, 19, 2), **options):
    return measured([*carbons] * 3, np.repeat(list(LINES), len(carbons)), **options)


def predicted(queries, anchors, **options):
    return elute.predict_rt(queries, anchors=anchors, **METHOD, **TOYS | options)


def error(found):
    return (found.rt_pred - found.rt).abs().mean()


@pytest.fixture
def queries():
    return in_every_batch(range(4, 18, 2), seed=1)


def test_standards_in_every_batch_undo_shift_and_stretch(queries):
    assert error(predicted(queries, in_every_batch())) < 0.1
    assert max(Straight.fitted_to) == 8  # repeats are no more anchors
    assert error(predicted(queries, in_every_batch().drop(columns="batch"))) > 1


def test_other_anchors_in_each_batch_will_do(queries):
    assert error(predicted(queries, measured(range(3, 21), list(LINES) * 6))) < 0.2


def test_one_internal_standard_ties_the_batches_together():
    lines = {batch: (offset, 1) for batch, (offset, _) in LINES.items()}
    anchors = measured([*range(3, 15), 9, 9, 15, 15], ["B1"] * 12 + ["B2", "B3"] * 2, lines=lines)
    assert error(predicted(in_every_batch(range(4, 18, 2), seed=1, lines=lines), anchors)) < 0.15


def test_a_wrongly_picked_peak_moves_nothing(queries):
    anchors = in_every_batch()
    anchors.loc[3, "rt"] += 4
    found = elute.calibrate(anchors=anchors, **METHOD, **TOYS).anchors
    assert np.sort(found.groupby("structure").rt_corrected.agg(np.ptp))[-2] < 0.15


def test_a_batch_that_the_calibrator_distrusts_as_a_whole_is_a_shift():
    lines = {"B1": (0, 1), "B2": (0, 1), "B3": (4, 1)}
    anchors, queries = measured(range(3, 27), list(lines) * 8, lines=lines), in_every_batch(seed=1, lines=lines)
    assert error(predicted(queries, anchors, calibrator="sceptical")) < 0.2


def test_drift_follows_the_injection_order():
    def drifted(table, orders):
        return table.drop(columns="batch").assign(injection_order=orders, rt=table.rt * (1 + np.array(orders) / 500))

    steady = {"B1": (0, 1)}
    anchors = drifted(measured([*range(3, 19, 2)] * 4, ["B1"] * 32, lines=steady), np.repeat([1, 30, 60, 90], 8))
    queries = drifted(measured([4, 16, 4, 16, 10], ["B1"] * 5, 1, steady), [5, 15, 75, 85, np.nan])
    found = predicted(queries, anchors)
    assert error(found) < 0.12
    assert found.status.tolist() == ["ok"] * 4 + ["no injection order: timed without drift"]


def test_batches_that_do_not_differ_change_nothing(queries):
    anchors = measured(range(3, 21), list(LINES) * 6, lines=dict.fromkeys(LINES, (0, 1)))
    assert predicted(queries, anchors).equals(predicted(queries, anchors.drop(columns="batch")))


def test_lot_numbers_and_elution_order_are_no_injections(queries):
    anchors = measured(range(3, 21), ["B1"] * 18).drop(columns="batch")
    labelled = anchors.assign(batch=[f"lot {at}" for at in range(18)], order=range(18))
    assert predicted(queries, labelled).equals(predicted(queries, anchors))


def test_an_unknown_batch_gets_the_average_a_wider_interval_and_a_remark():
    queries = pd.DataFrame({"smiles": ["C" * 10] * 3 + ["?"], "Batch": ["b1", "B9", "", "B9"]})
    found = predicted(queries, in_every_batch())
    assert found.rt_pred[:3].tolist() == pytest.approx([11.5, 10, 10], abs=0.1)
    assert found.rt_high[1] - found.rt_low[1] > 4 > 1 > found.rt_high[0] - found.rt_low[0]
    assert [status.split(":")[0] for status in found.status[:3]] == ["ok", "batch B9 has no anchors", "no batch"]
    assert "batch" not in found.status[3]


def test_a_saved_calibration_keeps_the_batches_in_any_number_of_workers(queries, tmp_path):
    fit = elute.calibrate(anchors=in_every_batch(), out=tmp_path / "c.json", **METHOD, **TOYS)
    assert fit.left_out_errors_min.max() < 0.25
    many = pd.concat([queries] * 50, ignore_index=True)
    found = elute.predict_rt(many, calibration=tmp_path / "c.json", **TOYS | {"jobs": 2})
    assert found.equals(predicted(many, in_every_batch()))


def test_hits_carry_batches_too(queries):
    hits = in_every_batch().assign(feature_id=range(24), score=0.95)
    assert error(elute.predict_rt(queries, hits=hits, most_hits=6, **METHOD, **TOYS)) < 0.2


def test_rerank_judges_each_feature_in_its_own_batch(queries):
    features = queries.assign(feature_id=range(len(queries)))
    spellings = [features.smiles, "C" + features.smiles, features.smiles.str[1:]]
    candidates = pd.concat([features.assign(smiles=one, right=one is spellings[0]) for one in spellings])

    def first(anchors):
        table = elute.rerank(candidates, anchors=anchors, **METHOD, **TOYS).table
        return (table.elute_rank[table.right] == 1).mean()

    assert first(in_every_batch()) == 1
    assert first(in_every_batch().drop(columns="batch")) < 0.5
