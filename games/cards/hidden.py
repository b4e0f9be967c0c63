"""Dealing the unseen cards again, uniformly among the deals that agree with the play so far."""

from typing import Any

from socialpref.rules.jit import helper
from socialpref.rules.primitives import popcount, random_float, scratch_floats, scratch_ints

from .deck import DECK_SIZE
from .layout import DECK, GONE, HANDS, LACKS, MAX_PLAYERS
from .tricks import list_cards

_STOCK = MAX_PLAYERS  # The cards that were never dealt are one more hand.
_HOLDERS = MAX_PLAYERS + 1
_MOST_COUNTS = 11**3 * 13  # Three unseen hands of 10 cards, and 12 in the stock.


@helper
def redeal(state: Any, seen: int, stream: Any) -> None:
    """Deal again, in place, all but the cards in ``seen``, which must include a whole hand.

    Each card goes to a holder in proportion to the number of ways to finish the deal from there.
    Until somebody has shown out, that is in proportion to the vacancies in their hand.
    """
    unseen = state[DECK] & ~state[GONE] & ~seen
    cards, vacancies, lacks = (
        scratch_ints(DECK_SIZE),
        scratch_ints(_HOLDERS),
        scratch_ints(_HOLDERS),
    )
    count = list_cards(unseen, cards)
    vacancies[_STOCK], lacks[_STOCK] = count, 0
    restricted = 0
    for seat in range(MAX_PLAYERS):
        vacancies[seat] = popcount(state[HANDS + seat] & unseen)
        vacancies[_STOCK] -= vacancies[seat]
        lacks[seat] = state[LACKS + seat] & unseen if vacancies[seat] else 0
        restricted |= lacks[seat]
        state[HANDS + seat] &= seen

    ways, strides = scratch_floats(_MOST_COUNTS), scratch_ints(_HOLDERS)
    entry = _count_deals(cards, vacancies, lacks, strides, ways) if restricted else 0
    for left in range(count, 0, -1):
        card = cards[left - 1]
        chosen, drawn = _STOCK, random_float(stream) * (ways[entry] if restricted else left)
        for holder in range(_HOLDERS):
            if vacancies[holder] and not lacks[holder] >> card & 1:
                weight = ways[entry - strides[holder]] if restricted else vacancies[holder]
                if weight and drawn >= 0:
                    chosen = holder
                    drawn -= weight
        vacancies[chosen] -= 1
        if restricted:
            entry -= strides[chosen]
        if chosen != _STOCK:
            state[HANDS + chosen] |= 1 << card


@helper
def _count_deals(cards: Any, vacancies: Any, lacks: Any, strides: Any, ways: Any) -> int:
    """Count the deals of the first cards for every share of them that fits in ``vacancies``.

    A share is a number for each holder, and is filed under its dot product with ``strides``.
    Returns the entry for all of ``vacancies``.
    """
    share = scratch_ints(_HOLDERS)
    entries = 1
    for holder in range(_HOLDERS):
        share[holder], strides[holder] = 0, entries
        entries *= vacancies[holder] + 1
    ways[0] = 1
    dealt = 0
    for entry in range(1, entries):
        digit = 0
        while share[digit] == vacancies[digit]:
            dealt -= share[digit]
            share[digit] = 0
            digit += 1
        share[digit] += 1
        dealt += 1
        total = 0.0
        for holder in range(_HOLDERS):
            if share[holder] and not lacks[holder] >> cards[dealt - 1] & 1:
                total += ways[entry - strides[holder]]
        ways[entry] = total
    return entries - 1
