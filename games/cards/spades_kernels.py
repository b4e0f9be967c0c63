"""The kernels of Spades. ``spades_scoring.py`` names its own slots."""

from typing import Any

from socialpref.rules.jit import helper, kernel
from socialpref.rules.kernels import CHANCE
from socialpref.rules.primitives import copy, popcount, scratch_ints

from .hidden import redeal
from .layout import (
    CARDS,
    HANDS,
    HANDS_DONE,
    HANDS_LEFT,
    LEADER,
    MAX_PLAYERS,
    MOVER,
    PLAYERS,
    TAKEN,
    TARGET,
)
from .measures import (
    CONTROLS,
    TRUMP_CONTROLS,
    add_tricks,
    pair_measures,  # noqa: F401 (a kernel)
    write_controls,
    write_measures,
    write_trump_controls,
)
from .playouts import play_out, playout_count
from .spades_scoring import (
    AUTO_BIDS,
    BAG_LIMIT,
    BAG_PENALTY,
    BAGS,
    BIDS,
    BLOCKS,
    CONTRACT_BLOCK,
    CONTRACTS,
    COUNTS_BAGS,
    NIL_POINTS,
    NO_BID,
    POINTS,
    POINTS_BLOCK,
    STATE_SIZE,
    TRICK_POINTS,
    TRICKS,
    TRICKS_BLOCK,
    automatic_bid,
    contract_points,
    contract_value,
    highest_bid,
    nil_points,
    side_points,
    side_size,
    side_sum,
)
from .tricks import (
    deal_card,
    end_hand,
    legal_cards,
    list_cards,
    mover,  # noqa: F401 (a kernel)
    next_seat,
    play_card,
    position_key,
    trick_tallies,
    tricks_in,
)

FIRST_BID = 64  # the code of nil; cards have the codes below

_WIDEST = BLOCKS * MAX_PLAYERS
_CONTROL_COUNT = len(CONTROLS + TRUMP_CONTROLS)


def moves(rules: Any, state: Any, found: Any) -> int:
    if not _is_bidding(state):
        return list_cards(legal_cards(rules, state), found)
    count = highest_bid(rules, state, state[MOVER]) + 1
    for bid in range(count):
        found[bid] = FIRST_BID + bid
    return count


def play(rules: Any, state: Any, move: int, child: Any) -> None:
    copy(state, child, STATE_SIZE)
    if child[MOVER] == CHANCE:
        if deal_card(rules, child, move):
            child[MOVER] = child[LEADER] = child[HANDS_DONE] % rules[PLAYERS]
            for seat in range(rules[PLAYERS]):
                child[BIDS + seat] = NO_BID
            if rules[AUTO_BIDS]:
                _finish_bidding(rules, child)
    elif move >= FIRST_BID:
        _bid(rules, child, move - FIRST_BID)
    elif play_card(rules, child, move):
        _settle(rules, child)


def evaluate(rules: Any, state: Any, scores: Any) -> None:
    players, count = rules[PLAYERS], playout_count(rules, state)
    sums = scratch_ints(_WIDEST)
    for column in range(_WIDEST):
        sums[column] = 0
    if state[MOVER] >= 0:
        _add_playouts(rules, state, count, sums)
    for seat in range(players):
        tricks = state[TRICKS + seat] + sums[seat] / (2 * count * players)
        points = state[POINTS + seat] + sums[players + seat] / count
        contracts = state[CONTRACTS + seat] + sums[2 * players + seat] / count
        _write(rules, seat, tricks, points, contracts, scores)


def measures(rules: Any, state: Any, count: int, out: Any) -> None:
    """Each seat's own tricks, since points belong to a side."""
    write_measures(rules, state, count, out, play_out, _add_all_tricks)


def controls(rules: Any, state: Any, move: int, out: Any) -> None:
    if move >= FIRST_BID:
        for control in range(_CONTROL_COUNT):
            out[control] = 0
        return
    write_controls(state, move, out)
    write_trump_controls(state, move, out)


def sample_hidden(rules: Any, state: Any, seat: int, seed: int, sample: Any) -> None:
    copy(state, sample, STATE_SIZE)
    stream = scratch_ints(1)
    stream[0] = seed
    redeal(sample, sample[HANDS + seat], stream)


def bounds(rules: Any, state: Any, low: Any, high: Any) -> None:
    cards, nils = rules[CARDS], side_size(rules) * NIL_POINTS
    bids, tricks = scratch_ints(MAX_PLAYERS), scratch_ints(MAX_PLAYERS)
    in_play = state[MOVER] >= 0 and not _is_bidding(state)
    open_tricks = cards * in_play - _tally(rules, state, bids, tricks)
    later = state[HANDS_LEFT] - in_play  # the hands that could still go any way
    swing = later * (TRICK_POINTS * cards + nils)
    for seat in range(rules[PLAYERS]):
        worst, best, least, most = 0, 0, 0, 0
        if in_play:
            worst, best, least, most = _limits(rules, state, bids, tricks, open_tricks, seat)
        banked, points = state[TRICKS + seat] + tricks[seat], state[POINTS + seat]
        worst += points - swing - later * BAG_PENALTY * rules[COUNTS_BAGS]
        _write(rules, seat, banked, worst, state[CONTRACTS + seat] + least, low)
        most += state[CONTRACTS + seat] + later * (cards + 1)
        _write(rules, seat, banked + open_tricks + later * cards, points + best + swing, most, high)


def key(rules: Any, state: Any) -> int:
    return position_key(rules, state, trick_tallies(state), STATE_SIZE)


def wins(rules: Any, state: Any, won: Any) -> None:
    best, leaders = _lead(rules, state)
    for seat in range(rules[PLAYERS]):
        won[seat] = state[POINTS + seat] == best and leaders < rules[PLAYERS]


@kernel
def score_shares(rules: Any, state: Any, shares: Any, scores: Any) -> None:
    """Write the final scores for each row of ``shares``: the further tricks of each seat."""
    ended, players = scratch_ints(STATE_SIZE), rules[PLAYERS]
    for row in range(len(shares)):
        copy(state, ended, STATE_SIZE)
        for seat in range(players):
            cards = popcount(state[TAKEN + seat]) + shares[row, seat] * players
            ended[TAKEN + seat] = (1 << cards) - 1  # Only their number counts.
        _settle(rules, ended)
        for seat in range(players):
            tricks, points = ended[TRICKS + seat], ended[POINTS + seat]
            _write(rules, seat, tricks, points, ended[CONTRACTS + seat], scores[row])


@helper
def _write(rules: Any, seat: int, tricks: float, points: float, contracts: float, row: Any) -> None:
    row[rules[TRICKS_BLOCK] * rules[PLAYERS] + seat] = tricks
    row[rules[POINTS_BLOCK] * rules[PLAYERS] + seat] = points
    row[CONTRACT_BLOCK * rules[PLAYERS] + seat] = contracts


@helper
def _is_bidding(state: Any) -> bool:
    bidding: bool = state[MOVER] >= 0 and state[BIDS + state[MOVER]] == NO_BID
    return bidding


@helper
def _bid(rules: Any, state: Any, bid: int) -> None:
    state[BIDS + state[MOVER]] = bid
    state[MOVER] = next_seat(rules, state[MOVER])


@helper
def _finish_bidding(rules: Any, state: Any) -> None:
    while _is_bidding(state):
        _bid(rules, state, automatic_bid(rules, state, state[MOVER]))


@helper
def _tally(rules: Any, state: Any, bids: Any, tricks: Any) -> int:
    """Write each seat's bid and tricks in this hand. Returns the tricks played."""
    played = 0
    for seat in range(MAX_PLAYERS):
        bids[seat], tricks[seat] = state[BIDS + seat], tricks_in(rules, state[TAKEN + seat])
        played += tricks[seat]
    return played


@helper
def _add_playouts(rules: Any, state: Any, count: int, sums: Any) -> None:
    """Sum each seat's cards taken at both horizons, then its points, then its contract's value."""
    players, ready = rules[PLAYERS], scratch_ints(STATE_SIZE)
    bids, tricks = scratch_ints(MAX_PLAYERS), scratch_ints(MAX_PLAYERS)
    after_trick, after_hand = scratch_ints(MAX_PLAYERS), scratch_ints(MAX_PLAYERS)
    copy(state, ready, STATE_SIZE)
    _finish_bidding(rules, ready)
    _tally(rules, ready, bids, tricks)
    for number in range(count):
        play_out(rules, ready, number, after_trick, after_hand)
        open_soon, open_late = _untaken(rules, after_trick), _untaken(rules, after_hand)
        for seat in range(players):
            taken = popcount(after_trick[seat]) + popcount(after_hand[seat])
            sums[seat] += taken + open_soon + open_late
            tricks[seat] = tricks_in(rules, after_hand[seat]) + (open_late and open_late // players)
        for seat in range(players):
            contract, made = side_sum(rules, bids, seat), side_sum(rules, tricks, seat)
            sums[players + seat] += side_points(rules, state, bids, tricks, seat)
            sums[2 * players + seat] += contract_value(rules, contract, made)


@helper
def _add_all_tricks(rules: Any, state: Any, taken: Any, out: Any, start: int) -> None:
    for seat in range(rules[PLAYERS]):
        out[start + seat] += state[TRICKS + seat]
    if state[MOVER] >= 0:
        add_tricks(rules, state, taken, out, start)


@helper
def _untaken(rules: Any, taken: Any) -> int:
    tricks: int = rules[CARDS] - tricks_in(rules, taken[0] | taken[1] | taken[2] | taken[3])
    return tricks


@helper
def _limits(
    rules: Any, state: Any, bids: Any, tricks: Any, open_tricks: int, seat: int
) -> tuple[int, int, int, int]:
    """A side's fewest and most points in this hand, then the same for its contract's value."""
    contract, fewest = side_sum(rules, bids, seat), side_sum(rules, tricks, seat)
    most = fewest + open_tricks
    barely = min(max(fewest, contract), most)
    at_fewest = contract_points(rules, contract, fewest, state[BAGS + seat])
    at_barely = contract_points(rules, contract, barely, state[BAGS + seat])
    at_most = contract_points(rules, contract, most, state[BAGS + seat])
    # Past the contract, each trick adds a point, or takes off a penalty and adds its point.
    worst, best = min(at_fewest, at_most - (most - barely)), at_barely + (most - barely)
    for member in range(side_size(rules)):
        bid, taken = bids[seat ^ 2 * member], tricks[seat ^ 2 * member]
        worst += nil_points(rules, bid, taken + open_tricks)
        best += nil_points(rules, bid, taken)
    least = min(contract_value(rules, contract, fewest), contract_value(rules, contract, most))
    return worst, best, least, contract_value(rules, contract, barely)


@helper
def _lead(rules: Any, state: Any) -> tuple[int, int]:
    """The most points, and how many seats have them."""
    best, leaders = state[POINTS], 0
    for seat in range(rules[PLAYERS]):
        if state[POINTS + seat] > best:
            best, leaders = state[POINTS + seat], 0
        leaders += state[POINTS + seat] == best
    return best, leaders


@helper
def _settle(rules: Any, state: Any) -> None:
    bids, tricks = scratch_ints(MAX_PLAYERS), scratch_ints(MAX_PLAYERS)
    _tally(rules, state, bids, tricks)
    for seat in range(rules[PLAYERS]):
        contract, made = side_sum(rules, bids, seat), side_sum(rules, tricks, seat)
        state[TRICKS + seat] += tricks[seat]
        state[POINTS + seat] += side_points(rules, state, bids, tricks, seat)
        state[CONTRACTS + seat] += contract_value(rules, contract, made)
        state[BAGS + seat] = (state[BAGS + seat] + max(made - contract, 0)) % BAG_LIMIT
        state[BIDS + seat] = 0
    best, leaders = _lead(rules, state)
    end_hand(state, best >= rules[TARGET] and leaders == side_size(rules))
