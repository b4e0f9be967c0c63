"""One game between agents that have taken their seats."""

import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from socialpref.agents import Agent
from socialpref.base.errors import IllegalMoveError
from socialpref.logs import GameRecord
from socialpref.logs.record import logged_setup
from socialpref.rules import Game, State
from socialpref.rules.guard import raised_by_game
from socialpref.rules.sealed import SealedMoves, without_sealed_moves


class _ForfeitError(Exception):
    """An agent failed. ``report`` is what the log says about that."""

    def __init__(self, seat: int, report: dict[str, Any]) -> None:
        self.seat, self.report = seat, report


class Referee:
    """Plays one game and records it.

    Args:
        seed: Seeds the agents, each with its seat added.
        luck: Seeds the deal and chance's moves, apart from anything that the agents draw.
    """

    def __init__(
        self,
        game: Game,
        agents: Sequence[Agent],
        names: Sequence[str],
        seed: Sequence[int],
        luck: Sequence[int],
    ) -> None:
        self._game, self._agents, self._names, self._seed = game, agents, list(names), seed
        self._luck = np.random.default_rng(luck)
        self._setup = game.draw_setup(self._luck)
        self._moves: list[str] = []
        self._first_rows: list[Any] = []
        self._rows: list[Any] = []
        self._changes: list[list[Any]] = []
        # Agents get this and not the referee, whose cycle with them would keep their buffers alive.
        self._true_matrix = np.eye(game.players, game.width)

    def play(self, script: Sequence[str] | None = None) -> GameRecord:
        """Play to the end. With a ``script`` of moves, the agents only watch those."""
        outcome: dict[str, Any]
        self._state = self._game.start(self._setup)
        try:
            self._play(script)
            outcome = {"winners": self._state.winners()}
        except _ForfeitError as forfeit:
            winners = _winners_without(forfeit.seat, self._state)
            outcome = {"winners": winners, "error": forfeit.report}
        if self._changes:
            outcome["orientation_changes"] = self._changes
        return GameRecord(
            game=self._game.name,
            moves=self._moves,
            options=self._game.options,
            players=self._names,
            setup=logged_setup(self._setup),
            orientations=self._first_rows if any(self._first_rows) else None,
            extra=outcome,
        )

    def seat_agents(self) -> None:
        for seat in range(len(self._agents)):
            self._seat(seat)

    def _seat(self, seat: int) -> None:
        seed, truth = [*self._seed, seat], self._true_matrix.copy
        self._agents[seat].begin(self._game, seat, self._names, seed, truth)

    def _play(self, script: Sequence[str] | None) -> None:
        for seat in range(len(self._agents)):
            with self._blaming(seat):
                self._seat(seat)
        self._read_rows()
        self._first_rows = self._rows
        state, sealed = self._state, SealedMoves()
        length = self._game.max_length if script is None else len(script)
        while not state.is_over and len(self._moves) < length:
            move = self._next_move(state) if script is None else script[len(self._moves)]
            self._state = state.play(move)
            self._moves.append(move)
            for revealed in sealed.reveal(state, move):
                self._tell("observe", *revealed)
            self._note_changes()
            state = self._state
        self._tell("finish", state)

    def _next_move(self, state: State) -> str:
        if state.is_chance:
            return state.random_move(self._luck)
        seen = without_sealed_moves(state, len(self._moves))
        with self._blaming(state.mover):
            return self._game.move_name(state.code(self._agents[state.mover].choose(seen)))

    def _tell(self, method: str, *arguments: object) -> None:
        for seat, agent in enumerate(self._agents):
            with self._blaming(seat):
                getattr(agent, method)(*arguments)

    def _read_rows(self) -> None:
        rows = [agent.orientation for agent in self._agents]
        self._rows = [None if row is None else row.tolist() for row in rows]
        for seat, row in enumerate(rows):
            if row is not None:
                self._true_matrix[seat, : len(row)] = row

    def _note_changes(self) -> None:
        earlier = self._rows
        self._read_rows()
        self._changes += [
            [len(self._moves), seat, row]
            for seat, row in enumerate(self._rows)
            if row != earlier[seat]
        ]

    @contextmanager
    def _blaming(self, seat: int) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if raised_by_game(error):
                raise
            report = {
                "agent": self._names[seat],
                "move": len(self._moves) + 1,
                "message": f"{type(error).__name__}: {error}",
            }
            if not isinstance(error, IllegalMoveError):
                report["traceback"] = "".join(traceback.format_exception(error))
            raise _ForfeitError(seat, report) from None


def _winners_without(culprit: int, state: State) -> list[int]:
    """Award a game that was broken off to whoever leads among the other seats.

    Level leaders share the win, or breaking off would turn the culprit's losses into draws.
    """
    if winners := [seat for seat in state.winners() if seat != culprit]:
        return winners
    scores = state.scores()
    others = [seat for seat in range(state.game.players) if seat != culprit]
    return [seat for seat in others if scores[seat] == scores[others].max()]
