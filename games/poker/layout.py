"""The words of a poker state, and the codes of its moves. Amounts are in hundredths of a chip."""

from socialpref.rules.jit import helper

MAX_PLAYERS = 10
HUNDREDTHS = 100
BOARD_SIZE = 5
NOBODY = UNKNOWN = -1
PREFLOP, FLOP, TURN, RIVER = range(4)

# The game's one constant: whether a sampled deal leaves the hidden cards unknown.
VEILS = 0

(
    PLAYERS,
    MOVER,
    STREET,
    BOARD,  # a bit for each card
    BOARD_ORDER,  # the same cards, a byte each, the latest lowest
    LIVE,  # a bit for each seat that has not folded
    TO_ACT,  # and for each that has yet to act on the present bet
    CHECKED,  # and for each that has checked in this street
    MIN_BET,
    LAST_RAISE,  # the largest increase in this street
    RAISES,  # how many bets and raises this street has had
    AGGRESSOR,  # who made the latest of them
    INITIATIVE,  # who made the latest of any earlier street
    EARLIER_RAISES,  # how many the street before had
    PREFLOP_RAISES,
    KNOWS_THE_DEAL,  # whether everyone's cards are known from the start
    IS_VEILED,  # whether this is one seat's view, in which no showdown can be settled
    SEATS,
) = range(18)

# The words of each seat. PAID counts its bets in the whole hand, and DEAD its ante.
STACK, BET, PAID, DEAD, HOLE, EQUITY, BETS_MADE = range(SEAT_SIZE := 7)

# A card of the board is its own number. A wager is an amount, and its lowest bit marks a raise.
FOLD, CHECK, CALL = -3, -2, -1
FIRST_WAGER = 64


@helper
def at(seat: int, word: int) -> int:
    return SEATS + seat * SEAT_SIZE + word


@helper
def wager(amount: int, is_raise: bool) -> int:
    """The move that brings a seat's bet in this street up to ``amount``."""
    return FIRST_WAGER + 2 * amount + is_raise


@helper
def amount_of(move: int) -> int:
    return (move - FIRST_WAGER) >> 1
