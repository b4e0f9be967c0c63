"""Scoring a position by random play to the end of the game.

Every position is played out with the same random numbers. So a position always has the same value,
and the options of a decision differ because of their moves more than by luck.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError, quote
from socialpref.base.specs import check_range
from socialpref.rules.game import Game
from socialpref.rules.stages import class_name

_MOST_PLAYOUTS = 1_000
_MOST_DRAWS = 1_000  # A longer play-out goes round its draws again.
_TYPICAL_MOVES = 50


@dataclass(frozen=True)
class Playouts:
    """The keys of ``evaluate=playouts``.

    Attributes:
        count: Play-outs for each position.
        result: What is averaged: the final ``scores``, or each seat's share of the ``wins``.
    """

    count: int = 32
    result: Literal["scores", "wins"] = "scores"

    def __post_init__(self) -> None:
        check_range("playouts: count", self.count, 1, _MOST_PLAYOUTS)

    def draws(self, game: Game) -> Floats:
        """``(count, moves)``, a Latin hypercube: each move's draws cover [0, 1) evenly."""
        rng = np.random.RandomState(0)  # The one generator whose stream numpy will never change.
        shape = min(game.max_length, _MOST_DRAWS), self.count, 2
        order, offset = rng.random_sample(shape).T  # Move by move, so the length changes nothing.
        draws: Floats = np.ascontiguousarray((order.argsort(axis=0) + offset) / self.count)
        return draws

    def node_cost(self, game: Game, move_cost: float) -> float:
        return self.count * min(game.max_length / 2, _TYPICAL_MOVES) * move_cost


class PlainPlayouts:
    """Plays out a plain class's own states, as the kernel would but without its callbacks."""

    def __init__(self, rules: Any, game: Game, playouts: Playouts) -> None:
        self._rules, self._players, self._max_length = rules, game.players, game.max_length
        self._draws: list[list[float]] = playouts.draws(game).tolist()
        self._counts_wins = playouts.result == "wins"

    def __call__(self, state: Any, part: int = 0, parts: int = 1) -> Sequence[float]:
        result: Callable[[Any], Any] = self._shares if self._counts_wins else self._rules.evaluate
        share = self._draws[part % len(self._draws) :: parts]
        playouts = share[:1] if self._rules.mover(state) is None else share
        ends = [result(self._end(state, draws)) for draws in playouts]
        return [sum(column) / len(ends) for column in zip(*ends, strict=True)]

    def _end(self, state: Any, draws: list[float]) -> Any:
        rules = self._rules
        for made in range(self._max_length):
            seat = rules.mover(state)
            if seat is None:
                break
            draw = draws[made % len(draws)]
            if seat == "chance":
                move = _by_chance(rules.chances(state), draw)
            elif moves := list(rules.moves(state)):
                move = moves[int(draw * len(moves))]
            else:
                raise self._fault("moves() returned nothing, though mover() says the game goes on")
            state = rules.play(state, move)
        return state

    def _shares(self, state: Any) -> list[float]:
        """Winners share a point, and so does everyone if nobody has won."""
        seats = range(self._players)
        winners = list(self._rules.winners(state)) if self._rules.mover(state) is None else []
        if not set(winners) <= set(seats):
            raise self._fault(f"winners() returned {quote(winners)}, which are not all seats")
        sharing = set(winners or seats)
        return [(seat in sharing) / len(sharing) for seat in seats]

    def _fault(self, message: str) -> InputError:
        return InputError(f"{class_name(self._rules)}.{message}")


def _by_chance(chances: dict[Any, float], draw: float) -> Any:
    *others, last = chances
    for move in others:
        if draw < chances[move]:
            return move
        draw -= chances[move]
    return last
