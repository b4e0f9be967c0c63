"""The kernels of Hearts. Points are penalties here, until ``_score`` turns them round."""

from typing import Any

from socialpref.rules.jit import helper
from socialpref.rules.kernels import CHANCE, OVER
from socialpref.rules.primitives import copy, mix, popcount, random_word, scratch_ints

from .deck import HEARTS, only
from .hidden import redeal
from .layout import (
    DECK,
    HANDS,
    HANDS_DONE,
    HANDS_LEFT,
    LACKS,
    LEADER,
    MAX_PLAYERS,
    MOVER,
    OPENING,
    OWN_CONSTANTS,
    OWN_STATE,
    PLAYED,
    PLAYERS,
    TABLE,
    TAKEN,
    TARGET,
)
from .measures import (
    LEAD_RANK,
    OWN_CONTROLS,
    pair_measures,  # noqa: F401 (a kernel)
    write_controls,
    write_measures,
)
from .playouts import pick, play_out, playout_count
from .tricks import (
    deal_card,
    end_hand,
    held,
    legal_cards,
    list_cards,
    mover,  # noqa: F401 (a kernel)
    next_seat,
    play_card,
    position_key,
)

QUEEN, JACK = only("SQ"), only("DJ")
PENALTIES = HEARTS | QUEEN
QUEEN_POINTS, JACK_POINTS, NO_TRICK_POINTS = 13, -10, -5
ROTATING = -1

# PASS_OFFSET: how many seats to the left cards go, or ROTATING. The next three are switches.
PASS_SIZE, PASS_OFFSET, MOON, NO_TRICK_BONUS, SCORES_OTHERS, BONUS_CARD = range(
    OWN_CONSTANTS, OWN_CONSTANTS + 6
)
# Chosen cards stay in the hand until everyone has chosen, and in PASSED until the hand is over.
PASSING, POINTS = OWN_STATE, OWN_STATE + 1
PASSED = POINTS + MAX_PLAYERS
STATE_SIZE = PASSED + MAX_PLAYERS


def moves(rules: Any, state: Any, found: Any) -> int:
    if state[PASSING]:
        return list_cards(_passable(state), found)
    return list_cards(legal_cards(rules, state), found)


def play(rules: Any, state: Any, move: int, child: Any) -> None:
    copy(state, child, STATE_SIZE)
    if child[MOVER] == CHANCE:
        if deal_card(rules, child, move):
            child[MOVER] = 0
            child[PASSING] = _pass_offset(rules, child) != 0
            if not child[PASSING]:
                _find_leader(rules, child)
    elif child[PASSING]:
        _pass_card(rules, child, 1 << move)
    elif play_card(rules, child, move):
        _settle(rules, child)


def evaluate(rules: Any, state: Any, scores: Any) -> None:
    after_trick, after_hand = scratch_ints(MAX_PLAYERS), scratch_ints(MAX_PLAYERS)
    points = scratch_ints(MAX_PLAYERS)
    count, players = playout_count(rules, state), rules[PLAYERS]
    for seat in range(players):
        points[seat] = 2 * count * state[POINTS + seat]
    shared = 0
    for number in range(count if state[MOVER] >= 0 else 0):
        _play_out(rules, state, number, after_trick, after_hand)
        shared += _add_points(rules, state, after_trick, points)
        shared += _add_points(rules, state, after_hand, points)
    total = shared
    for seat in range(players):
        total += points[seat]
    for seat in range(players):  # Sums stay whole until this division.
        score = _score(rules, points[seat] * players + shared, total * players)
        scores[seat] = score / (2 * count * players)


def measures(rules: Any, state: Any, count: int, out: Any) -> None:
    write_measures(rules, state, count, out, _play_out, _add_scores)


def controls(rules: Any, state: Any, move: int, out: Any) -> None:
    """To pass a card is no lead, so only its own two controls describe it."""
    write_controls(state, move, out)
    out[OWN_CONTROLS] = 0 if state[PASSING] else _penalty(1 << move)
    out[OWN_CONTROLS + 1] = out[OWN_CONTROLS + 2] = 0
    if state[PASSING]:
        out[OWN_CONTROLS + 1], out[OWN_CONTROLS + 2] = out[LEAD_RANK], _penalty(1 << move)
        for control in range(OWN_CONTROLS):
            out[control] = 0


def sample_hidden(rules: Any, state: Any, seat: int, seed: int, sample: Any) -> None:
    copy(state, sample, STATE_SIZE)
    stream = scratch_ints(1)
    stream[0] = seed
    redeal(sample, sample[HANDS + seat] | sample[PASSED + seat], stream)
    offset = 0 if sample[PASSING] else _pass_offset(rules, sample)
    for giver in range(rules[PLAYERS]):
        holder = (giver + offset) % rules[PLAYERS]
        if seat not in (giver, holder):
            cards, count = (
                sample[HANDS + holder] | sample[PLAYED + holder],
                popcount(sample[PASSED + giver]),
            )
            sample[PASSED + giver] = 0
            for _ in range(count):
                sample[PASSED + giver] |= pick(cards & ~sample[PASSED + giver], random_word(stream))


def bounds(rules: Any, state: Any, low: Any, high: Any) -> None:
    players, deck, hands = rules[PLAYERS], state[DECK], state[HANDS_LEFT]
    live = deck if state[MOVER] == CHANCE else held(state) | state[TABLE]
    everything, later = _penalty(deck), max(hands - 1, 0)
    jack = JACK_POINTS * popcount(deck & rules[BONUS_CARD])
    bonus = NO_TRICK_POINTS * rules[NO_TRICK_BONUS]
    moon = rules[MOON] and state[MOVER] != OVER

    scorers = carried = 0
    for seat in range(players):
        scorers += (state[TAKEN + seat] & PENALTIES) != 0
        carried += state[POINTS + seat]
    least_total = carried + hands * (everything + jack + bonus * (players - 1))
    moons = (later + (scorers < 2)) * moon
    most_total = carried + hands * (everything + jack) + moons * everything * (players - 2)

    for seat in range(players):
        taken = state[TAKEN + seat]
        banked = _penalty(taken)
        rivals = scorers - (banked != 0)
        least = 0 if moon and not rivals else banked
        most = everything if moon and not banked and rivals < 2 else banked + _penalty(live)
        least += jack * (((taken | live) & JACK) != 0) + (bonus if live and not taken else 0)
        most += jack * ((taken & JACK) != 0)
        least += state[POINTS + seat] + later * (jack + bonus)
        most += state[POINTS + seat] + later * everything
        low[seat], high[seat] = _score(rules, most, least_total), _score(rules, least, most_total)


def key(rules: Any, state: Any) -> int:
    tallies = 0
    for seat in range(MAX_PLAYERS):
        taken = state[TAKEN + seat]
        bonuses = 2 * popcount(taken & rules[BONUS_CARD]) + (rules[NO_TRICK_BONUS] & (taken != 0))
        tallies = tallies << 8 | 4 * _penalty(taken) + bonuses
    return position_key(rules, state, tallies, STATE_SIZE if state[PASSING] else PASSED)


@helper
def _score(rules: Any, own_points: int, all_points: int) -> int:
    return all_points - own_points if rules[SCORES_OTHERS] else -own_points


@helper
def _penalty(cards: int) -> int:
    points: int = popcount(cards & HEARTS) + QUEEN_POINTS * popcount(cards & QUEEN)
    return points


@helper
def _add_points(rules: Any, state: Any, taken: Any, points: Any) -> int:
    """Add what each seat's ``taken`` cards cost it. Returns the points that nobody has yet."""
    penalties, left = state[DECK] & PENALTIES, state[DECK]
    shot = False
    for seat in range(rules[PLAYERS]):
        left &= ~taken[seat]
        shot |= rules[MOON] != 0 and taken[seat] & penalties == penalties
    for seat in range(rules[PLAYERS]):
        points[seat] += _penalty(penalties & ~taken[seat] if shot else taken[seat])
        points[seat] += JACK_POINTS * popcount(taken[seat] & rules[BONUS_CARD])
        if not (left or taken[seat] or shot):
            points[seat] += NO_TRICK_POINTS * rules[NO_TRICK_BONUS]
    open_points: int = _penalty(left) + JACK_POINTS * popcount(left & rules[BONUS_CARD])
    return open_points


@helper
def _add_scores(rules: Any, state: Any, taken: Any, out: Any, start: int) -> None:
    players, points = rules[PLAYERS], scratch_ints(MAX_PLAYERS)
    for seat in range(players):
        points[seat] = state[POINTS + seat]
    shared = total = _add_points(rules, state, taken, points) if state[MOVER] >= 0 else 0
    for seat in range(players):
        total += points[seat]
    for seat in range(players):
        score = _score(rules, points[seat] * players + shared, total * players)
        out[start + seat] += score / players


@helper
def _play_out(rules: Any, state: Any, number: int, after_trick: Any, after_hand: Any) -> None:
    """``play_out``, after any cards that are still to pass have been chosen at random."""
    ready, stream = scratch_ints(STATE_SIZE), scratch_ints(1)
    copy(state, ready, STATE_SIZE)
    stream[0] = mix(number, 0)
    while ready[PASSING]:
        _pass_card(rules, ready, pick(_passable(ready), random_word(stream)))
    play_out(rules, ready, number, after_trick, after_hand)


@helper
def _settle(rules: Any, state: Any) -> None:
    taken, points = scratch_ints(MAX_PLAYERS), scratch_ints(MAX_PLAYERS)
    for seat in range(MAX_PLAYERS):
        taken[seat], points[seat] = state[TAKEN + seat], state[POINTS + seat]
    _add_points(rules, state, taken, points)
    decided = False
    for seat in range(MAX_PLAYERS):
        state[POINTS + seat], state[PASSED + seat] = points[seat], 0
        decided |= points[seat] >= rules[TARGET]
    end_hand(state, decided)


@helper
def _pass_offset(rules: Any, state: Any) -> Any:
    """A rotation goes left, right, across if there are four, and then keeps."""
    if rules[PASS_OFFSET] != ROTATING:
        return rules[PASS_OFFSET]
    players = rules[PLAYERS]
    turn = state[HANDS_DONE] % players
    return 0 if turn == players - 1 else (1, players - 1, 2)[turn]


@helper
def _passable(state: Any) -> int:
    cards: int = state[HANDS + state[MOVER]] & ~state[PASSED + state[MOVER]]
    return cards


@helper
def _pass_card(rules: Any, state: Any, bit: int) -> None:
    state[PASSED + state[MOVER]] |= bit
    if popcount(state[PASSED + state[MOVER]]) < rules[PASS_SIZE]:
        return
    state[MOVER] = next_seat(rules, state[MOVER])
    if state[MOVER] == 0:
        offset = _pass_offset(rules, state)
        for giver in range(rules[PLAYERS]):
            state[HANDS + giver] ^= state[PASSED + giver]
            state[HANDS + (giver + offset) % rules[PLAYERS]] ^= state[PASSED + giver]
        state[PASSING] = False
        _find_leader(rules, state)


@helper
def _find_leader(rules: Any, state: Any) -> None:
    for seat in range(rules[PLAYERS]):
        if state[HANDS + seat] & rules[OPENING]:
            state[MOVER] = state[LEADER] = seat
        else:
            state[LACKS + seat] = rules[OPENING]
