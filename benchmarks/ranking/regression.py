"""Logistic regressions."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

RIDGE = 0.02


def logistic_slopes(terms, is_true, weight, ridge=RIDGE):
    sign = np.where(is_true, 1, -1)

    def objective(slopes):
        margin = sign * (terms @ slopes)
        loss = ridge * slopes @ slopes - weight @ log_expit(margin)
        return loss, 2 * ridge * slopes - (weight * sign * expit(-margin)) @ terms

    return minimize(objective, np.zeros(terms.shape[1]), jac=True).x


def log_ratio_slopes(terms, is_true, weight):
    """With both classes given one total weight, so that it yields a likelihood ratio."""
    class_weight = np.where(is_true, weight @ is_true, weight @ ~is_true)
    return logistic_slopes(terms, is_true, weight * weight.sum() / 2 / class_weight)
