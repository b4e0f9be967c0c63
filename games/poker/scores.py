"""What each seat wins or loses, in chips: exactly at the end of a hand, and roughly before.

Until the end, those who are still in share each pot by their odds. A bet raises the bettor's odds
and lowers those of whoever must answer it, whatever the cards. So a bluff is no gift.
"""

from typing import Any

from socialpref.rules.jit import helper
from socialpref.rules.kernels import OVER
from socialpref.rules.primitives import scratch_floats, scratch_ints

from .betting import is_live, owed, second_highest
from .hands import DEALS, rank_of
from .layout import (
    AGGRESSOR,
    BOARD,
    DEAD,
    EQUITY,
    HOLE,
    HUNDREDTHS,
    IS_VEILED,
    MAX_PLAYERS,
    MOVER,
    NOBODY,
    PAID,
    PLAYERS,
    RAISES,
    STACK,
    UNKNOWN,
    at,
)

# With these odds against them, a hand of unknown strength just breaks even on calling the pot.
_PRESSURE = 2.0
_RISK = 1.5  # Much less would make the usual reluctance to bet look like care for every rival.
_DOUBT = 0.15  # It is added to the chances of winning and losing, as rivals' hands are not random.


@helper
def write_scores(state: Any, scores: Any) -> None:
    is_showdown = state[MOVER] == OVER and not state[IS_VEILED]
    matched, claims = second_highest(state, PAID), scratch_floats(MAX_PLAYERS)
    for seat in range(state[PLAYERS]):
        scores[seat] = -state[at(seat, DEAD)] - min(state[at(seat, PAID)], matched)
        claims[seat] = _shown_rank(state, seat) if is_showdown else _odds(state, seat)
    _share_pots(state, claims, is_showdown, scores)
    if state[MOVER] >= 0 and state[AGGRESSOR] != NOBODY:
        scores[state[AGGRESSOR]] -= _risk(state, state[AGGRESSOR]) * _chips_up_to(state, matched)
    for seat in range(state[PLAYERS]):
        scores[seat] /= HUNDREDTHS


@helper
def win_chance(state: Any, seat: int) -> float:
    """Against one random hand; a half if the seat's cards are not known."""
    points = state[at(seat, EQUITY)]
    return 0.5 if points == UNKNOWN else float(points / (2 * DEALS))


@helper
def _share_pots(state: Any, claims: Any, best_takes_all: bool, scores: Any) -> None:
    """Add each seat's share of the main pot, and of every side pot that it has a part in."""
    players, matched, reach = state[PLAYERS], second_highest(state, PAID), scratch_ints(MAX_PLAYERS)
    furthest = 0
    for seat in range(players):
        covered = min(state[at(seat, PAID)] + state[at(seat, STACK)], matched)
        reach[seat] = covered if is_live(state, seat) else -1
        furthest = max(furthest, reach[seat])
    level, shared = -1, 0
    while level < furthest:
        below, level = level, furthest
        for seat in range(players):
            level = reach[seat] if below < reach[seat] < level else level
        chips = _chips_up_to(state, level if level < furthest else matched) - shared
        shared += chips
        best = total = 0.0
        for seat in range(players):
            best = max(best, claims[seat] * (reach[seat] >= level))
        least = best if best_takes_all else 0
        for seat in range(players):
            total += claims[seat] * (reach[seat] >= level and claims[seat] >= least)
        for seat in range(players):
            if reach[seat] >= level and claims[seat] >= least:
                scores[seat] += chips * (claims[seat] / total)


@helper
def _chips_up_to(state: Any, level: int) -> int:
    chips = 0
    for seat in range(state[PLAYERS]):
        chips += state[at(seat, DEAD)] + min(state[at(seat, PAID)], level)
    return chips


@helper
def _shown_rank(state: Any, seat: int) -> float:
    """Cards that are not known were mucked, so they lose to any that are."""
    hole = state[at(seat, HOLE)]
    return float(rank_of(hole | state[BOARD]) if hole else 1)


@helper
def _odds(state: Any, seat: int) -> float:
    chance = win_chance(state, seat)
    odds = (chance + _DOUBT) / (1 - chance + _DOUBT)
    odds *= _PRESSURE if seat == state[AGGRESSOR] else 1
    return odds / _PRESSURE if owed(state, seat) else odds


@helper
def _risk(state: Any, bettor: int) -> float:
    """The share of the pot that an open bet may lose to a better hand. Each raise adds as much."""
    return float(_RISK * state[RAISES] * (1 - win_chance(state, bettor)))
