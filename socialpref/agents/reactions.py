"""Learning during a game who reacts to favours and harms, how strongly, and for how long.

A game gives a dozen moves a player, so importance sampling from the prior is enough. Each player is
either *steady*, with any fixed row, or *reactive*: about selfish, plus what ``search.reactions``
describes, with a strength that may be nil.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, logsumexp, softmax

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.orientation import unit
from socialpref.rules.state import State
from socialpref.search.reactions import FAVOUR, HARM, NEUTRAL, RATES, deed, standing_after

_EACH_KIND = 2048  # particles
_STEADY, _REACTIVE = slice(_EACH_KIND), slice(_EACH_KIND, None)
# The prior has a spike wherever a rule is simple, such as never to slip or never to forgive, and a
# slab around it: a normal, as mean and deviation. Precision is per deviation of the options.
_SPIKE = 0.5
_LOG_PRECISION, _LOGIT_SLIP, _LOG_STRENGTH, _LOG_SPREAD = (4, 2), (-3, 1.5), (0, 0.5), (-2, 1)
_GREEDY, _RARELY = 1e4, 1e-3
_UNMOVED = 0.2  # The share of the reactive kind whose strength is nil
_ALL_ALIKE = 0.2  # The chance that all the others are reactive, and by one rule
_ALONE = 0.15  # Otherwise, the chance that any one of them is


class Reactions(NamedTuple):
    """Draws by seat, ``(count, players, …)``. Only those that are ``chosen`` are of any use."""

    chosen: Bools
    rows: Floats
    precision: Floats
    slip: Floats
    strength: Floats
    rates: Floats
    standings: Floats


class ReactionFilter:
    """A posterior for each of some players, who may change seats from game to game."""

    def __init__(self, players: Sequence[str]) -> None:
        self.players = sorted(players)
        count, size, rng = len(players), 2 * _EACH_KIND, np.random.default_rng(0)
        is_exact, is_pure, is_total = rng.random((3, size)) < _SPIKE
        self._precision = np.where(is_exact, _GREEDY, rng.lognormal(*_LOG_PRECISION, size))
        self._slip = np.where(is_exact, _RARELY, expit(rng.normal(*_LOGIT_SLIP, size)))
        self._strength = rng.lognormal(*_LOG_STRENGTH, size) * (rng.random(size) > _UNMOVED)
        self._strength[_STEADY] = 0
        self._rates = rng.random((len(RATES), size))
        self._rates[NEUTRAL] **= 4  # Mostly, feelings outlast a few idle moves.
        # The two classic rules: tit for tat, and the grim trigger.
        self._rates[HARM, is_total], self._rates[NEUTRAL, is_total] = 1, 0
        self._rates[FAVOUR, is_total] = rng.integers(2, size=is_total.sum())
        rows = rng.standard_normal((count, size, count))
        rows[:, _REACTIVE] *= (rng.lognormal(*_LOG_SPREAD, size) * ~is_pure)[_REACTIVE, None]
        rows[range(count), _REACTIVE, range(count)] = 1
        self._rows = unit(rows).swapaxes(1, 2).copy()  # whose, on whom, by particle
        self._standings = np.zeros_like(self._rows)
        self._logliks = np.zeros((count, size))
        self._unit = 0.0
        self.begin(players)

    def begin(self, seated: Sequence[str]) -> None:
        """Start a game, in which nobody has yet done anything to anybody."""
        self._by_seat = np.argsort(np.argsort(seated, kind="stable"))
        self._standings[:] = 0
        self._sealed: list[tuple[int, Ints]] = []

    def learn(self, state: State, move: str) -> None:
        moves, scores = state.options()
        scores = scores[:, np.argsort(self._by_seat)]
        game, mover = state.game, self._by_seat[state.mover]
        made = moves.index(state.nearest_move(move))
        if np.ptp(scores, axis=0).any() and game.is_evidence(state.words[None])[0]:
            self._unit = self._unit or float(scores.std(axis=0).mean())
            self._logliks[mover] += self._log_probability(mover, scores - scores[made])
        self._sealed.append((mover, deed(scores[made], scores.mean(axis=0))))
        if not (game.simultaneous and game.is_mid_stage(state.play(move))):
            self._react()

    def sample(self, count: int, rng: np.random.Generator, me: int, deeper: Floats) -> Reactions:
        """``deeper`` is, by seat, how likely a steady player is to look further than one ply."""
        slots = self._by_seat
        logliks = self._logliks[slots]
        # The steady particles look one ply ahead. The caller has weighed that against two.
        steady = _log_mean(logliks[:, _STEADY]) - np.log(2 * (1 - deeper))
        chosen, drawn = np.zeros((count, len(slots)), bool), np.zeros((count, len(slots)), int)
        others = np.arange(len(slots)) != me
        chosen[:, others], drawn[:, others] = _draw(
            logliks[others, _REACTIVE], steady[others], count, rng
        )
        drawn += _EACH_KIND
        pairs = slots[:, None], slots, drawn[:, :, None]
        return Reactions(
            chosen=chosen,
            rows=self._rows[pairs],
            precision=self._precision[drawn] / (self._unit or 1),
            slip=self._slip[drawn],
            strength=self._strength[drawn],
            rates=self._rates.T[drawn],
            standings=self._standings[pairs],
        )

    def _react(self) -> None:
        for mover, deeds in self._sealed:
            for other in np.delete(np.arange(len(deeds)), mover):
                standing = self._standings[other, mover]
                standing[:] = standing_after(standing, deeds[other], self._rates)
        self._sealed = []

    def _log_probability(self, mover: int, gains: Floats) -> Floats:
        """By particle. ``gains`` are the options' scores, less those of the move made."""
        distinct, counts = np.unique(gains, axis=0, return_counts=True)
        rows = self._rows[mover] + self._strength * self._standings[mover]
        utilities = distinct @ rows * (self._precision / self._unit)
        best = utilities.max(axis=0)
        on_purpose = np.exp(-best) / (counts @ np.exp(np.maximum(utilities - best, -50)))
        return np.asarray(np.log((1 - self._slip) * on_purpose + self._slip / len(gains)))


def _draw(
    logliks: Floats, steady: Floats, count: int, rng: np.random.Generator
) -> tuple[Bools, Ints]:
    """Whether each of the others is reactive, and by which particle: both ``(count, others)``.

    ``logliks`` are those of the reactive particles, and ``steady`` the other kind's log evidence.
    """
    alone = np.log(_ALONE) + _log_mean(logliks)
    either = np.logaddexp(alone, np.log1p(-_ALONE) + steady)
    is_reactive = rng.random((count, len(steady))) < np.exp(alone - either)
    particles = np.empty(is_reactive.shape, dtype=np.int64)
    for other, weights in enumerate(softmax(logliks, axis=1)):
        particles[:, other] = rng.choice(_EACH_KIND, count, p=weights)

    together = logliks.sum(axis=0)
    alike = rng.random(count) < expit(logit(_ALL_ALIKE) + _log_mean(together) - either.sum())
    is_reactive[alike] = True
    particles[alike] = rng.choice(_EACH_KIND, (alike.sum(), 1), p=softmax(together))
    return is_reactive, particles


def _log_mean(logliks: Floats) -> Floats:
    return np.asarray(logsumexp(logliks, axis=-1) - np.log(logliks.shape[-1]))
