"""When did a player's row change?

At each decision the player keeps their row, or at some small rate draws a new one from the prior.
A hidden Markov model over a fixed set of candidate rows proposes changes. Being coarse, it also
proposes some that are not there, so each must then earn its place under the full posterior.
"""

import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.inference.model.menus import MenuGaps
from socialpref.inference.model.particle_kernels import Singles, soft_choices
from socialpref.inference.solvers.particle_set import ParticleSet
from socialpref.orientation import unit
from socialpref.rules.jit import kernel

_CANDIDATES = 2048
_PRECISIONS = 0.7, 2.5, 9.0  # log odds for a typical difference between options
_SLIPS = 0.02, 0.15
_RATES = 1e-3, 1e-2, 6e-2  # changes a decision

_BLOCK = 64  # decisions whose probabilities are held at once
_PROPOSED_ABOVE = 0.2
_EXHAUSTED = 0.999
_ODDS_PER_CHANGE = 0.1  # that there is one more, somewhere in a player's decisions
_BEAM = 3
_HOPELESS = 30.0  # log odds behind the best segmentation


class Change(NamedTuple):
    """The first of a player's decisions under a new row, with a 95% interval for it."""

    decision: int
    earliest: int
    latest: int
    probability: float = 0.0


class _Setting(NamedTuple):
    """The filter under one guess at the noise and the rate, with its log probability by move."""

    thetas: Singles
    slip: float
    rate: float
    logliks: Floats


class _Segmentation(NamedTuple):
    """Some changes, the log odds of all before the last, and the posterior of the era after it."""

    changes: list[Change]
    earlier: float
    particles: ParticleSet

    @property
    def log_odds(self) -> float:
        return self.earlier + self.particles.log_evidence


def find_changes(
    menus: MenuGaps, span: Floats, new_particles: Callable[[], ParticleSet]
) -> list[Change]:
    """Find the changes that are likelier than not, in order. ``new_particles`` gives the prior."""
    setting = max(_filters(menus, span), key=lambda each: each.logliks.sum())
    proposed = list(_propose(menus, setting))[::-1]
    return _confirm(menus, proposed, new_particles) if proposed else []


def _filters(menus: MenuGaps, span: Floats) -> Iterator[_Setting]:
    count = len(menus.moves)
    rows = unit(np.random.default_rng(0).standard_normal((_CANDIDATES, span.shape[1])))
    grid = list(itertools.product(_SLIPS, _RATES))
    for precision in _PRECISIONS:
        thetas = (span @ rows.T * precision).astype(np.float32)
        beliefs = np.full((len(grid), _CANDIDATES), 1 / _CANDIDATES, dtype=np.float32)
        predictive = np.empty((len(grid), count))
        for first in range(0, count, _BLOCK):
            some = slice(first, min(first + _BLOCK, count))
            soft = soft_choices(menus, some.start, some.stop, thetas)
            for (slip, rate), belief, chances in zip(grid, beliefs, predictive, strict=True):
                _filter(soft, menus.moves[some], slip, rate, belief, chances[some])
        for (slip, rate), chances in zip(grid, predictive, strict=True):
            yield _Setting(thetas, slip, rate, np.log(chances))


def _propose(menus: MenuGaps, setting: _Setting) -> Iterator[Change]:
    """Yield candidate changes, from the last back to the first."""
    end = len(menus.moves)
    while end > 1 and (starts := _era_starts(menus, setting, end))[0] < 1 - _PROPOSED_ABOVE:
        so_far = np.cumsum(starts[1:]) / starts[1:].sum()
        change = Change(*(1 + np.searchsorted(so_far, [0.5, 0.025, 0.975])).tolist())
        yield change
        end = change.decision


def _era_starts(menus: MenuGaps, setting: _Setting, end: int) -> Floats:
    """For each decision, the probability that the row held just before ``end`` began there."""
    thetas, slip, rate, logliks = setting
    starts, since = np.zeros(end), np.zeros(_CANDIDATES, dtype=np.float32)
    for last in range(end, 0, -_BLOCK):
        some = slice(max(last - _BLOCK, 0), last)
        soft = soft_choices(menus, some.start, last, thetas)
        uniform = (slip / menus.moves[some, None]).astype(np.float32)
        # How much better each candidate, kept throughout, predicts the moves than the filter did.
        gains = np.log(np.float32(1 - slip) * soft + uniform)
        gains -= (logliks[some, None] - np.log1p(-rate)).astype(np.float32)
        gains = since + np.cumsum(gains[::-1], axis=0)
        starts[some], since = np.exp(gains[::-1]).mean(axis=1) * rate / (1 - rate), gains[-1]
        if some.start and starts.sum() > _EXHAUSTED:
            break
    starts[0] /= rate  # The first row needs no change to begin.
    normalised: Floats = starts / starts.sum()
    return normalised


def _confirm(
    menus: MenuGaps, proposed: list[Change], new_particles: Callable[[], ParticleSet]
) -> list[Change]:
    """Find the likeliest subset of the proposals, by a beam search over when the last era began."""
    count = len(menus.moves)
    ends = [change.decision for change in proposed] + [count]
    beam = [_Segmentation([], 0.0, new_particles())]
    beam[0].particles.extend(menus.part(0, ends[0]))
    for change, end in zip(proposed, ends[1:], strict=True):
        # The prior odds of a change about here grow with the changes already seen.
        width = 1 + (change.latest - change.earliest) / 2
        odds = _ODDS_PER_CHANGE * (1 + len(beam[0].changes)) * width / count
        changes = [*_with_probability(beam), change]
        beam.append(_Segmentation(changes, beam[0].log_odds + np.log(odds), new_particles()))
        for each in beam:
            each.particles.extend(menus.part(change.decision, end))
        beam.sort(key=lambda each: -each.log_odds)
        beam = [each for each in beam[:_BEAM] if each.log_odds > beam[0].log_odds - _HOPELESS]
    return _with_probability(beam)


def _with_probability(beam: list[_Segmentation]) -> list[Change]:
    """Return the best segmentation's changes.

    The last one's probability is the share of the beam that has a change about there.
    """
    if not beam[0].changes:
        return []
    *earlier, last = beam[0].changes
    odds = np.exp([each.log_odds - beam[0].log_odds for each in beam])
    agree = [any(last.earliest <= each.decision for each in each.changes) for each in beam]
    return [*earlier, last._replace(probability=float(odds @ agree / odds.sum()))]


@kernel
def _filter(
    soft: Singles, moves: Floats, slip: float, rate: float, belief: Singles, predictive: Floats
) -> None:
    """Update ``belief`` over the candidates, writing the probability that it gave each move."""
    count = len(belief)
    meant, fresh = np.float32(1 - slip), np.float32(rate / count)
    for decision in range(len(soft)):
        row, uniform = soft[decision], np.float32(slip / moves[decision])
        for index in range(count):
            belief[index] *= meant * row[index] + uniform
        first = second = third = fourth = 0.0  # Four sums, which the processor adds side by side.
        for index in range(count // 4):
            first += belief[4 * index]
            second += belief[4 * index + 1]
            third += belief[4 * index + 2]
            fourth += belief[4 * index + 3]
        predictive[decision] = first + second + third + fourth
        kept = np.float32((1 - rate) / predictive[decision])
        for index in range(count):
            belief[index] = kept * belief[index] + fresh
