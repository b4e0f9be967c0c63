"""The options and notation of Chinese Checkers."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.base.limits import MAX_GAME_LENGTH
from socialpref.base.specs import check_range, convert
from socialpref.rules.game import Game, Setup
from socialpref.rules.kernels import Kernels
from socialpref.rules.state import State

from ..bitboard import from_words, to_words
from ..race import NOBODY, WINNER
from ..turns import describe_turn
from . import kernels, layout
from .layout import MAX_HOLES, NOWHERE, PASS, PIECES
from .star import CORNERS, DIRECTIONS, Star

_SIDES = {10: 4, 6: 3}
_HOMES = {2: (0, 3), 3: (0, 2, 4), 4: (0, 1, 3, 4), 6: (0, 1, 2, 3, 4, 5)}
_MOVE = re.compile(r"([a-q]\d\d?)\s?-?\s?([a-q]\d\d?)")

_LABELS = {
    "short_route": "steps to the target",
    "won": "having won",
    "best_move": "the length of the best move",
    "arrived": "pieces in the target",
    "last_piece": "steps left for the last piece",
    "contact": "pieces that touch",
    "hop": "hopping",
    "backward": "moving backward",
    "moves_last_piece": "moving the last piece",
}


@dataclass(kw_only=True)
class ChineseCheckers(Game):
    """Step and hop every piece into the opposite corner. Seats go clockwise from the top.

    A hole is its row, from ``a`` at the top, and its place in that row. A move is its first and
    last holes, ``c1-e5``, however many hops it takes.

    Attributes:
        pieces: 10 each on 121 holes, or 6 each on 73.
        evaluation: ``distance`` is minus the steps that a seat's pieces have left, or 20 for the
            winner. ``hops`` adds half of what its best move would gain, so that building and
            blocking ladders shows in the scores of others.
        blockers: If they ``count``, a seat wins when its target is full and one piece there is
            its own. If they ``block``, all must be its own, and one spoiler can stop it for ever.
        leave_target: Whether a piece that has reached its target may leave it again.
        max_moves: The game is drawn after so many.
    """

    name = "chinese-checkers"
    state_size = layout.STATE_SIZE
    measure_names = ("short_route", "won", "best_move", "arrived", "last_piece")
    pair_measure_names = ("contact",)
    control_names = ("hop", "backward", "moves_last_piece")
    labels, score_unit = _LABELS, "steps"

    players: Literal[2, 3, 4, 6] = 3
    pieces: Literal[6, 10] = 10
    evaluation: Literal["hops", "distance"] = "hops"
    blockers: Literal["count", "block"] = "count"
    leave_target: bool = False
    max_moves: int = 1000

    def __post_init__(self) -> None:
        homes = _HOMES[convert(self.players, Literal[2, 3, 4, 6], f"{self.name}: players")]
        side = _SIDES[convert(self.pieces, Literal[6, 10], f"{self.name}: pieces")]
        check_range(f"{self.name}: max_moves", self.max_moves, 1, MAX_GAME_LENGTH)
        self._star = star = Star(side)
        self._homes = [star.corners[home] for home in homes]
        self._targets = [star.corners[(home + CORNERS // 2) % CORNERS] for home in homes]
        self._holes = {name: hole for hole, name in enumerate(star.names)}
        # Hops keep a piece on one of four lattices, none of which has a third of the holes.
        self.max_branching = self.pieces * (len(DIRECTIONS) + len(star.points) // 3)
        self.max_length = self.max_moves
        self.node_cost = 45 if self.evaluation == "hops" else 2

    @property
    def default_mix(self) -> tuple[float, ...]:
        return 1, layout.WIN_BONUS, 0.5 if self.evaluation == "hops" else 0, 0, 0

    def link(self) -> Kernels:
        star, holes = self._star, range(len(self._star.points))
        constants = np.full(layout.CONSTANTS, NOBODY)
        constants[: layout.TARGETS] = [
            self.players,
            self.max_moves,
            self.state_size,
            self.evaluation == "hops",
            not self.leave_target,
            self.blockers == "count",
            self._distance(0, self._homes[0]),  # No other holes are further away.
        ]
        for seat, target in enumerate(self._targets):
            _store(constants, layout.TARGETS + 2 * seat, target)
            constants[layout.TARGET_OF + np.array(target)] = seat
            steps = [star.distance(hole, target[0]) for hole in holes]
            constants[layout.STEPS_TO_GO + seat * MAX_HOLES + np.array(holes)] = steps
        for hole in holes:
            lines = [(star.along(hole, way, 1), star.along(hole, way, 2)) for way in DIRECTIONS]
            neighbours = [near for near, _ in lines if near is not None]
            _store(constants, layout.NEIGHBOURS + 2 * hole, neighbours)
            for slot, (near, far) in enumerate(lines, layout.HOPS + hole * len(DIRECTIONS)):
                over, landing = (NOWHERE, 0) if near is None or far is None else (near, far)
                constants[slot] = over * MAX_HOLES + landing
        return self.link_module(kernels, constants)

    def write_start(self, setup: Setup, state: Ints) -> None:
        for seat, home in enumerate(self._homes):
            _store(state, PIECES + 2 * seat, home)
            state[layout.DISTANCES + seat] = self._distance(seat, home)
        _store(state, layout.OCCUPIED, (hole for home in self._homes for hole in home))
        state[WINNER] = NOBODY

    def move_name(self, code: int) -> str:
        if code == PASS:
            return "pass"
        return "-".join(self._star.names[hole] for hole in divmod(code, MAX_HOLES))

    def move_code(self, name: str) -> int | None:
        found = _MOVE.fullmatch(name.lower())
        if found and found[1] in self._holes and found[2] in self._holes:
            return self._holes[found[1]] * MAX_HOLES + self._holes[found[2]]
        return PASS if name.lower() == "pass" else None

    def why_illegal(self, state: State, code: int) -> str | None:
        if code == PASS:
            return "a player may pass only when there is no other move"
        start, end = divmod(code, MAX_HOLES)
        owners, names, target = self._owners(state), self._star.names, self._targets[state.mover]
        if owners.get(start) != state.mover:
            return f"seat {state.mover} has no piece on {names[start]}"
        if end in owners:
            return f"{names[end]} is taken"
        if start in target and end not in target and not self.leave_target:
            return "a piece stays in its target, unless leave_target=true"
        return f"no step or chain of hops leads from {names[start]} to {names[end]}"

    def draw(self, state: State) -> str:
        board = self._star.draw({hole: str(seat) for hole, seat in self._owners(state).items()})
        return f"{board}\n{describe_turn(state)}"

    def _owners(self, state: State) -> dict[int, int]:
        sets = [from_words(state.words, PIECES + 2 * seat) for seat in range(self.players)]
        return {
            hole: seat
            for seat, pieces in enumerate(sets)
            for hole in range(MAX_HOLES)
            if pieces >> hole & 1
        }

    def _distance(self, seat: int, holes: Iterable[int]) -> int:
        """The steps from ``holes`` to the tip of the target, less those of a full target."""
        target = self._targets[seat]
        total = sum(self._star.distance(hole, target[0]) for hole in holes)
        return total - sum(self._star.distance(hole, target[0]) for hole in target)


def _store(words: Ints, slot: int, holes: Iterable[int]) -> None:
    words[slot : slot + 2] = to_words(sum(1 << hole for hole in holes))
