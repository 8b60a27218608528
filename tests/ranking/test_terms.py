"""The matching kernel and the terms of the spectrum score, against plain arithmetic."""

import numpy as np
import pytest

from elute.ranking.spectra.mass_error import MassError
from elute.ranking.spectra.matching import REACH_WIDTHS, match
from elute.ranking.spectra.peaks import Peaks
from elute.ranking.spectra.terms import TERMS, overlap_and_terms
from elute.records.spectra import PredictedSpectra

PRECURSOR_MZ = 300.0


def matched(predicted_mz, intensity, peaks, error, lowest_mz=0.0):
    predicted = PredictedSpectra(np.array([0, len(predicted_mz)]), predicted_mz, intensity, None, [""])
    return match(predicted, np.array([0]), np.array([PRECURSOR_MZ]), [peaks], error, lowest_mz)


@pytest.mark.parametrize("seed", range(20))
def test_matching_equals_a_comparison_of_all_pairs(seed):
    random, error = np.random.default_rng(seed), MassError(width_ppm=10.0 ** (1 + seed % 3))
    mz = np.sort(random.uniform(50, PRECURSOR_MZ, 1 + seed))
    predicted_mz = random.choice(mz, 40) + random.normal(0, 0.01, 40)
    intensity = random.random((40, 3))
    matches = matched(predicted_mz, intensity, Peaks(mz, np.ones(len(mz)), PRECURSOR_MZ), error, lowest_mz=80)
    widths = (mz[:, None] - predicted_mz) / error.width_da(mz)[:, None]
    heights = np.sqrt(intensity) * (predicted_mz >= 79.5)[:, None]
    expected = np.where(abs(widths) < REACH_WIDTHS, (1 + widths**2 / 9) ** -3, 0) @ heights
    assert matches.found[0] == pytest.approx(expected, rel=1e-4)
    assert matches.totals[0].sum(0) == pytest.approx(heights.sum(0), rel=1e-4)


def scored(predicted, measured):
    mz, error = np.array([60.0, 120, 180, PRECURSOR_MZ]), MassError()
    matches = matched(
        mz, np.array(predicted, float)[:, None], Peaks(mz, np.array(measured, float), PRECURSOR_MZ), error
    )
    overlap, terms = overlap_and_terms(matches, error)
    return overlap.item(), dict(zip(TERMS, terms[0, 0], strict=True))


def test_a_perfect_prediction_has_full_overlap_and_loses_nothing():
    overlap, terms = scored([0.1, 0.4, 0.2, 0.3], [0.25, 1, 0.5, 0.75])
    assert overlap == pytest.approx(1)
    assert list(terms.values()) == pytest.approx([0] * len(TERMS), abs=1e-5)


def test_a_missed_peak_costs_its_share():
    overlap, terms = scored([0.5, 0.5, 0, 0], [1, 1, 1, 0])
    assert overlap == pytest.approx((2 / 3) ** 0.5)
    assert terms["strong_peaks"] < 0
    assert terms["heavy_peaks"] == pytest.approx(-(3**0.4) * 180 / (60 + 120 + 180), rel=0.01)


def test_a_vague_prediction_is_less_sharp():
    assert scored([1, 1, 1, 0], [1, 0, 0, 0])[1]["sharpness"] == pytest.approx(-np.log(3) / 2)


def test_a_precursor_counts_only_when_it_survives_unexpectedly():
    assert scored([0.1, 0.1, 0.1, 0.7], [1, 1, 1, 0])[1]["precursor"] == 0
    assert scored([0.3, 0.3, 0.3, 0], [1 / 9, 1 / 9, 1 / 9, 1])[1]["precursor"] == pytest.approx(-0.5)
