"""Pig's kernels. A move of chance is the face that comes up."""

import math
from typing import Any

from socialpref.rules.jit import helper
from socialpref.rules.kernels import CHANCE, OVER
from socialpref.rules.primitives import copy, scratch_floats, scratch_ints

MAX_PLAYERS = 10
ROLL, HOLD = -1, 0
BUST = 1

PLAYERS, TARGET, SIDES, MAX_MOVES, SCORES_SHARES = range(5)
MOVER, ROLLER, AT_STAKE, MOVES_MADE, BANKED = range(5)  # BANKED: a word for each seat
STATE_SIZE = BANKED + MAX_PLAYERS

_SPREAD = 3  # The luck of a race grows as the root of its length, times about this.


def mover(rules: Any, state: Any) -> Any:
    return state[MOVER]


def moves(rules: Any, state: Any, found: Any) -> Any:
    if state[MOVER] == CHANCE:
        for face in range(rules[SIDES]):
            found[face] = face + 1
        return rules[SIDES]
    if _points(state, state[ROLLER]) >= rules[TARGET]:
        found[0] = HOLD
        return 1
    found[0], found[1] = ROLL, HOLD
    return 2


def play(rules: Any, state: Any, move: int, child: Any) -> None:
    _play(rules, state, move, child)


def evaluate(rules: Any, state: Any, scores: Any) -> None:
    """While the die is in the air, a score is the mean over its faces."""
    for seat in range(rules[PLAYERS]):
        scores[seat] = 0
    faces = rules[SIDES] if state[MOVER] == CHANCE else 1
    landed = scratch_ints(STATE_SIZE)
    for face in range(1, faces + 1):
        if state[MOVER] == CHANCE:
            _play(rules, state, face, landed)
        _add_scores(rules, landed if state[MOVER] == CHANCE else state, scores)
    for seat in range(rules[PLAYERS]):
        scores[seat] /= faces


def measures(rules: Any, state: Any, count: int, out: Any) -> None:
    players = rules[PLAYERS]
    for cell in range(count * players):
        out[cell] = 0
    faces = rules[SIDES] if state[MOVER] == CHANCE else 1
    landed = scratch_ints(STATE_SIZE)
    copy(state, landed, STATE_SIZE)
    for face in range(1, faces + 1):
        if state[MOVER] == CHANCE:
            _play(rules, state, face, landed)
        _add_shares(rules, landed, out)
        out[2 * players + landed[ROLLER]] += landed[AT_STAKE] / faces
    for seat in range(players):
        out[seat] /= faces
        out[players + seat] = state[BANKED + seat]


def controls(rules: Any, state: Any, move: int, out: Any) -> None:
    out[0] = move == ROLL


def bounds(rules: Any, state: Any, low: Any, high: Any) -> None:
    for seat in range(rules[PLAYERS]):
        low[seat] = 0 if rules[SCORES_SHARES] else state[BANKED + seat]
        high[seat] = 1 if rules[SCORES_SHARES] else rules[TARGET] - 1 + rules[SIDES]


def wins(rules: Any, state: Any, won: Any) -> None:
    for seat in range(rules[PLAYERS]):
        won[seat] = state[BANKED + seat] >= rules[TARGET]


@helper
def _points(state: Any, seat: int) -> int:
    """What a seat would have if the turn ended now."""
    points: int = state[BANKED + seat] + (state[AT_STAKE] if seat == state[ROLLER] else 0)
    return points


@helper
def _play(rules: Any, state: Any, move: int, child: Any) -> None:
    copy(state, child, STATE_SIZE)
    seat = child[ROLLER]
    if move == HOLD:
        child[BANKED + seat] += child[AT_STAKE]
    if move in (HOLD, BUST):
        child[AT_STAKE] = 0
        child[ROLLER] = seat + 1 if seat + 1 < rules[PLAYERS] else 0
    elif move != ROLL:
        child[AT_STAKE] += move
    child[MOVES_MADE] += move <= HOLD
    if child[BANKED + seat] >= rules[TARGET] or child[MOVES_MADE] == rules[MAX_MOVES]:
        child[MOVER] = OVER
    else:
        child[MOVER] = CHANCE if move == ROLL else child[ROLLER]


@helper
def _add_scores(rules: Any, state: Any, scores: Any) -> None:
    if rules[SCORES_SHARES]:
        _add_shares(rules, state, scores)
        return
    for seat in range(rules[PLAYERS]):
        scores[seat] += _points(state, seat)


@helper
def _add_shares(rules: Any, state: Any, scores: Any) -> None:
    players, best = rules[PLAYERS], 0
    for seat in range(players):
        best = max(best, _points(state, seat))
    to_go = rules[TARGET] - best
    weights, total = scratch_floats(MAX_PLAYERS), 0.0
    for seat in range(players):
        behind = best - _points(state, seat)
        if to_go > 0:  # The leader still needs a turn, which is worth a few faces.
            weights[seat] = math.exp(-behind / (_SPREAD * math.sqrt(to_go + 4 * rules[SIDES])))
        else:
            weights[seat] = behind == 0
        total += weights[seat]
    for seat in range(players):
        scores[seat] += weights[seat] / total
