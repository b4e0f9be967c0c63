"""A position, as Python sees it."""

import operator
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import Any, Protocol, Self

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.base.errors import IllegalMoveError, InputError, quote
from socialpref.rules.kernels import CHANCE, OVER, Kernels

_MOVES_TO_LIST = 8


class _Rules(Protocol):
    """What a state needs of its ``Game``."""

    @property
    def kernels(self) -> Kernels: ...
    @property
    def _callables(self) -> dict[str, Callable[..., Any]]: ...
    def running(self) -> AbstractContextManager[object]: ...
    def new_states(self, count: int) -> Ints: ...
    def move_name(self, code: int) -> str: ...
    def move_code(self, name: str) -> int | None: ...
    def why_illegal(self, state: "State", code: int) -> str | None: ...
    def draw(self, state: "State") -> str: ...
    def picture(self, state: "State", marks: Mapping[str, str]) -> str | None: ...


class State:
    """A position that never changes. ``game.start()`` gives the first, and ``play`` the rest.

    Kernels check nothing, so this class is the gate: it lets only legal moves through.
    """

    __slots__ = ("_codes", "_game", "_mover", "_words")
    _game: _Rules
    _words: Ints
    _mover: int
    _codes: list[int] | None

    def __init__(self) -> None:
        raise TypeError("a State comes from game.start() or state.play(move)")

    @classmethod
    def _wrap(cls, game: _Rules, words: Ints) -> Self:
        """Adopt words that the game itself wrote."""
        state = cls.__new__(cls)
        state._game, state._words, state._codes = game, words, None
        state._mover = state._call("mover")
        return state

    @property
    def game(self) -> Any:
        """The ``Game`` that this is a position of."""
        return self._game

    @property
    def words(self) -> Ints:
        """A copy of the flat array that kernels read, good for as long as this state is kept."""
        return self._words.copy()

    @property
    def mover(self) -> int:
        """The seat to move; negative if it is chance's turn or the game is over."""
        return self._mover

    @property
    def is_over(self) -> bool:
        return self._mover == OVER

    @property
    def is_chance(self) -> bool:
        return self._mover == CHANCE

    def moves(self) -> list[str]:
        """The legal moves, in the game's order."""
        return [self._game.move_name(code) for code in self._legal_codes()]

    def play(self, *moves: str) -> "State":
        """The position after these moves. Raises ``IllegalMoveError``, with the reason."""
        state = self
        for move in moves:
            child = self._game.new_states(1)[0]
            state._call("play", state.code(move), child.ctypes.data)
            state = State._wrap(self._game, child)
        return state

    def code(self, move: str) -> int:
        """The kernels' code for a legal move, however it is cased or spaced."""
        if self.is_over:
            raise IllegalMoveError(f"{quote(move)} comes after the end of the game")
        legal = self._legal_codes()
        code = self._game.move_code(str(move).strip())
        if code is not None and self._nearest_code(code) in legal:
            return code
        names = self.moves()
        alike = [at for at, name in enumerate(names) if _loosely(name) == _loosely(str(move))]
        if len(alike) == 1:
            return legal[alike[0]]
        listed = ", ".join([*names[:_MOVES_TO_LIST], "…"] if len(names) > _MOVES_TO_LIST else names)
        if code is None:
            raise IllegalMoveError(f"{quote(move)} is no move here; legal moves: {listed}")
        reason = self._game.why_illegal(self, code) or f"legal moves: {listed}"
        raise IllegalMoveError(f"{quote(move)} is illegal: {reason}")

    def nearest_move(self, move: str) -> str:
        """The one of ``moves()`` that a legal move counts as: itself, if it is listed."""
        return self._game.move_name(self._nearest_code(self.code(move)))

    def scores(self) -> Floats:
        """Everyone's score, ``(width,)``."""
        scores = np.empty(self._game.kernels.width)
        self._call("evaluate", scores.ctypes.data)
        return scores

    def options(self) -> tuple[list[str], Floats]:
        """Every legal move, and everyone's score after it, ``(moves, width)``."""
        if self.is_over or not self._game.kernels.options:
            moves = self.moves()
            after = [self.play(move).scores() for move in moves]
            return moves, np.array(after).reshape(len(moves), self._game.kernels.width)
        return self._listed("options", self._game.kernels.width)

    def chances(self) -> dict[str, float]:
        """Chance's moves with their probabilities; empty unless it is chance's turn."""
        if not self.is_chance:
            return {}
        if not self._game.kernels.chance:
            return dict.fromkeys(self.moves(), 1 / len(self._legal_codes()))
        moves, probabilities = self._listed("chance", 1)
        return dict(zip(moves, probabilities[:, 0].tolist(), strict=True))

    def random_move(self, rng: np.random.Generator) -> str:
        """A legal move drawn uniformly, or by its probability when chance moves."""
        if self.is_over:
            raise InputError("the game is over, so there is no move to make")
        if chances := self.chances():
            weights = np.array(list(chances.values()))
            return list(chances)[rng.choice(len(chances), p=weights / weights.sum())]
        codes = self._legal_codes()
        return self._game.move_name(codes[rng.integers(len(codes))])

    def winners(self) -> list[int]:
        """The seats that won; none in a draw, or before the end."""
        if not self.is_over:
            return []
        won = np.zeros(self._game.kernels.width)
        if self._game.kernels.wins:
            self._call("wins", won.ctypes.data)
        elif np.ptp(scores := self.scores()[: self._game.kernels.players]) > 0:
            won = scores == scores.max()
        return np.flatnonzero(won).tolist()

    def bounds(self) -> tuple[Floats, Floats] | None:
        """The lowest and highest that each score can be from here on, if the game declares it."""
        if not self._game.kernels.bounds:
            return None
        low, high = np.empty((2, self._game.kernels.width))
        self._call("bounds", low.ctypes.data, high.ctypes.data)
        return low, high

    def sample_hidden(self, seat: int, seed: int) -> "State":
        """A position that ``seat`` cannot tell from this one."""
        if not 0 <= operator.index(seat) < self._game.kernels.players:
            raise InputError(f"seat must be from 0 to {self._game.kernels.players - 1}, not {seat}")
        if not self._game.kernels.sample_hidden:
            return self
        sample = self._game.new_states(1)[0]
        self._call("sample_hidden", int(seat), int(seed) % 2**63, sample.ctypes.data)
        return State._wrap(self._game, sample)

    def _legal_codes(self) -> list[int]:
        if self._codes is None:
            codes = np.empty(self._game.kernels.max_branching, dtype=np.int64)
            count = 0 if self.is_over else self._call("moves", codes.ctypes.data)
            self._codes = codes[:count].tolist()
        return self._codes

    def _nearest_code(self, code: int) -> int:
        return int(self._call("nearest_move", code)) if self._game.kernels.nearest_move else code

    def _listed(self, kernel: str, columns: int) -> tuple[list[str], Floats]:
        """Call a kernel that lists the moves with some numbers for each."""
        codes = np.empty(self._game.kernels.max_branching, dtype=np.int64)
        numbers = np.empty((len(codes), columns))
        count = self._call(kernel, codes.ctypes.data, numbers.ctypes.data)
        return [self._game.move_name(code) for code in codes[:count].tolist()], numbers[:count]

    def _call(self, kernel: str, *arguments: int) -> Any:
        game, linked = self._game, self._game.kernels
        rules = (kernel == "evaluate" and linked.evaluate_rules) or linked.rules
        with game.running():
            return game._callables[kernel](rules, self._words.ctypes.data, *arguments)

    def __str__(self) -> str:
        return self._game.draw(self)

    __repr__ = __str__

    def _repr_svg_(self) -> str | None:
        return self._game.picture(self, {})


def _loosely(move: str) -> str:
    return "".join(move.split()).casefold()
