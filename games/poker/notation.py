"""Poker's moves, amounts and cards, as people write them."""

import re
from functools import lru_cache
from typing import Any

from socialpref.base.errors import InputError, quote

from ..cards.deck import NAMES, cards_in, plain, read_card
from .layout import CALL, CHECK, FIRST_WAGER, FOLD, HUNDREDTHS, amount_of, wager

MAX_CHIPS = 10**12

_WORDS = {FOLD: "fold", CHECK: "check", CALL: "call"}
_WORDS |= {card: name[1] + name[0].lower() for card, name in NAMES.items()}
_CODES = {word: code for code, word in _WORDS.items()}
_WAGER = re.compile(r"(bet|raise)\s*(?:to)?\s*([0-9]{1,13}(?:\.[0-9]{1,2})?)(-bb)?")


def move_name(code: int) -> str:
    if code < FIRST_WAGER:
        return _WORDS[code]
    return f"{'raise to' if code % 2 else 'bet'} {chips(amount_of(code))}"


def move_code(name: str, big_blind: int) -> int | None:
    """``bet 300-bb`` takes the big blind off, for logs that count it in and do not state it."""
    if name in _CODES:
        return _CODES[name]
    if found := _WAGER.fullmatch(name.lower()):
        amount = round(float(found[2]) * HUNDREDTHS) - big_blind * bool(found[3])
        return wager(max(amount, 0), found[1] == "raise")
    return _CODES.get(name.lower(), read_card(name))


def hundredths(amount: Any, what: str) -> int:
    if isinstance(amount, bool) or not isinstance(amount, int | float):
        raise InputError(f"{what} must be a number, not {quote(amount)}")
    if not 0 <= amount <= MAX_CHIPS:
        raise InputError(f"{what} must be from 0 to {MAX_CHIPS:,}, not {quote(amount)}")
    if abs(amount - round(amount, 2)) > 1e-9:
        raise InputError(f"{what} may have two decimals at most, not {amount}")
    return round(amount * HUNDREDTHS)


def chips(amount: int, separator: str = "") -> str:
    """Write an amount that is given in hundredths."""
    whole, part = divmod(amount, HUNDREDTHS)
    return f"{whole:{separator}}.{part:02}" if part else f"{whole:{separator}}"


@lru_cache(maxsize=4096)
def read_cards(written: str) -> tuple[int, ...]:
    """Read ``AhKd`` or ``Ah Kd``. A card with a question mark is unknown, and is left out."""
    text = plain(written)
    pairs = [text[start : start + 2] for start in range(0, len(text), 2)]
    cards = [read_card(pair) for pair in pairs if "?" not in pair]
    if None in cards:
        raise InputError(f"{quote(written)} are no cards; write them as AhKd")
    return tuple(card for card in cards if card is not None)


def write_cards(cards: int) -> str:
    """The highest first."""
    return "".join(_WORDS[card] for card in by_rank(cards))


def by_rank(cards: int) -> list[int]:
    return sorted(cards_in(cards), key=lambda card: (card % 16, card), reverse=True)
