"""The fast parts against slow twins."""

from itertools import combinations_with_replacement

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from elute.batches.cutoffs import best_cutoffs, classify, quadratic_kappa
from elute.chem.structures import Structures
from elute.models.batches.chemistry import CLASSES, structure_classes
from elute.models.batches.linear import Posterior, Sums
from elute.models.batches.terms import Term, joint_part

SEEDS = pytest.mark.parametrize("seed", range(5))


@SEEDS
def test_the_posterior_is_the_textbook_one(seed, monkeypatch):
    monkeypatch.setattr("elute.models.batches.linear.CHUNK_ROWS", 5 + 10 * seed)
    random, rows = np.random.default_rng(seed), np.arange(40)
    terms = [
        Term("slopes", features=random.normal(size=(40, 3)).astype(np.float32)),
        Term("few", codes=random.integers(-1, 3, 40)),
        Term("many", codes=random.integers(-1, 12, 40)),
    ]
    values, precision, variances = random.normal(size=40), random.uniform(0.5, 3, 40), random.uniform(0.1, 2, 4)
    posterior = Posterior(Sums(joint_part(terms, 40, 40).blocks[0], values, precision, np.float64), variances)

    designs = [np.ones((40, 1)), terms[0].features.astype(float), *(term.matrix.toarray() for term in terms[1:])]
    priors = [variance * design @ design.T for variance, design in zip(variances, designs, strict=True)]
    prior = sum(priors)
    noisy = prior + np.diag(1 / precision)
    mean, variance = posterior.at(rows)
    assert np.allclose(mean, prior @ np.linalg.solve(noisy, values))
    assert np.allclose(variance, np.diag(prior - prior @ np.linalg.solve(noisy, prior)))
    centring = np.eye(40) - 1 / 40
    for term in (2, 3):
        covariance = centring @ (priors[term] - priors[term] @ np.linalg.solve(noisy, priors[term])) @ centring
        errors = posterior.errors(np.array([term]), rows, np.full(40, 1 / 40))
        assert np.allclose(errors**2, np.diag(covariance), atol=1e-6)
    log_likelihood = -0.5 * (posterior.misfit + posterior.complexity - np.log(precision / (2 * np.pi)).sum())
    assert log_likelihood == pytest.approx(multivariate_normal(cov=noisy).logpdf(values))


@SEEDS
def test_cut_offs_reach_the_kappa_of_an_exhaustive_search(seed):
    random = np.random.default_rng(seed)
    expected = random.normal(size=60)
    classes = np.searchsorted([-1.2, 0], expected + random.normal(size=60))
    every = combinations_with_replacement([-np.inf, *np.sort(expected)], 2)
    best = max(quadratic_kappa(classes, classify(expected, np.array(pair))) for pair in every)
    assert quadratic_kappa(classes, classify(expected, best_cutoffs(expected, classes, 3))) == pytest.approx(best)


@pytest.mark.parametrize(
    ("smiles", "name"),
    [
        ("CC(=O)O", "acid"),
        ("CS(=O)(=O)O", "acid"),
        ("CCN(C)C", "amine"),
        ("NCC(=O)O", "zwitterion"),
        ("C[N+](C)(C)CCO", "quaternary nitrogen"),
        ("CC(=O)NC", "neutral"),
        ("Nc1ccccc1", "neutral"),
        ("C[N+](=O)[O-]", "neutral"),
        ("CC(=O)OC", "neutral"),
    ],
)
def test_structure_classes(smiles, name):
    assert CLASSES[structure_classes(Structures.parse([smiles]))[0]] == name
