"""What a player can see of their spot, as controls on their move and measures of their rivals.

Honest players bet and fold by all of these, so a finding must hold beyond them.
"""

from typing import Any

from socialpref.rules.jit import helper
from socialpref.rules.primitives import popcount

from ..cards.deck import RANKS
from .betting import is_live, least_wager, most_wager, owed, pot, top_bet
from .hands import has_draw, paired_ranks, ranks_in
from .layout import (
    AGGRESSOR,
    BETS_MADE,
    BOARD,
    CHECKED,
    EARLIER_RAISES,
    EQUITY,
    FIRST_WAGER,
    FOLD,
    HOLE,
    INITIATIVE,
    LIVE,
    MOVER,
    NOBODY,
    PLAYERS,
    PREFLOP,
    PREFLOP_RAISES,
    RAISES,
    RIVER,
    STACK,
    STREET,
    TO_ACT,
    TURN,
    UNKNOWN,
    amount_of,
    at,
)
from .scores import win_chance

# Each name, with what people are shown for it.
_OF_BETS = {
    "bet": "betting",
    "bet_by_strength": "betting a stronger hand",
    "bet_very_strong": "betting a very strong hand",
    "bet_with_draw": "betting a draw",
    "bet_with_initiative": "betting as the last aggressor",
    "bet_into_initiative": "betting into the last aggressor",
    "bet_in_position": "betting when last to act",
    "bet_multiway": "betting into several players",
    "bet_turn": "betting the turn",
    "bet_river": "betting the river",
    "bet_after_checks": "betting after a round of checks",
    "bet_limped_pot": "betting in a limped pot",
    "bet_reraised_pot": "betting in a re-raised pot",
    "bet_paired_board": "betting a paired board",
    "bet_high_board": "betting a board with an ace or king",
    "bet_from_blinds": "betting from the blinds",
}
_OF_FOLDS = {
    "fold": "folding",
    "fold_by_strength": "folding a stronger hand",
    "fold_with_draw": "folding a draw",
    "fold_by_price": "folding to a larger bet",
    "fold_multiway": "folding against several players",
    "fold_river": "folding on the river",
    "fold_to_raise": "folding to a raise",
}
_OF_RAISES = {"raise": "raising", "raise_very_strong": "raising a very strong hand"}
_OF_SIZES = {"smallest_size": "the least bet", "pot_size": "a pot-sized bet", "all_in": "all-in"}
_OF_RIVALS = {
    "acts_later": "the rival acting later",
    "in_the_blinds": "the rival being in the blinds",
    "has_initiative": "the rival being the last aggressor",
    "has_checked": "the rival having checked",
    "bets_made": "the rival's bets in this hand",
    "stack_to_pot": "the stacks against the pot",
}
CONTROL_NAMES = (*_OF_BETS, *_OF_FOLDS, *_OF_RAISES, *_OF_SIZES)
PAIR_MEASURE_NAMES = (*_OF_RIVALS,)
LABELS = _OF_BETS | _OF_FOLDS | _OF_RAISES | _OF_SIZES | _OF_RIVALS

_FOLDS = len(_OF_BETS)
_RAISES = _FOLDS + len(_OF_FOLDS)
_SIZES = _RAISES + len(_OF_RAISES)
_CONTROLS, _PAIR_MEASURES = len(CONTROL_NAMES), len(PAIR_MEASURE_NAMES)
_STRONG = 0.75  # chance against a random hand
_BLINDS = 2
_KING = RANKS.index("K")


def controls(rules: Any, state: Any, move: int, out: Any) -> None:
    for control in range(_CONTROLS):
        out[control] = 0
    if state[STREET] == PREFLOP:
        return
    seat = state[MOVER]
    if move == FOLD:
        _describe_fold(state, seat, out)
    elif move >= FIRST_WAGER:
        if top_bet(state):
            out[_RAISES], out[_RAISES + 1] = 1, _great_strength(state, seat)
        else:
            _describe_bet(state, seat, out)
        amount, called = amount_of(move), pot(state) + owed(state, seat)
        out[_SIZES] = amount == least_wager(state)
        out[_SIZES + 1] = amount == top_bet(state) + called
        out[_SIZES + 2] = amount == most_wager(state)


def pair_measures(rules: Any, state: Any, out: Any) -> None:
    players = state[PLAYERS]
    for cell in range(_PAIR_MEASURES * players * players):
        out[cell] = 0
    leader = state[INITIATIVE] if state[AGGRESSOR] == NOBODY else state[AGGRESSOR]
    chips, stride = pot(state), players * players
    for seat in range(players):
        for other in range(players):
            if is_live(state, other):
                cell = seat * players + other
                behind = min(state[at(seat, STACK)], state[at(other, STACK)])
                out[cell] = other > seat
                out[cell + stride] = other < _BLINDS
                out[cell + 2 * stride] = other == leader
                out[cell + 3 * stride] = state[CHECKED] >> other & 1
                out[cell + 4 * stride] = state[at(other, BETS_MADE)]
                out[cell + 5 * stride] = behind / (behind + chips)


@helper
def _describe_bet(state: Any, seat: int, out: Any) -> None:
    leader, board = state[INITIATIVE], state[BOARD]
    out[0] = 1
    out[1] = win_chance(state, seat) - 0.5
    out[2] = _great_strength(state, seat)
    out[3] = _is_drawing(state, seat)
    out[4] = leader == seat
    out[5] = leader != NOBODY and leader != seat and state[TO_ACT] >> leader & 1
    out[6] = popcount(state[TO_ACT]) == 1
    out[7] = popcount(state[LIVE]) > 2
    out[8] = state[STREET] == TURN
    out[9] = state[STREET] == RIVER
    out[10] = state[STREET] >= TURN and not state[EARLIER_RAISES]
    out[11] = state[PREFLOP_RAISES] == 0
    out[12] = state[PREFLOP_RAISES] > 1
    out[13] = paired_ranks(board) != 0
    out[14] = ranks_in(board) >> _KING != 0
    out[15] = seat < _BLINDS


@helper
def _describe_fold(state: Any, seat: int, out: Any) -> None:
    out[_FOLDS] = 1
    out[_FOLDS + 1] = win_chance(state, seat) - 0.5
    out[_FOLDS + 2] = _is_drawing(state, seat)
    out[_FOLDS + 3] = owed(state, seat) / pot(state)
    out[_FOLDS + 4] = popcount(state[LIVE]) > 2
    out[_FOLDS + 5] = state[STREET] == RIVER
    out[_FOLDS + 6] = state[RAISES] > 1


@helper
def _great_strength(state: Any, seat: int) -> float:
    return max(win_chance(state, seat) - _STRONG, 0) / (1 - _STRONG)


@helper
def _is_drawing(state: Any, seat: int) -> bool:
    if state[at(seat, EQUITY)] == UNKNOWN or state[STREET] == RIVER:
        return False
    return has_draw(state[at(seat, HOLE)], state[BOARD])
