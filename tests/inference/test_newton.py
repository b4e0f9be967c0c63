import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax

from socialpref.inference import Choices
from socialpref.inference.model.design import Design
from socialpref.inference.model.model import Model
from socialpref.inference.model.objective import Weighted, solve
from socialpref.inference.model.priors import MultivariateNormal, Normal, Weak
from socialpref.inference.solvers.newton import maximise, maximise_each
from tests.inference.simulations import league, reseated


@pytest.fixture(scope="module")
def table():
    """A design with a cell for each decision, its options in standard units, and the choices."""
    rng = np.random.default_rng(0)
    options = rng.normal(size=(60, 4, 3))
    chosen = (options @ [1, -0.5, 2] + rng.gumbel(size=(60, 4))).argmax(axis=1)
    choices = Choices.from_arrays(options, chosen, columns=["a", "b", "c"])
    design = Design.of(Model().matrix(choices)).by_decision()
    return design, options / design.units, chosen


def test_the_mode_under_weights_and_a_full_prior_is_that_of_a_plain_optimiser(table):
    design, options, chosen = table
    weights = np.random.default_rng(1).uniform(0, 2, len(chosen))
    mean, precision = np.array([0.5, 1, -1]), np.array([[4, 3, 0], [3, 4, -1], [0, -1, 2.0]])

    def loss(theta):
        logs = log_softmax(options @ theta, axis=1)[np.arange(len(chosen)), chosen]
        return (theta - mean) @ precision @ (theta - mean) / 2 - weights @ logs

    mode = maximise(Weighted(design, weights), MultivariateNormal(mean, precision))
    assert mode.converged
    np.testing.assert_allclose(mode.theta, minimize(loss, mean, tol=1e-9).x, atol=1e-5)
    np.testing.assert_allclose(mode.at.logliks, design.logliks(mode.theta), atol=1e-9)


def test_a_start_far_from_the_mode_is_no_obstacle(table):
    design, prior = table[0], Normal.weak(3)
    far = maximise(design, prior, np.array([-40.0, 30, -20]))
    np.testing.assert_allclose(far.theta, maximise(design, prior).theta, atol=1e-7)


@pytest.mark.parametrize("slip", [0, "auto"])
@pytest.mark.parametrize("steps", [0, 1, 3, 100])
@pytest.mark.parametrize("is_full", [False, True])
def test_stacked_designs_take_the_steps_that_each_would_alone(slip, steps, is_full):
    rng = np.random.default_rng(2)
    matrix = Model(slip=slip).matrix(reseated(league(), 60, rng))
    designs = [Design.of(matrix, own, clusters=matrix.game) for _, own in matrix.by_player()]
    assert 1 < len({design.size for design in designs}) < len(designs) / 2
    priors = [design.normal(Weak()) for design in designs]
    if is_full:
        priors = [MultivariateNormal(mean, np.diag(sd**-2) + 0.01) for mean, sd in priors]
    # Some start so far off that their first steps must be halved.
    starts = [rng.normal(size=design.size) * rng.choice([0, 5]) for design in designs]

    together = maximise_each(designs, priors, starts, steps)

    for mode, *problem in zip(together, designs, priors, starts, strict=True):
        alone = maximise(*problem, steps)
        assert mode.converged == alone.converged
        for found, expected in zip((mode.theta, *mode.at), (alone.theta, *alone.at), strict=True):
            np.testing.assert_allclose(found, expected, atol=1e-7)


def test_a_singular_system_does_not_spoil_the_rest_of_its_stack():
    matrices = np.array([[[2.0, 0], [0, 4]], [[1, 1], [1, 1]]])
    np.testing.assert_allclose(solve(matrices, np.full((2, 2), 2.0)), [[1, 0.5], [1, 1]])
