"""The sparse algebra behind a league's rows, against the same algebra written out."""

import numpy as np
import pytest

from socialpref.inference.model.priors import FIXED_SD, Normal
from socialpref.inference.solvers.hierarchy.factor_rows import FactorRows
from socialpref.inference.solvers.hierarchy.numerics import inverses

FACTORS, SEATS = 3, 4


def random_rows(rng, sizes, padded, cells):
    """Every cell has coefficient 0, which is held. A cell may name another one twice."""
    slots = []
    for size in sizes:
        others = np.append(np.arange(1, size), rng.integers(1, size, cells * (SEATS - 1)))
        others = rng.permutation(others[: cells * (SEATS - 1)]).reshape(cells, -1)
        slots.append(np.pad(others, [(0, 0), (1, 0)]))
    roots = rng.normal(size=(len(sizes) * cells, SEATS, SEATS - 1))
    is_real = np.arange(padded) < np.array(sizes)[:, None]
    loadings = rng.normal(size=(len(sizes), padded, FACTORS)) * is_real[..., None]
    rows = FactorRows(None, np.full(len(sizes), cells), np.vstack(slots), padded, loadings, None)
    sd = rng.uniform(0.1, 2, (len(sizes), padded + FACTORS))
    sd[:, 0] = FIXED_SD
    return rows, roots @ roots.mT, Normal(np.zeros_like(sd), sd)


@pytest.mark.parametrize(("sizes", "cells"), [([2, 5, 8], 3), ([40, 64], 25), ([12, 30], 200)])
def test_steps_tests_and_covariances_are_those_of_dense_algebra(sizes, cells):
    rng, padded = np.random.default_rng(0), max(sizes)
    rows, informations, prior = random_rows(rng, sizes, padded, cells)
    gradients = rng.normal(size=informations.shape[:2])
    slopes = rows.gather(gradients)
    found = rows.posterior(informations, prior, slopes)
    scores, curvatures = rows.score_tests(informations, gradients, prior, prior.mean)
    for problem, information in enumerate(rows.gather_matrix(informations)):
        size, sd = sizes[problem], prior.sd[problem]
        to_row = np.hstack([np.eye(padded), rows.loadings[problem]])
        of_effects = to_row.T @ information @ to_row
        covariance = np.linalg.inv(of_effects + np.diag(sd**-2))
        step = covariance @ slopes[problem]
        np.testing.assert_allclose(found.step[problem], step, atol=1e-5)
        np.testing.assert_allclose(scores[problem], slopes[problem] - of_effects @ step, atol=1e-3)
        marginal = of_effects - of_effects @ covariance @ of_effects
        np.testing.assert_allclose(curvatures[problem], marginal.diagonal(), atol=1e-3)
        given = np.linalg.inv(information + np.diag(sd[:padded] ** -2))[:size, :size]
        own = found.given_factors.covariance(problem, found.variances[problem, :size])
        np.testing.assert_allclose(own.diagonal(), given.diagonal())
        np.testing.assert_allclose([own @ axis for axis in np.eye(size)], given, atol=1e-12)


@pytest.mark.parametrize("size", [1, 2, 5])
def test_small_inverses_are_lapacks_even_with_a_zero_on_the_diagonal(size):
    matrices = np.random.default_rng(0).normal(size=(50, size, size))
    matrices[:, 0, 0] *= size == 1
    np.testing.assert_allclose(inverses(matrices), np.linalg.inv(matrices), atol=1e-9)
