"""The kernels of a repeated matrix game. A move is an action's index.

Every pair of seats plays the matrix, so a seat's payoff is a sum over the others.
"""

from typing import Any

from socialpref.rules.jit import helper
from socialpref.rules.kernels import OVER
from socialpref.rules.primitives import as_float, as_word, copy, random_below, scratch_ints

UNDECIDED = -1

# PAYOFFS is [whether the seat is the later of the pair, its action, the other's], as floats.
PLAYERS, ACTIONS, ROUNDS, DIVISOR, PAYOFFS = range(5)
MOVER, OPENER, ROUND, SEATS = range(4)  # SEATS: the slots below, for each seat
SEALED, LAST, TOTAL, TIMES_PLAYED = range(4)  # TIMES_PLAYED: a word for each action


def mover(rules: Any, state: Any) -> Any:
    return state[MOVER]


def moves(rules: Any, state: Any, found: Any) -> Any:
    for action in range(rules[ACTIONS]):
        found[action] = action
    return rules[ACTIONS]


def play(rules: Any, state: Any, move: int, child: Any) -> None:
    copy(state, child, _slot(rules, rules[PLAYERS], 0))
    child[_slot(rules, child[MOVER], SEALED)] = move
    for step in range(rules[PLAYERS]):
        child[MOVER] = (child[OPENER] + step) % rules[PLAYERS]
        if child[_slot(rules, child[MOVER], SEALED)] == UNDECIDED:
            return
    _settle(rules, child)


def evaluate(rules: Any, state: Any, scores: Any) -> None:
    for seat in range(rules[PLAYERS]):
        scores[seat] = as_float(state[_slot(rules, seat, TOTAL)]) / rules[DIVISOR]


def options(rules: Any, state: Any, found: Any, scores: Any) -> Any:
    """Sums are over whole weights, so that actions that should tie do so exactly."""
    players, actions, me = rules[PLAYERS], rules[ACTIONS], state[MOVER]
    weight = state[ROUND] + actions
    for seat in range(players):
        without_me = 0.0
        for other in range(players):
            if seat != me and other not in (seat, me):
                for theirs in range(actions):
                    earned = _earned_against(rules, state, seat, other, theirs)
                    without_me += _weight(rules, state, other, theirs) * earned / weight
        for action in range(actions):
            found[action] = action
            if seat == me:
                earned = _earned_by(rules, state, me, action)
            else:
                earned = without_me + _earned_against(rules, state, seat, me, action)
            total = as_float(state[_slot(rules, seat, TOTAL)]) + earned / weight
            scores[action * players + seat] = total / rules[DIVISOR]
    return actions


def sample_hidden(rules: Any, state: Any, seat: int, seed: int, sample: Any) -> None:
    copy(state, sample, _slot(rules, rules[PLAYERS], 0))
    stream = scratch_ints(1)
    stream[0] = seed
    sample[OPENER] = seat
    for step in range(1, rules[PLAYERS] if state[MOVER] != OVER else 0):
        other = (seat + step) % rules[PLAYERS]
        if other != state[MOVER]:
            action, left = 0, random_below(stream, state[ROUND] + rules[ACTIONS])
            while left >= _weight(rules, state, other, action):
                left -= _weight(rules, state, other, action)
                action += 1
            sample[_slot(rules, other, SEALED)] = action


@helper
def _slot(rules: Any, seat: int, slot: int) -> Any:
    return SEATS + seat * (TIMES_PLAYED + rules[ACTIONS]) + slot


@helper
def _weight(rules: Any, state: Any, seat: int, action: int) -> Any:
    """How much the others expect an action of a seat: Laplace's rule of succession."""
    return state[_slot(rules, seat, TIMES_PLAYED + action)] + 1


@helper
def _payoff(rules: Any, seat: int, action: int, other: int, theirs: int) -> Any:
    row = (rules[ACTIONS] if seat > other else 0) + action
    return as_float(rules[PAYOFFS + row * rules[ACTIONS] + theirs])


@helper
def _earned_by(rules: Any, state: Any, seat: int, action: int) -> float:
    """What ``seat`` earns by an action, summed over the weights of all the others' actions."""
    earned = 0.0
    for other in range(rules[PLAYERS]):
        for theirs in range(rules[ACTIONS] if other != seat else 0):
            payoff = _payoff(rules, seat, action, other, theirs)
            earned += _weight(rules, state, other, theirs) * payoff
    return earned


@helper
def _earned_against(rules: Any, state: Any, seat: int, other: int, theirs: int) -> float:
    """What ``seat`` earns against one action of another, summed over the weights of its own."""
    earned = 0.0
    for action in range(rules[ACTIONS]):
        earned += _weight(rules, state, seat, action) * _payoff(rules, seat, action, other, theirs)
    return earned


@helper
def _settle(rules: Any, state: Any) -> None:
    for seat in range(rules[PLAYERS]):
        action = state[_slot(rules, seat, SEALED)]
        state[_slot(rules, seat, LAST)] = action
        state[_slot(rules, seat, TIMES_PLAYED + action)] += 1
        state[_slot(rules, seat, SEALED)] = UNDECIDED
    for seat in range(rules[PLAYERS]):
        action, total = state[_slot(rules, seat, LAST)], as_float(state[_slot(rules, seat, TOTAL)])
        for other in range(rules[PLAYERS]):
            if other != seat:
                total += _payoff(rules, seat, action, other, state[_slot(rules, other, LAST)])
        state[_slot(rules, seat, TOTAL)] = as_word(total)
    state[ROUND] += 1
    state[MOVER] = OVER if state[ROUND] == rules[ROUNDS] else state[OPENER]
