"""On a simulated laboratory, whose true indices are the network's, bent and with noise."""

from dataclasses import replace

import numpy as np
import pytest

from elute.errors import InputError
from elute.models.calibration.bayesian import BayesianCalibrator
from elute.models.calibration.quadratic import QuadraticCalibrator
from elute.models.elution import INDICES, Programme, dwell_time_min
from elute.records.retention import Anchors, RetentionOrder

CALIBRATORS = pytest.mark.parametrize("calibrator", [BayesianCalibrator(), QuadraticCalibrator()], ids=type)


class Laboratory:
    def __init__(self, structures, method, seed=0):
        random, count = np.random.default_rng(seed), len(structures)
        roi = random.uniform(0.1, 0.8, count)
        self.structures, self.method = structures, method
        self.order = RetentionOrder(roi, np.full(count, 0.04), np.zeros((count, 2)), is_solvent_strength=True)
        self.times_min = Programme.of(method).times_min(method.dead_time_min, dwell_time_min(method))
        self.rt_min = np.interp(0.1 + 0.8 * roi + 0.2 * roi**2 + random.normal(0, 0.03, count), INDICES, self.times_min)

    def fit(self, calibrator, count, rt_min=None):
        rows = np.arange(count)
        anchors = Anchors(
            self.structures.take(rows), (self.rt_min if rt_min is None else rt_min)[rows], np.full(count, np.nan)
        )
        return calibrator.fit(anchors, self.order.take(rows), self.method)

    def scores(self, calibration):
        """The mean error, and the intervals' coverage, on compounds that are never anchors."""
        rows = np.arange(60, len(self.rt_min))
        times, rt_min = calibration.predict(self.structures.take(rows), self.order.take(rows)), self.rt_min[rows]
        return abs(times.median_min - rt_min).mean(), ((times.low_min <= rt_min) & (rt_min <= times.high_min)).mean()


@pytest.fixture
def laboratory(structures, method):
    return Laboratory(structures, method)


def test_the_gradient_gives_rising_times_from_the_dead_time(laboratory, method):
    assert (np.diff(laboratory.times_min) > 0).all()
    assert laboratory.times_min[0] == pytest.approx(method.dead_time_min, rel=0.05)


def test_more_anchors_give_smaller_errors(structures, method):
    laboratories = [Laboratory(structures, method, seed) for seed in range(5)]
    errors = [
        np.mean([one.scores(one.fit(BayesianCalibrator(), count))[0] for one in laboratories]) for count in (0, 4, 60)
    ]
    assert errors == sorted(errors, reverse=True)
    assert errors[-1] < 0.4  # the noise alone gives 0.32


@CALIBRATORS
def test_intervals_hold_about_nine_in_ten(calibrator, structures, method):
    laboratories = [Laboratory(structures, method, seed) for seed in range(8)]
    assert 0.83 < np.mean([one.scores(one.fit(calibrator, 40))[1] for one in laboratories]) < 0.98


@CALIBRATORS
def test_wrong_anchors_are_distrusted_and_hardly_move_the_fit(calibrator, laboratory):
    rt_min = laboratory.rt_min.copy()
    rt_min[:8] = (rt_min[:8] + 5) % 12 + 1
    calibration = laboratory.fit(calibrator, 30, rt_min)
    assert calibration.trust[:8].max() < 0.5 < np.median(calibration.trust[8:])
    assert laboratory.scores(calibration)[0] < 1.3 * laboratory.scores(laboratory.fit(calibrator, 30))[0]


@CALIBRATORS
@pytest.mark.parametrize("seed", range(5))
def test_the_curve_rises_whatever_the_anchors(calibrator, laboratory, seed):
    calibration = laboratory.fit(calibrator, 12, np.random.default_rng(seed).permutation(laboratory.rt_min))
    assert np.diff(calibration.curve(np.linspace(-0.5, 1.5, 300)).median_min).min() > -1e-3


def test_intervals_widen_for_unfamiliar_structures_and_beyond_the_anchors(laboratory):
    laboratory.order = replace(laboratory.order, roi=laboratory.order.roi / 3 + 0.1)
    laboratory.rt_min = np.interp(laboratory.order.roi, INDICES, laboratory.times_min)
    order = RetentionOrder(np.array([0.3, 0.3, 0.7]), np.array([0.04, 0.1, 0.04]), np.zeros((3, 2)), True)
    times = laboratory.fit(BayesianCalibrator(), 20).predict(laboratory.structures.take([100] * 3), order)
    usual, unfamiliar, beyond = times.high_min - times.low_min
    assert min(unfamiliar, beyond) > 1.3 * usual


def test_an_anchor_corrects_the_structures_that_resemble_it(laboratory):
    late_min = laboratory.rt_min + 0.8 * (np.arange(len(laboratory.rt_min)) == 10)
    pair, order = laboratory.structures.take([10, 100]), laboratory.order.take(np.array([10, 10]))
    before, after = (laboratory.fit(BayesianCalibrator(), 30, one).predict(pair, order) for one in (None, late_min))
    alike, unlike = after.median_min - before.median_min
    assert alike > 1.5 * abs(unlike)


def test_the_void_volume_and_the_gradients_end_are_flagged(laboratory):
    remarks = laboratory.fit(BayesianCalibrator(), 0).curve(np.array([-0.5, 0.4, 1.6])).remarks
    assert remarks == ["in the void volume", "", "after the gradient's end"]


@CALIBRATORS
def test_too_few_anchors_without_a_gradient_are_refused(calibrator, laboratory, method):
    laboratory.method = replace(method, gradient=())
    with pytest.raises(InputError, match="at least"):
        laboratory.fit(calibrator, 2)
