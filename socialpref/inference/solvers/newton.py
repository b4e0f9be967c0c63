"""The one Newton's method: a posterior's mode under a Gaussian prior, by damped steps.

The curvature is the Fisher information, so with slips or a curve this is Fisher scoring. A
``Stack`` is solved all at once, and each problem takes the steps that it would take alone.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from socialpref.base.arrays import Bools, Floats
from socialpref.inference.model.design import Design
from socialpref.inference.model.objective import Derivatives, Objective
from socialpref.inference.model.priors import FIXED_SD, Gaussian, Normal
from socialpref.inference.model.stack import DesignStack, Stack

NEGLIGIBLE_GAIN = 5e-4  # in log posterior; with slips, the last steps along a ridge are slow

_MOST_STEPS = 100
_LONGEST_IF_NOT_CONCAVE = 3.0  # A wilder step could land on a plateau, and be accepted there.
# A prior's deviation for one decision. It must shrink as rounding errors in the gradient add up,
# or they would drive steps along any direction that the choices leave unidentified.
_ALMOST_FLAT = 1e5
_SAMPLE_EVERY = 16
# Stacking saves the overhead of a step, which beyond these sizes is little of its cost.
_MOST_OPTIONS_TO_STACK, _MOST_PARAMETERS_TO_STACK = 5_000, 64


class Optimum(NamedTuple):
    """The posterior's mode, and the cells' derivatives there.

    Attributes:
        step: The length of the latest step, or 0 once the search has converged. A stack has one
            for each problem.
    """

    theta: Floats
    at: Derivatives
    step: Any

    @property
    def converged(self) -> bool:
        return not np.any(self.step)


# An earlier optimum of the same cells saves a pass over them. None starts from the prior.
Start: TypeAlias = Floats | Optimum | None


def maximise(
    objective: Objective,
    prior: Gaussian,
    start: Start = None,
    steps: int = _MOST_STEPS,
    last_gain: float = 0.0,
) -> Optimum:
    """Find the mode of the log likelihood plus the log prior.

    Args:
        objective: The log likelihood.
        prior: For a ``Stack``, each of its arrays has a first axis of problems.
        start: Where the search begins.
        steps: The most steps to take.
        last_gain: A step that should add less than this to the log posterior is the last.
    """
    if not isinstance(start, Optimum):
        theta = _first_guess(objective, prior) if start is None else start
        start = Optimum(theta, objective.derivatives(theta), np.full(theta.shape[:-1], np.inf))
    here = start
    for steps_left in reversed(range(steps)):
        slope = objective.gather(here.at.gradients) - prior.pull(here.theta)
        step = objective.newton_step(here.at.informations, prior, slope)
        length = abs(step).max(axis=-1)
        is_last = (length < objective.tolerance) | (abs(np.vecdot(slope, step)) < 2 * last_gain)
        if is_last.all():
            return _extrapolated(objective, here, step)
        if is_last.any():
            rest, its_prior, there = part_of(objective, prior, here, ~is_last)
            there = _damped_step(rest, its_prior, there, step[~is_last])
            there = maximise(rest, its_prior, there, steps_left, last_gain)
            return merged_with(objective, _extrapolated(objective, here, step), ~is_last, there)
        last, here = here, _damped_step(objective, prior, here, step)
        if here.at is last.at:
            break  # No step rose, so rounding errors have taken over.
    return here


def maximise_each(
    designs: Sequence[Design],
    priors: Sequence[Gaussian],
    starts: Sequence[Floats | Optimum] | None = None,
    steps: int = _MOST_STEPS,
    last_gain: float = 0.0,
) -> list[Optimum]:
    """Do as :func:`maximise` for each design of one matrix, stacking the small ones by size.

    The priors must all be of one class.
    """
    modes: dict[int, Optimum] = {}
    for group in _stackable(designs):
        if len(group) == 1:
            (only,) = group
            start = None if starts is None else starts[only]
            modes[only] = maximise(designs[only], priors[only], start, steps, last_gain)
            continue
        stack = DesignStack.of([designs[index] for index in group])
        parts = zip(*(priors[index] for index in group), strict=True)
        prior = type(priors[group[0]])(*map(np.array, parts))
        start = None if starts is None else np.array([_theta_of(starts[index]) for index in group])
        theta, at, step = maximise(stack, prior, start, steps, last_gain)
        for place, index in enumerate(group):
            own = Derivatives(*(part[stack.cells_of(place)] for part in at))
            modes[index] = Optimum(theta[place], own, step[place])
    return [modes[index] for index in range(len(designs))]


def flattened(design: Design, prior: Normal) -> Normal:
    """Return almost no prior on the coefficients that are free. A slip rate keeps its own."""
    is_free = (np.arange(design.size) < len(design.targets)) & (prior.sd != FIXED_SD)
    sd = _ALMOST_FLAT / np.sqrt(design.cells[-1])
    return prior._replace(sd=np.where(is_free, sd, prior.sd))


def _damped_step(objective: Objective, prior: Gaussian, here: Optimum, step: Floats) -> Optimum:
    length = abs(step).max(axis=-1)
    if not objective.is_concave:
        step = step * np.minimum(1, _LONGEST_IF_NOT_CONCAVE / length)[..., None]
    return _backtrack(objective, prior, here._replace(step=length), step, objective.most_halvings)


def _backtrack(
    objective: Objective, prior: Gaussian, here: Optimum, step: Floats, halvings: int
) -> Optimum:
    """Halve a step until the posterior rises, as it must under a positive definite information."""
    loglik = objective.total(here.at.logliks)
    floor = loglik + prior.log_density(here.theta) - 1e-12 * abs(loglik)
    for halvings_left in reversed(range(halvings)):
        theta, step = here.theta + step, step / 2
        there = Optimum(theta, objective.derivatives(theta), here.step)
        rose = objective.total(there.at.logliks) + prior.log_density(theta) >= floor
        if rose.all():
            return there
        if rose.any():
            shorter = _backtrack(
                *part_of(objective, prior, here, ~rose), step[~rose], halvings_left
            )
            return merged_with(objective, there, ~rose, shorter)
    return here


def _extrapolated(objective: Objective, here: Optimum, step: Floats) -> Optimum:
    """Take a last step, which is short enough for the derivatives to follow a quadratic."""
    logliks, gradients, informations = here.at
    by_cell = objective.scatter(step)
    lost = np.einsum("cij,cj->ci", informations, by_cell)
    logliks = logliks + np.vecdot(gradients - lost / 2, by_cell)
    at = Derivatives(logliks, gradients - lost, informations)
    return Optimum(here.theta + step, at, np.zeros(step.shape[:-1])[()])


def part_of(stack: Any, prior: Any, here: Optimum, problems: Bools) -> tuple[Any, Any, Optimum]:
    """Pick some problems of a stack, so that the others cost nothing further.

    ``prior`` is any named tuple of arrays with a first axis of problems.
    """
    if problems.all():
        return stack, prior, here
    cells = problems.repeat(stack.lengths)
    at = Derivatives(*(part[cells] for part in here.at))
    its_prior = type(prior)(*(part[problems] for part in prior))
    return stack[problems], its_prior, Optimum(here.theta[problems], at, here.step[problems])


def merged_with(stack: Objective, whole: Optimum, problems: Bools, part: Optimum) -> Optimum:
    """Return the optimum of a stack, with ``part`` in the place of some problems."""
    assert isinstance(stack, Stack)

    def put(old: Floats, where: Bools, new: Floats) -> Floats:
        merged = old.copy()
        merged[where] = new
        return merged

    cells = problems.repeat(stack.lengths)
    at = Derivatives(*map(put, whole.at, [cells] * 3, part.at))
    return Optimum(put(whole.theta, problems, part.theta), at, put(whole.step, problems, part.step))


def _theta_of(start: Floats | Optimum) -> Floats:
    return start.theta if isinstance(start, Optimum) else start


def _stackable(designs: Sequence[Design]) -> Iterator[list[int]]:
    """Group the indices of small designs by their size. A large design stands alone."""
    by_size: dict[int, list[int]] = {}
    for index, design in enumerate(designs):
        if design.options > _MOST_OPTIONS_TO_STACK or design.size > _MOST_PARAMETERS_TO_STACK:
            yield [index]
        else:
            by_size.setdefault(design.size, []).append(index)
    yield from by_size.values()


def _first_guess(design: Objective, prior: Gaussian) -> Floats:
    """Start from the prior's mean or, on a large design, from the mode of a sample of it."""
    theta = prior.mean.copy()
    if isinstance(design, Design) and design.at_hand is not design:
        return maximise(design.at_hand, prior, last_gain=NEGLIGIBLE_GAIN).theta
    if not (isinstance(design, Design) and isinstance(prior, Normal) and design.is_large):
        return theta
    if len(design.decisions) < 100 * _SAMPLE_EVERY * design.size:
        return theta
    sample = Design.of(design.matrix, design.decisions[::_SAMPLE_EVERY])
    places = np.searchsorted(design.targets, sample.targets)
    places = np.append(places, np.arange(len(design.targets), design.size))
    theta[places] = maximise(sample, Normal(*(part[places] for part in prior))).theta
    return theta
