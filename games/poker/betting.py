"""The rules of no-limit betting: who acts, what they may wager, and when a street ends."""

from typing import Any

from socialpref.rules.jit import helper
from socialpref.rules.kernels import CHANCE, OVER
from socialpref.rules.primitives import popcount

from .hands import equity
from .layout import (
    AGGRESSOR,
    BET,
    BETS_MADE,
    BOARD,
    BOARD_ORDER,
    CALL,
    CHECK,
    CHECKED,
    DEAD,
    EARLIER_RAISES,
    EQUITY,
    FIRST_WAGER,
    FOLD,
    HOLE,
    INITIATIVE,
    KNOWS_THE_DEAL,
    LAST_RAISE,
    LIVE,
    MIN_BET,
    MOVER,
    NOBODY,
    PAID,
    PLAYERS,
    PREFLOP,
    PREFLOP_RAISES,
    RAISES,
    RIVER,
    STACK,
    STREET,
    TO_ACT,
    UNKNOWN,
    amount_of,
    at,
    wager,
)

MOST_MOVES = 6  # fold, call and four sizes of raise


@helper
def list_moves(state: Any, found: Any) -> int:
    """Fold, check or call, and wagers of the least, half the pot, the pot and everything."""
    owing = owed(state, state[MOVER])
    found[0], found[1] = FOLD if owing else CHECK, CALL
    count = 2 if owing else 1
    if not may_raise(state):
        return count
    top, least, most = top_bet(state), least_wager(state), most_wager(state)
    called, latest = pot(state) + owing, 0
    for size in least, top + called // 2, top + called, most:
        if max(least, latest + 1) <= size <= most:
            found[count], latest = wager(size, top > 0), size
            count += 1
    return count


@helper
def may_raise(state: Any) -> bool:
    """An all-in of less than a full raise does not reopen the betting."""
    seat, top = state[MOVER], top_bet(state)
    if not state[LAST_RAISE] <= top - state[at(seat, BET)] < state[at(seat, STACK)]:
        return False
    return bool(_deepest_rival(state, seat) > top)


@helper
def least_wager(state: Any) -> int:
    least: int = min(top_bet(state) + max(state[LAST_RAISE], state[MIN_BET]), most_wager(state))
    return least


@helper
def most_wager(state: Any) -> int:
    return _depth(state, state[MOVER])


@helper
def owed(state: Any, seat: int) -> int:
    """What it would cost a seat to call."""
    cost: int = min(top_bet(state) - state[at(seat, BET)], state[at(seat, STACK)])
    return cost


@helper
def top_bet(state: Any) -> int:
    top = 0
    for seat in range(state[PLAYERS]):
        top = max(top, state[at(seat, BET)])
    return top


@helper
def pot(state: Any) -> int:
    """All that has been put in, the bets of this street included."""
    total = 0
    for seat in range(state[PLAYERS]):
        total += state[at(seat, PAID)] + state[at(seat, DEAD)]
    return total


@helper
def second_highest(state: Any, word: int) -> int:
    highest = second = 0
    for seat in range(state[PLAYERS]):
        second = max(second, min(highest, state[at(seat, word)]))
        highest = max(highest, state[at(seat, word)])
    return second


@helper
def is_live(state: Any, seat: int) -> bool:
    return bool(state[LIVE] >> seat & 1)


@helper
def act(state: Any, move: int) -> None:
    seat = state[MOVER]
    if move == FOLD:
        state[LIVE] ^= 1 << seat
    elif move < FIRST_WAGER:
        state[CHECKED] |= (move == CHECK) << seat
        _pay(state, seat, owed(state, seat))
    else:
        state[LAST_RAISE] = max(state[LAST_RAISE], amount_of(move) - top_bet(state))
        _pay(state, seat, amount_of(move) - state[at(seat, BET)])
        state[AGGRESSOR] = seat
        state[RAISES] += 1
        state[PREFLOP_RAISES] += state[STREET] == PREFLOP
        state[at(seat, BETS_MADE)] += 1
        for other in range(state[PLAYERS]):
            state[TO_ACT] |= (is_live(state, other) and state[at(other, STACK)] > 0) << other
    state[TO_ACT] &= ~(1 << seat)
    _pass_turn(state, seat + 1)


@helper
def deal(state: Any, card: int) -> None:
    state[BOARD] |= 1 << card
    state[BOARD_ORDER] = state[BOARD_ORDER] << 8 | card
    if popcount(state[BOARD]) >= 3:
        state[STREET] += 1
        if state[AGGRESSOR] != NOBODY:
            state[INITIATIVE] = state[AGGRESSOR]
        state[EARLIER_RAISES] = state[RAISES]
        open_betting(state, 0)


@helper
def open_betting(state: Any, first: int) -> None:
    state[LAST_RAISE] = state[RAISES] = state[CHECKED] = state[TO_ACT] = 0
    state[AGGRESSOR], owing = NOBODY, 0
    for seat in range(state[PLAYERS]):
        has_chips = is_live(state, seat) and state[at(seat, STACK)] > 0
        if has_chips and _deepest_rival(state, seat) > state[at(seat, BET)]:
            state[TO_ACT] |= 1 << seat
            owing += owed(state, seat)
    if popcount(state[TO_ACT]) == 1 and not owing:
        state[TO_ACT] = 0
    weigh_hands(state)
    _pass_turn(state, first)


@helper
def weigh_hands(state: Any) -> None:
    """Cards that a log shows only at the showdown would give the rest of the hand away."""
    for seat in range(state[PLAYERS]):
        hole = state[at(seat, HOLE)]
        is_known = state[KNOWS_THE_DEAL] and hole and is_live(state, seat)
        state[at(seat, EQUITY)] = equity(hole, state[BOARD]) if is_known else UNKNOWN


@helper
def _pass_turn(state: Any, first: int) -> None:
    """Give the turn to the next who must act, from ``first`` on, or else end the street."""
    players, is_contested = state[PLAYERS], popcount(state[LIVE]) > 1
    for seat in range(first, first + players * is_contested):
        if state[TO_ACT] >> seat % players & 1:
            state[MOVER] = seat % players
            return
    called = second_highest(state, BET)
    for seat in range(players):
        _pay(state, seat, min(called - state[at(seat, BET)], 0))  # What nobody called goes back.
        state[at(seat, BET)] = 0
    state[MOVER] = CHANCE if is_contested and state[STREET] < RIVER else OVER


@helper
def _pay(state: Any, seat: int, amount: int) -> None:
    state[at(seat, STACK)] -= amount
    state[at(seat, BET)] += amount
    state[at(seat, PAID)] += amount


@helper
def _depth(state: Any, seat: int) -> int:
    """The most that a seat can have in front of it in this street."""
    depth: int = state[at(seat, STACK)] + state[at(seat, BET)]
    return depth


@helper
def _deepest_rival(state: Any, seat: int) -> int:
    deepest = 0
    for other in range(state[PLAYERS]):
        if other != seat and is_live(state, other):
            deepest = max(deepest, _depth(state, other))
    return deepest
