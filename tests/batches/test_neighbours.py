import numpy as np
import pytest
from scipy.stats import multivariate_normal

from elute.chem.structures import Structures
from elute.models.neighbours import Regression, structure_kernel


@pytest.fixture(params=range(5))
def regression(request):
    random = np.random.default_rng(request.param)
    traits = random.normal(size=(12, 5))
    precision = random.uniform(0.1, 50, 12) * (np.arange(12) % 4 > 0)
    return Regression(traits @ traits.T, np.where(precision > 0, random.normal(size=12), np.nan), precision)


def textbook(regression, used, query):
    noisy = regression.covariance[np.ix_(used, used)] + np.diag(1 / regression.precision[used])
    gain = np.linalg.solve(noisy, regression.covariance[used, query])
    return gain @ regression.values[used], regression.covariance[query, query] - gain @ regression.covariance[
        used, query
    ]


def test_predictions_are_the_textbook_ones(regression):
    expected = [textbook(regression, regression.precision > 0, query) for query in range(12)]
    found = regression.predict(regression.covariance, np.diag(regression.covariance))
    np.testing.assert_allclose(np.transpose(found), expected, atol=1e-9)


def test_leaving_out_equals_fitting_again(regression):
    expected = [textbook(regression, (regression.precision > 0) & (np.arange(12) != at), at) for at in range(12)]
    np.testing.assert_allclose(np.transpose(regression.left_out), expected, atol=1e-9)


def test_many_points_of_very_unequal_precision_are_left_out_exactly():
    random = np.random.default_rng(0)
    traits, precision = random.normal(size=(300, 40)), 10 ** random.uniform(-12, 2, 300)
    regression = Regression(traits @ traits.T, random.normal(size=300), precision)
    expected = [textbook(regression, np.arange(300) != at, at) for at in range(0, 300, 7)]
    np.testing.assert_allclose(np.transpose(regression.left_out)[::7], expected, rtol=1e-5, atol=1e-7)


def test_likelihood_is_that_of_the_weighted_points(regression):
    used = regression.precision > 0
    noisy = regression.covariance[np.ix_(used, used)] + np.diag(1 / regression.precision[used])
    assert regression.log_likelihood == pytest.approx(multivariate_normal(cov=noisy).logpdf(regression.values[used]))


def test_relatives_are_more_alike_than_strangers():
    prints = Structures.parse(["CCCCCCO", "OCCCCCC", "CCCCCCCO", "c1ccncc1"]).fingerprints
    kernel = structure_kernel(prints, prints)
    assert 1 == kernel[0, 1] > kernel[0, 2] > 0.5 > kernel[0, 3]
    bits = np.unpackbits(prints.view(np.uint8), axis=1).astype(float)
    shared = bits @ bits.T
    np.testing.assert_allclose(kernel, shared / (bits.sum(1) + bits.sum(1)[:, None] - shared), rtol=1e-6)
