"""A plain class whose seats move at the same time, as one in which they take turns unseen."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError, quote
from socialpref.rules.guard import checked_numbers
from socialpref.rules.joint_moves import joint_moves

# ``(state, part, parts)``: a score by play-outs needs only that part of them for each guess.
PartScores = Callable[[Any, int, int], Sequence[float] | Floats]

_OF_A_STATE = ("evaluate", "winners", "chances", "bounds", "measures", "pair_measures", "controls")
_OF_THE_GAME = ("players", "draw_setup")


class Stage(NamedTuple):
    """A state of the class, and what has been decided in it so far.

    Attributes:
        waiting: The seats that have yet to move, next first; none outside a stage.
        sealed: The moves of the others, by seat.
        habits: For each seat, how often it made each move in earlier stages.
        opener: The seat from which each stage goes round the table.
    """

    state: Any
    waiting: tuple[int, ...]
    sealed: dict[int, Any]
    habits: tuple[Counter[str], ...]
    opener: int


class Staged:
    """The members that ``PythonGame`` asks for, over a class that is ``simultaneous``.

    That class's ``mover`` may give several seats. ``moves`` also takes a seat, and ``play`` then
    takes a tuple of their moves, in seat order. So it never learns of a move before it has all.
    """

    def __init__(self, rules: Any) -> None:
        self.rules, self._is_hidden = rules, hasattr(rules, "sample_hidden")

    def start(self, *setup: Any) -> Stage:
        return self._enter(self.rules.start(*setup), (Counter(),) * self.rules.players, 0)

    def mover(self, stage: Stage) -> Any:
        return stage.waiting[0] if stage.waiting else self.rules.mover(stage.state)

    def moves(self, stage: Stage) -> list[Any]:
        return self._moves(stage.state, self.mover(stage))

    def play(self, stage: Stage, move: Any) -> Stage:
        if not stage.waiting:
            return self._enter(self._play(stage.state, move), stage.habits, stage.opener)
        sealed = {**stage.sealed, stage.waiting[0]: move}
        if len(stage.waiting) > 1:
            return stage._replace(waiting=stage.waiting[1:], sealed=sealed)
        habits = list(stage.habits)
        for seat in () if self._is_hidden else sealed:  # A hidden game may keep old moves secret.
            habits[seat] = habits[seat] + Counter([str(sealed[seat])])
        return self._enter(self._settle(stage.state, sealed), tuple(habits), stage.opener)

    def draw(self, stage: Stage) -> str:
        return str(getattr(self.rules, "draw", str)(stage.state))

    def sample_hidden(self, stage: Stage, seat: int, rng: np.random.Generator) -> Stage:
        state = self.rules.sample_hidden(stage.state, seat, rng) if self._is_hidden else stage.state
        stage = stage._replace(state=state, opener=seat)
        known = {*stage.waiting[:1], seat}
        sealed = {seat: stage.sealed[seat]} if seat in stage.sealed else {}
        for other in sorted({*stage.waiting, *stage.sealed} - known):
            moves, weights = self._expected_of(stage, other)
            sealed[other] = moves[rng.choice(len(moves), p=np.divide(weights, sum(weights)))]
        return stage._replace(waiting=tuple(s for s in stage.waiting if s in known), sealed=sealed)

    def forecast(self, stage: Stage) -> list[tuple[int, Stage]]:
        """As ``Game.forecast``."""
        if not stage.waiting:
            return [(1, stage)]
        others = self._from(stage.waiting[0], [*stage.waiting[1:], *stage.sealed])
        expected = [self._expected_of(stage, other) for other in others]
        guesses, seed = [], sum(habit.total() for habit in stage.habits)
        for weight, way in joint_moves([weights for _, weights in expected], seed):
            moves = (moves[at] for (moves, _), at in zip(expected, way, strict=True))
            sealed = dict(zip(others, moves, strict=True))
            guesses.append((weight, stage._replace(waiting=stage.waiting[:1], sealed=sealed)))
        return guesses

    def options(self, stage: Stage, moves: Sequence[Any], scores: PartScores) -> Floats:
        """Everyone's mean score after each move, over the mover's forecast."""
        weights, guesses = zip(*self.forecast(stage), strict=True)
        source, players = f"{class_name(self)}.evaluate", self.rules.players
        after = [
            [
                checked_numbers(scores(self.play(guess, move), part, len(guesses)), players, source)
                for move in moves
            ]
            for part, guess in enumerate(guesses)
        ]
        means: Floats = np.average(after, axis=0, weights=weights)
        return means

    def _enter(self, state: Any, habits: tuple[Counter[str], ...], opener: int) -> Stage:
        seats = self.rules.mover(state)
        if not isinstance(seats, tuple | list | range | set | frozenset):
            return Stage(state, (), {}, habits, opener)
        if not 0 < len(seats) == len(set(seats) & set(range(self.rules.players))):
            raise self._fault(f"mover() returned {quote(seats)}, which are not distinct seats")
        return Stage(state, self._from(opener, map(int, seats)), {}, habits, opener)

    def _from(self, first: int, seats: Any) -> tuple[int, ...]:
        return tuple(sorted(seats, key=lambda seat: (seat - first) % self.rules.players))

    def _expected_of(self, stage: Stage, seat: int) -> tuple[list[Any], list[int]]:
        """A seat's moves, weighted by Laplace's rule of succession."""
        moves = self._moves(stage.state, seat)
        return moves, [1 + stage.habits[seat][str(move)] for move in moves]

    def _moves(self, state: Any, seat: int) -> list[Any]:
        if moves := list(self.rules.moves(state, seat)):
            return moves
        raise self._fault(
            f"moves() returned nothing for seat {seat}, which mover() says is to move"
        )

    def _settle(self, state: Any, sealed: dict[int, Any]) -> Any:
        return self._play(state, tuple(sealed[seat] for seat in sorted(sealed)))

    def _play(self, state: Any, move: Any) -> Any:
        following = self.rules.play(state, move)
        if following is None:
            raise self._fault("play() returned None; it must return the next state")
        return following

    def _key(self, stage: Stage) -> object:
        return self.rules.key(stage.state), *stage[1:]

    def _fault(self, message: str) -> InputError:
        return InputError(f"{class_name(self)}.{message}")

    def __getattr__(self, name: str) -> Any:
        """The class's optional members, where it has them."""
        if name not in (*_OF_A_STATE, *_OF_THE_GAME, "key"):
            raise AttributeError(name)
        member = getattr(self.rules, name)
        if name in _OF_A_STATE and callable(member):
            return lambda stage, *more: member(stage.state, *more)
        return self._key if name == "key" else member


def class_name(rules: Any) -> str:
    """What the user calls their game, for a message."""
    return type(rules.rules if isinstance(rules, Staged) else rules).__name__
