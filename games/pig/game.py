"""Pig's options and notation."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.base.limits import MAX_GAME_LENGTH
from socialpref.base.specs import check_range
from socialpref.rules.game import Game, Setup
from socialpref.rules.kernels import Kernels
from socialpref.rules.state import State

from ..turns import describe_turn
from . import kernels
from .kernels import AT_STAKE, BANKED, HOLD, ROLL

_MAX_SIDES = 100
_MAX_TARGET = 100_000
_NAMES = {ROLL: "roll", HOLD: "hold"} | {face: str(face) for face in range(1, _MAX_SIDES + 1)}
_CODES = {name: code for code, name in _NAMES.items()} | {"stop": HOLD}

_LABELS = {
    "share": "the chance of winning",
    "banked": "points banked",
    "at_stake": "points at stake",
    "roll": "rolling again",
}


@dataclass(kw_only=True)
class Pig(Game):
    """``roll`` to add a die to what is at stake, or ``hold`` to bank it. A 1 loses the stake.

    Attributes:
        target: The first to bank so many points wins.
        sides: Faces on the die.
        evaluation: ``points`` is what a seat has banked and at stake. ``share`` turns everyone's
            points into rough chances of winning, so that one seat's risks show in all the scores.
        max_moves: The game is drawn after so many rolls and holds.
    """

    name = "pig"
    state_size = kernels.STATE_SIZE
    measure_names = ("share", "banked", "at_stake")
    control_names = ("roll",)
    labels = _LABELS

    players: int = 3
    target: int = 100
    sides: int = 6
    evaluation: Literal["share", "points"] = "share"
    max_moves: int = 1000

    def __post_init__(self) -> None:
        check_range("pig: players", self.players, 2, kernels.MAX_PLAYERS)
        check_range("pig: target", self.target, 1, _MAX_TARGET)
        check_range("pig: sides", self.sides, 2, _MAX_SIDES)
        check_range("pig: max_moves", self.max_moves, 1, MAX_GAME_LENGTH // 2)
        self.has_chance = True
        self.max_branching = self.sides
        self.max_length = 2 * self.max_moves
        self.constant_sum = 1 if self.evaluation == "share" else None

    @property
    def default_mix(self) -> tuple[float, ...]:
        return (1, 0, 0) if self.evaluation == "share" else (0, 1, 1)

    def link(self) -> Kernels:
        shares = self.evaluation == "share"
        constants = [self.players, self.target, self.sides, self.max_moves, shares]
        return self.link_module(kernels, np.array(constants))

    def write_start(self, setup: Setup, state: Ints) -> None:
        """Zeros are the start: seat 0 to move, and no points."""

    def move_name(self, code: int) -> str:
        return _NAMES[code]

    def move_code(self, name: str) -> int | None:
        return _CODES.get(name.lower())

    def draw(self, state: State) -> str:
        words = state.words
        banked = ", ".join(map(str, words[BANKED : BANKED + self.players]))
        return f"banked: {banked}; at stake: {words[AT_STAKE]}; {describe_turn(state)}"
