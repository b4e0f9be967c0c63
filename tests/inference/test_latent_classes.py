"""The routine under ``mixture`` and ``sides``, on normal classes whose likelihood is plain."""

from typing import NamedTuple

import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize
from scipy.special import softmax

from socialpref.inference.model.objective import Derivatives
from socialpref.inference.model.priors import Normal
from socialpref.inference.solvers.latent.classes import LatentClasses

SLOTS, KINDS = np.array([[0], [1], [1], [2]]), np.array([0, 1, 1, 2])
SHIFTS = np.array([0.0, -1.0, 1.0, 0.0])  # Two classes share a coefficient, but not a mean.
THETA = np.array([-3.0, 0.5, 4.0, 0.3, -0.4, 0.1, 0.6])


class Points(NamedTuple):
    places: np.ndarray
    traits: np.ndarray

    def derivatives(self, coefficients):
        gaps = self.places[:, None] - coefficients[:, 0] - SHIFTS
        return Derivatives(-(gaps**2) / 2, gaps[..., None], np.ones((*gaps.shape, 1, 1)))


_rng = np.random.default_rng(0)
PLACES = _rng.choice([-3.0, -0.5, 1.5, 4.0], 200) + _rng.normal(size=200)
TRAITS = np.column_stack([np.ones(200), _rng.normal(size=200)])
CLASSES = LatentClasses(
    [Points(PLACES[some], TRAITS[some]) for some in (np.s_[:70], np.s_[70:])], SLOTS, KINDS
)


def loglik(theta):
    means = [theta[0], theta[1] - 1, theta[1] + 1, theta[2]]
    kinds = softmax(TRAITS @ np.array([[0, 0], theta[3:5], theta[5:]]).T, axis=1)
    shares = kinds[:, [0, 1, 1, 2]] * [1, 0.5, 0.5, 1]
    return np.log(np.sum(shares * np.exp(-((PLACES[:, None] - means) ** 2) / 2), axis=1)).sum()


def test_the_score_and_louiss_information_are_the_likelihoods_derivatives():
    found = CLASSES.expect(THETA)
    assert found.logliks.sum() == pytest.approx(loglik(THETA))
    np.testing.assert_allclose(found.scores.sum(axis=0), approx_fprime(THETA, loglik), atol=1e-3)
    hessian = approx_fprime(THETA, lambda theta: CLASSES.expect(theta).scores.sum(axis=0))
    np.testing.assert_allclose(found.complete - found.missing, -hessian, atol=1e-3)


def test_the_mode_is_that_of_a_general_optimiser():
    prior = Normal.weak(len(THETA))
    wanted = minimize(lambda theta: np.sum((theta / prior.sd) ** 2) / 2 - loglik(theta), THETA).x
    mode = CLASSES.mode(prior, CLASSES.em_steps(prior, THETA / 3, 3).theta)
    assert mode.converged
    np.testing.assert_allclose(mode.theta, wanted, atol=1e-3)
