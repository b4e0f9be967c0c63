"""What all games share whose scores are not their own."""

import ctypes
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.rules.game import Game, Setup, Spot
from socialpref.rules.guard import Guard, write_numbers
from socialpref.rules.kernels import Kernels
from socialpref.rules.state import State


class RescoredGame(Game):
    """``base`` with its ``evaluate`` kernel replaced. The rules and the winners stay."""

    opens_files = True

    def __init__(self, base: Game) -> None:
        self.base, self._guard = base, Guard()
        for shared in ("name", "options", "players", "hidden", "simultaneous", "has_chance"):
            setattr(self, shared, getattr(base, shared))
        self.state_size, self.max_branching = base.state_size, base.max_branching
        self.max_length = base.max_length

    @property
    def seat_names(self) -> tuple[str, ...]:
        return self.base.seat_names

    @property
    def measure_names(self) -> tuple[str, ...]:
        return self.base.measure_names

    @property
    def cheap_measures(self) -> int:
        return self.base.cheap_measures

    @property
    def pair_measure_names(self) -> tuple[str, ...]:
        return self.base.pair_measure_names

    @property
    def control_names(self) -> tuple[str, ...]:
        return self.base.control_names

    def link(self) -> Kernels:
        base = self.base.kernels
        return self._with_evaluate(base)._replace(
            width=self.width,
            wins=base.wins or self._guard.address("wins", self._write_wins),
            options=self._guard.address("options", self._write_options) if self.simultaneous else 0,
            bounds=0,
            # A compiled game's key may ignore something that the new evaluation counts.
            key=0 if base.rules else base.key,
        )

    @abstractmethod
    def _with_evaluate(self, base: Kernels) -> Kernels:
        """``base`` with another ``evaluate``."""

    def draw_setup(self, rng: np.random.Generator) -> Setup:
        return self.base.draw_setup(rng)

    def write_start(self, setup: Setup, state: Ints) -> None:
        self.base.write_start(setup, state)

    def move_name(self, code: int) -> str:
        return self.base.move_name(code)

    def move_code(self, name: str) -> int | None:
        return self.base.move_code(name)

    def draw(self, state: State) -> str:
        return str(self._in_base(state))

    def is_evidence(self, states: Ints) -> Bools:
        return self.base.is_evidence(states)

    def stakes(self, states: Ints) -> Floats:
        return self.base.stakes(states)

    def is_mid_stage(self, state: State) -> bool:
        return self.base.is_mid_stage(self._in_base(state))

    def forecast(self, state: State) -> list[tuple[int, State]]:
        guesses = self.base.forecast(self._in_base(state))
        return [(weight, State._wrap(self, guess._words)) for weight, guess in guesses]

    def horizon(self, state: State) -> State:
        return State._wrap(self, self.base.horizon(self._in_base(state))._words)

    def moves_left(self, state: State) -> int | None:
        return self.base.moves_left(self._in_base(state))

    def picture(self, state: State, marks: Mapping[str, str]) -> str | None:
        return self.base.picture(self._in_base(state), marks)

    @property
    def _has_sides(self) -> bool:
        return self.base._has_sides

    @property
    def _partners_by_rule(self) -> tuple[tuple[int, ...], ...]:
        return self.base._partners_by_rule

    def _chooser(self, state: State) -> int:
        return self.base._chooser(self._in_base(state))

    def _picture_after(self, state: State, move: str) -> str | None:
        return self.base._picture_after(self._in_base(state), move)

    def _score_sheet(self, end: State, logged: Mapping[str, Any]) -> dict[str, str]:
        return self.base._score_sheet(self._in_base(end), logged)

    def _spots(self, state: State, code: int) -> Iterable[Spot]:
        return self.base._spots(self._in_base(state), code)

    def _identity(self, setup: Any, moves: Sequence[str]) -> object:
        return self.base._identity(setup, moves)

    def why_illegal(self, state: State, code: int) -> str | None:
        return self.base.why_illegal(self._in_base(state), code)

    def new_states(self, count: int) -> Ints:
        return self.base.new_states(count)

    @contextmanager
    def running(self) -> Iterator[None]:
        calls_python = self._guard.serves(self.kernels)  # If not, threads need not take turns.
        with self.base.running(), self._guard.running() if calls_python else nullcontext():
            yield

    @property
    def failed(self) -> bool:
        return self.base.failed or self._guard.error is not None

    def _in_base(self, state: State) -> State:
        return State._wrap(self.base, state._words)

    def _state_at(self, address: int) -> State:
        words = (ctypes.c_int64 * self.state_size).from_address(address)
        return State._wrap(self.base, np.array(words))

    def _write_options(self, state: int, found: int, scores: int) -> int:
        position = State._wrap(self, self._state_at(state)._words)
        weights, guesses = zip(*self.forecast(position), strict=True)
        moves, codes = position.moves(), position._legal_codes()
        after = [[guess.play(move).scores() for move in moves] for guess in guesses]
        means = np.average(after, axis=0, weights=weights)
        (ctypes.c_int64 * len(codes)).from_address(found)[:] = [*codes]
        write_numbers(means.ravel().tolist(), scores, means.size, "evaluate")
        return len(codes)

    def _write_wins(self, state: int, won: int) -> None:
        winners = self._state_at(state).winners()
        write_numbers([seat in winners for seat in range(self.players)], won, self.players, "wins")

    def __getstate__(self) -> dict[str, Any]:
        linked = ("_guard", "_evaluator")
        return {name: value for name, value in super().__getstate__().items() if name not in linked}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _guard=Guard())

    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.scoring})"
