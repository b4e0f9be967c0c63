"""Agents that have a row of their own, and those that also hold beliefs about the others'."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from socialpref.agents.base import Agent
from socialpref.agents.beliefs import make_belief
from socialpref.agents.rows import read_matrix, read_row
from socialpref.base.arrays import Floats
from socialpref.base.errors import SpecError
from socialpref.base.specs import check_range
from socialpref.orientation import as_matrix, unit
from socialpref.rules.state import State

if TYPE_CHECKING:
    from socialpref.inference import PlayerModels


@dataclass(kw_only=True, eq=False)
class OrientedAgent(Agent):
    """An agent that maximises its row times the scores.

    Attributes:
        row: Its own weights: by name, ``(self=1,Ann=0.5,others=-0.2)``; by seat, ``1 0 0.5 0``;
            or ``random``, drawn uniformly from [-1, 1] for each game. By default it is selfish.
        noise: The share of its moves that it makes at random.
        precision: Choose softly, with odds of exp(precision × utility) for the row at unit length.
    """

    row: str | Mapping[str, float] | Sequence[float] | None = None
    noise: float = 0.0
    precision: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("noise", self.noise, 0, 1)
        check_range("precision", self.precision, 0, 1e6)
        self._row = read_row(self.row)

    @property
    def own_row(self) -> Floats:
        """``orientation``, with zeros for any further score columns: ``(width,)``."""
        assert self.orientation is not None
        row = np.zeros(self.seating.game.width)
        row[: len(self.orientation)] = self.orientation
        return row

    def choose(self, state: State) -> str:
        self._take_turn(state)
        if self.noise and self.rng.random() < self.noise:
            return state.random_move(self.rng)
        if self.precision is None:
            return self._search(state).move
        moves, values = self._move_values(state)
        utilities = self.precision * values @ unit(self.own_row)
        return moves[np.argmax(utilities + self.rng.gumbel(size=len(moves)))]

    def _begin(self) -> None:
        self.orientation = self._row(self.seating, self.rng)

    def _move_values(self, state: State) -> tuple[list[str], Floats]:
        """Each move with the scores that it should lead to, for a soft choice."""
        raise SpecError("precision needs a value for every move: use it with sos, or use noise")


@dataclass(kw_only=True, eq=False)
class BelievingAgent(OrientedAgent):
    """An agent whose play depends on what it takes the others' rows to be.

    Attributes:
        belief: ``selfish``; ``true``, in a simulation; an estimator, which learns during play; or
            a fit, whose rows are found by name.
        matrix: Every row by seat, the agent's own too: an array, or a JSON file with ``matrix``.
        remember: Keep what the estimator has learned from game to game.
    """

    belief: str | object = "selfish"
    matrix: str | Sequence[Sequence[float]] | None = None
    remember: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self._matrix: Any = None
        if self.matrix is not None:
            if self.belief != type(self).belief or self.row != type(self).row:
                raise SpecError("matrix gives every row, so it goes with neither belief nor row")
            self._matrix = read_matrix(self.matrix)
        self._belief = make_belief(self.belief, remember=self.remember)

    @property
    def carries_over(self) -> bool:
        return self.remember

    def observe(self, state: State, move: str) -> None:
        if self._seating is None:
            self.begin(state.game, max(state.mover, 0))
        self._belief.observe(state, move)

    def finish(self, state: State) -> None:
        self._belief.finish()

    def assumed_matrix(self) -> Floats:
        """Everyone's row as the agent now sees it, its own included: ``(players, width)``."""
        game, seat = self.seating.game, self.seating.seat
        if self._matrix is not None:
            matrix = self._given.copy()
        else:
            matrix = np.zeros((game.players, game.width))
            rows = self._belief.rows()
            matrix[:, : rows.shape[1]] = rows
        matrix[seat] = self.own_row
        return matrix

    def sample_models(self, count: int) -> "PlayerModels":
        """Draws of how everyone plays, by seat. Rows are ``(count, players, width)``."""
        from socialpref.inference import PlayerModels

        matrix = self.assumed_matrix()
        rows = np.repeat(matrix[None], count, axis=0)
        drawn = None if self._matrix is not None else self._belief.sample(count, self.rng)
        if drawn is None:
            shape = rows.shape[:2]
            return PlayerModels(rows, np.full(shape, np.inf), np.zeros(shape), np.ones(shape, int))
        others = np.arange(len(matrix)) != self.seating.seat
        rows[:, others, : len(matrix)] = drawn.rows[:, others]
        return PlayerModels(rows, drawn.precision, drawn.slip, drawn.depth)

    def _begin(self) -> None:
        super()._begin()
        if self._matrix is None:
            self._belief.begin(self.seating)
            return
        game = self.seating.game
        label = f"the matrix in {self.matrix}" if isinstance(self.matrix, str) else "the matrix"
        self._given = as_matrix(self._matrix, game.players, game.width, label)
        self.orientation = self._given[self.seating.seat]
