"""Bids and points in Spades. A side is a seat and its partner, or a seat alone."""

from typing import Any

from socialpref.rules.jit import helper
from socialpref.rules.primitives import popcount

from .deck import DECK_SIZE, FULL_DECK, SPADES, only
from .layout import CARDS, HANDS, MAX_PLAYERS, OWN_CONSTANTS, OWN_STATE, PLAYERS

TRICK_POINTS, NIL_POINTS, BAG_PENALTY, BAG_LIMIT = 10, 100, 100, 10
NO_BID = -1

# A score vector is three blocks with a column for each seat; *_BLOCK says which is where.
BLOCKS = 3
AUTO_BIDS, COUNTS_BAGS, SCORES_NIL, TRICKS_BLOCK, POINTS_BLOCK = range(
    OWN_CONSTANTS, OWN_CONSTANTS + 5
)
CONTRACT_BLOCK = 2
# Partners have the same POINTS, CONTRACTS and BAGS. These and TRICKS are sums over past hands.
BIDS, TRICKS, POINTS, CONTRACTS, BAGS, STATE_SIZE = range(
    OWN_STATE, OWN_STATE + 6 * MAX_PLAYERS, MAX_PLAYERS
)

_ACES, _KINGS, _QUEENS = (sum(only(suit + rank) for suit in "CDHS") for rank in "AKQ")


@helper
def side_size(rules: Any) -> int:
    return 2 if rules[PLAYERS] == MAX_PLAYERS else 1


@helper
def side_sum(rules: Any, values: Any, seat: int) -> int:
    total: int = values[seat] + (values[seat ^ 2] if side_size(rules) == 2 else 0)
    return total


@helper
def highest_bid(rules: Any, state: Any, seat: int) -> int:
    """Partners may not bid more tricks than there are."""
    highest: int = rules[CARDS] - (max(state[BIDS + (seat ^ 2)], 0) if side_size(rules) == 2 else 0)
    return highest


@helper
def automatic_bid(rules: Any, state: Any, seat: int) -> int:
    """An equal share of the tricks, moved by how far the hand is from an average one. Never nil."""
    hand = state[HANDS + seat]
    surplus = _strength(hand) - _strength(FULL_DECK) * rules[CARDS] / DECK_SIZE
    tricks = rules[CARDS] / rules[PLAYERS] + surplus / 100
    return min(max(int(tricks + 0.5), 1), highest_bid(rules, state, seat))


@helper
def contract_points(rules: Any, contract: int, tricks: int, bags: int) -> int:
    """A side's points for a hand, apart from nils."""
    if tricks < contract:
        return -TRICK_POINTS * contract
    overtricks = tricks - contract
    penalties: int = (bags + overtricks) // BAG_LIMIT * rules[COUNTS_BAGS]
    return TRICK_POINTS * contract + overtricks - BAG_PENALTY * penalties


@helper
def nil_points(rules: Any, bid: int, tricks: int) -> int:
    if bid or not rules[SCORES_NIL]:
        return 0
    return -NIL_POINTS if tricks else NIL_POINTS


@helper
def contract_value(rules: Any, contract: int, tricks: int) -> int:
    """What a player who hates overtricks makes of a hand: 0 if it fails, else more for fewer."""
    value: int = rules[CARDS] + 1 - tricks if tricks >= contract else 0
    return value


@helper
def side_points(rules: Any, state: Any, bids: Any, tricks: Any, seat: int) -> int:
    contract, taken = side_sum(rules, bids, seat), side_sum(rules, tricks, seat)
    points = contract_points(rules, contract, taken, state[BAGS + seat])
    for member in range(side_size(rules)):
        points += nil_points(rules, bids[seat ^ 2 * member], tricks[seat ^ 2 * member])
    return points


@helper
def _strength(cards: int) -> int:
    """A rule of thumb, in hundredths of a trick."""
    high = (
        45 * popcount(cards & _ACES)
        + 30 * popcount(cards & _KINGS)
        + 20 * popcount(cards & _QUEENS)
    )
    strength: int = high + 55 * popcount(cards & SPADES)
    return strength
