"""The game of ``caravan.py``, as compiled kernels."""

import sys
from dataclasses import dataclass

import numpy as np

from socialpref.rules import OVER, Game

LENGTH = 0  # the slot among the constants
SEAT, SQUARE, COINS, STATE_SIZE = 0, 1, 2, 5  # the slots of a state


def mover(rules, state):
    return state[SEAT] if state[SQUARE] < rules[LENGTH] else OVER


def moves(rules, state, found):
    for index in range(4):
        found[index] = index + 1
    return 4


def play(rules, state, move, child):
    for slot in range(STATE_SIZE):
        child[slot] = state[slot]
    square = child[SQUARE] + move
    child[COINS + square % 3] += square * square % 11 - 3
    child[SEAT], child[SQUARE] = (child[SEAT] + 1) % 3, square


def evaluate(rules, state, scores):
    for seat in range(3):
        scores[seat] = state[COINS + seat]


@dataclass(kw_only=True)
class Caravan(Game):
    name = "caravan"
    players, state_size, max_branching = 3, STATE_SIZE, 4

    length: int = 60

    def __post_init__(self):
        self.max_length = self.length

    def link(self):
        return self.link_module(sys.modules[__name__], np.array([self.length]))

    def write_start(self, setup, state):
        """The zeros that are there already are the first position."""

    def move_name(self, code):
        return str(code)

    def move_code(self, name):
        return int(name) if name in ("1", "2", "3", "4") else None

    def draw(self, state):
        return f"square {state.words[SQUARE]}, coins {state.words[COINS:]}"
