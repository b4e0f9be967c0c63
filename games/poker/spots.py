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

_OF_BETS = (
    *("bet", "bet_by_strength", "bet_very_strong", "bet_with_draw"),
    *("bet_with_initiative", "bet_into_initiative", "bet_in_position", "bet_multiway"),
    *("bet_turn", "bet_river", "bet_after_checks", "bet_limped_pot", "bet_reraised_pot"),
    *("bet_paired_board", "bet_high_board", "bet_from_blinds"),
)
_OF_FOLDS = (
    *("fold", "fold_by_strength", "fold_with_draw", "fold_by_price"),
    *("fold_multiway", "fold_river", "fold_to_raise"),
)
_OF_RAISES = "raise", "raise_very_strong"
CONTROL_NAMES = (*_OF_BETS, *_OF_FOLDS, *_OF_RAISES, "smallest_size", "pot_size", "all_in")
PAIR_MEASURE_NAMES = (
    *("acts_later", "in_the_blinds", "has_initiative"),
    *("has_checked", "bets_made", "stack_to_pot"),
)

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
