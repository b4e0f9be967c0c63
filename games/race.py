"""What races share: the seats take turns until one of them wins, or the moves run out.

Their constants and states begin with the slots below. A game's own start at ``OWN_CONSTANTS`` and
``OWN_STATE``.
"""

from typing import Any

from socialpref.rules.jit import helper
from socialpref.rules.kernels import OVER
from socialpref.rules.primitives import copy

PLAYERS, MAX_MOVES, STATE_WORDS, OWN_CONSTANTS = range(4)
MOVER, WINNER, MOVES_MADE, OWN_STATE = range(4)
NOBODY = -1


def mover(rules: Any, state: Any) -> Any:
    return state[MOVER]


def wins(rules: Any, state: Any, won: Any) -> None:
    for seat in range(rules[PLAYERS]):
        won[seat] = seat == state[WINNER]


def give_turn(rules: Any, state: Any, seat: int, child: Any) -> None:
    copy(state, child, rules[STATE_WORDS])
    if child[MOVER] != OVER:
        child[MOVER] = seat


@helper
def end_turn(rules: Any, state: Any) -> None:
    state[MOVES_MADE] += 1
    if state[WINNER] != NOBODY or state[MOVES_MADE] == rules[MAX_MOVES]:
        state[MOVER] = OVER
    else:
        state[MOVER] = state[MOVER] + 1 if state[MOVER] + 1 < rules[PLAYERS] else 0
