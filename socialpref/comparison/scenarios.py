"""The built-in simulations: who sits at a table, and for how many games."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from socialpref.agents import Agent
from socialpref.agents.changing import GrudgeHolder, Reciprocator, SideSwitcher
from socialpref.agents.composed import ComposedAgent
from socialpref.agents.sos import SosAgent
from socialpref.base.arrays import Floats, Ints
from socialpref.comparison.playing import typical_spread
from socialpref.inference.data.context import Measures
from socialpref.inference.data.listing import measures_at
from socialpref.rules import Game, State

_SLIP = 0.1
_DEALS = 8  # that a player samples, where cards are hidden
_GREEDY = 1e6  # a precision at which only ties are left to chance


@dataclass(frozen=True)
class PlayerSampler:
    """Draws the players of one table, who will be seen for so many ``games``."""

    game: Game
    games: int
    rng: np.random.Generator

    @property
    def names(self) -> list[str]:
        return [f"player {number + 1}" for number in range(self.game.players)]

    @cached_property
    def spread(self) -> float:
        return typical_spread(self.game, self.rng)

    def any_rows(self) -> list[dict[str, float]]:
        return self._named(self.rng.uniform(-1, 1, (self.game.players,) * 2))

    def team_rows(self, *, swapped: bool = False) -> list[dict[str, float]]:
        """Pairs, the first two players being one. If ``swapped``, the second and third trade."""
        sides = np.arange(self.game.players + 1) // 2
        if swapped:
            sides[[1, 2]] = sides[[2, 1]]
        return self._named(np.where(sides[:-1, None] == sides[:-1], 1.0, -1.0))

    def player(self, kind: type[ComposedAgent] = SosAgent, **keys: Any) -> Agent:
        """By default it looks one ply ahead, knows the others' rows and sometimes slips."""
        usual: dict[str, Any] = {"depth": 1, "noise": _SLIP, "belief": "true", "table": 0}
        return kind(**usual | keys, deals=_DEALS if self.game.hidden else None)

    def _named(self, matrix: Floats) -> list[dict[str, float]]:
        return [dict(zip(self.names, row, strict=True)) for row in matrix.tolist()]


@dataclass(kw_only=True, eq=False)
class Misjudger(SosAgent):
    """Goes by another evaluation than the game's, and so than the estimators'.

    To it the leader's points count double and the last player's half, and each move has an effect
    on each score that the game's evaluation misses: always the same, of about the size ``bias``.
    """

    bias: float = 0.0
    bias_seed: int = 0

    def _move_values(self, state: State) -> tuple[list[str], Floats]:
        moves, values = super()._move_values(state)
        players, judged = state.game.players, values.copy()
        by_standing, effects = self._terms(moves, values[:, :players])
        judged[:, :players] = by_standing + self.bias * effects
        return moves, judged

    def measures(self, game: Game, states: Ints, is_sampled: bool) -> Measures:
        """The game's own, and two more that span this evaluation. Their weights are not told."""
        own = measures_at(game, states, is_sampled)
        after = [np.empty((0, 2, game.players))]
        for words in states:
            moves, values = State._wrap(game, words).options()
            after.append(np.stack(self._terms(moves, values[:, : game.players]), axis=1))
        return Measures(
            (*own.names, "score_by_standing", "move_effect"),
            np.hstack([own.after if own.names else np.vstack(after)[:, :0], np.vstack(after)]),
            np.pad(own.before, [(0, 0), (0, 2), (0, 0)]),
            own.default_mix and (*own.default_mix, 0.0, 0.0),
        )

    def _terms(self, moves: list[str], scores: Floats) -> tuple[Floats, Floats]:
        standing = scores.mean(axis=0)
        places = (standing - standing.min()) / (np.ptp(standing) or 1)
        effects = np.array([self._move_bias(move, len(standing)) for move in moves])
        return scores * 2 ** (2 * places - 1), effects

    def _move_bias(self, move: str, players: int) -> Floats:
        if move not in self._move_biases:
            rng = np.random.default_rng([self.bias_seed, zlib.crc32(move.encode(errors="replace"))])
            self._move_biases[move] = rng.standard_normal(players)
        return self._move_biases[move]

    @cached_property
    def _move_biases(self) -> dict[str, Floats]:
        return {}


def _greedy(sampler: PlayerSampler) -> list[Agent]:
    return [sampler.player(row=row) for row in sampler.any_rows()]


def _soft(sampler: PlayerSampler) -> list[Agent]:
    precision = min(6 / sampler.spread, _GREEDY)
    return [sampler.player(row=row, noise=0, precision=precision) for row in sampler.any_rows()]


def _noisy(sampler: PlayerSampler) -> list[Agent]:
    return [sampler.player(row=row, noise=0.5) for row in sampler.any_rows()]


def _deep(sampler: PlayerSampler) -> list[Agent]:
    return [sampler.player(row=row, depth=2) for row in sampler.any_rows()]


def _wrong_evaluation(sampler: PlayerSampler) -> list[Agent]:
    keys = {
        "precision": _GREEDY,
        "bias": sampler.spread / 8,
        "bias_seed": int(sampler.rng.integers(2**32)),
    }
    return [sampler.player(Misjudger, row=row, **keys) for row in sampler.any_rows()]


def _teams(sampler: PlayerSampler) -> list[Agent]:
    return [sampler.player(row=row) for row in sampler.team_rows()]


def _switch(sampler: PlayerSampler) -> list[Agent]:
    return _switching(sampler, after_games=3 * sampler.games // 4)


def _betrayal(sampler: PlayerSampler) -> list[Agent]:
    return _switching(sampler, after_games=sampler.games - 1, after_moves=3 * sampler.game.players)


def _switching(sampler: PlayerSampler, **moment: int) -> list[Agent]:
    rows = zip(sampler.team_rows(), sampler.team_rows(swapped=True), strict=True)
    return [sampler.player(SideSwitcher, row=row, then=then, **moment) for row, then in rows]


def _grudges(sampler: PlayerSampler) -> list[Agent]:
    kinds = GrudgeHolder, Reciprocator
    return [
        sampler.player(kinds[number % 2], remember=True) for number in range(sampler.game.players)
    ]


class Scenario(NamedTuple):
    """A kind of table.

    Attributes:
        players: What they are like, for the result's description.
        games: How many of a table's games the estimators see, by default.
        trials: How many tables are drawn, by default.
        specialists: The estimators that are made for it, which join the default ones.
    """

    sample: Callable[[PlayerSampler], list[Agent]]
    players: str
    games: int
    trials: int
    specialists: tuple[str, ...] = ()


_DRIFT = ("bayes:drift=auto",)
SCENARIOS = {
    "greedy": Scenario(_greedy, "one-ply players with 10% random moves", 1, 20),
    "soft": Scenario(_soft, "one-ply players who choose softly, as logit assumes", 10, 8),
    "noisy": Scenario(_noisy, "one-ply players with 50% random moves", 10, 8),
    "deep": Scenario(_deep, "two-ply players with 10% random moves", 1, 20),
    "wrong-evaluation": Scenario(
        _wrong_evaluation, "players with another evaluation", 10, 8, ("logit:mix=default",)
    ),
    "teams": Scenario(_teams, "players in teams of two", 1, 20, ("teams",)),
    "switch": Scenario(_switch, "teams that change after 3/4 of the games", 12, 6, _DRIFT),
    "betrayal": Scenario(_betrayal, "teams that change within the last game", 1, 16, _DRIFT),
    "grudges": Scenario(_grudges, "players who hold grudges or return favours", 3, 10, _DRIFT),
}
