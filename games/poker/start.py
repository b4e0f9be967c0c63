"""The first position of a hand: its stacks, forced bets and hole cards."""

from collections.abc import Mapping
from typing import Any

from socialpref.base.arrays import Ints
from socialpref.base.errors import InputError, quote
from socialpref.base.specs import check_range, convert
from socialpref.rules.jit import kernel

from . import layout
from .betting import open_betting
from .layout import BET, DEAD, HOLE, NOBODY, PAID, SEAT_SIZE, SEATS, STACK
from .notation import hundredths, read_cards, write_cards

_KEYS = "stacks", "blinds", "antes", "ante_trimming", "min_bet", "first", "cards", "shown"


def write_start(setup: Mapping[str, Any], players: int, state: Ints) -> None:
    """``setup`` must have its stacks, blinds and antes. ``docs/poker.md`` describes its keys."""
    if unknown := [key for key in setup if key not in _KEYS]:
        raise InputError(f"poker's setup has no {quote(unknown[0])}; it takes {', '.join(_KEYS)}")
    stacks, blinds, antes = (
        [hundredths(each, f"each of the {key}") for each in _by_seat(setup, key, players)]
        for key in ("stacks", "blinds", "antes")
    )
    if not all(stacks):
        raise InputError("every seat needs chips to be dealt in")
    min_bet = hundredths(setup["min_bet"], "min_bet") if "min_bet" in setup else max(blinds[:2])
    if not min_bet or not any(blinds + antes):
        raise InputError("a hand needs blinds, or else antes and a min_bet")

    antes = [*map(min, antes, stacks)]
    is_trimmed = convert(setup.get("ante_trimming", False), bool, "ante_trimming")
    if is_trimmed:  # Antes are then matched like bets, so a short one wins only its like.
        antes = [min(ante, sorted(antes)[-2]) for ante in antes]
    bets = [
        min(blind, stack - ante) for blind, stack, ante in zip(blinds, stacks, antes, strict=True)
    ]
    dealt, holes = _holes(setup, players)
    seats = state[SEATS:].reshape(players, SEAT_SIZE).T
    seats[BET] = seats[PAID] = bets
    seats[PAID if is_trimmed else DEAD] += antes
    seats[STACK] = stacks - seats[PAID] - seats[DEAD]
    seats[HOLE] = holes
    state[layout.PLAYERS], state[layout.LIVE] = players, (1 << players) - 1
    state[layout.MIN_BET], state[layout.INITIATIVE] = min_bet, NOBODY
    state[layout.KNOWS_THE_DEAL] = all(dealt)

    first = convert(setup.get("first", first_to_act(bets)), int, "first")
    check_range("first", first, 0, players - 1)
    _open(state, first)


def first_to_act(blinds: list[Any]) -> int:
    """The seat after the largest blind or straddle."""
    return (max(range(len(blinds)), key=lambda seat: (blinds[seat], seat)) + 1) % len(blinds)


def _holes(setup: Mapping[str, Any], players: int) -> tuple[list[int], list[int]]:
    """Each seat's cards, or 0: those known from the deal, and then with those that were shown."""
    dealt, shown = ([*map(_hole, _by_seat(setup, key, players))] for key in ("cards", "shown"))
    holes, seen = [first or second for first, second in zip(dealt, shown, strict=True)], 0
    for hole, later in zip(holes, shown, strict=True):
        if later not in (0, hole):
            raise InputError(f"a seat is dealt {write_cards(hole)}, but shows {write_cards(later)}")
        if hole & seen:
            raise InputError(f"{write_cards(hole & seen)} is dealt twice")
        seen |= hole
    return dealt, holes


def _hole(written: Any) -> int:
    cards = () if written is None else read_cards(str(written))
    if len(cards) > 2 or len({*cards}) < len(cards):
        raise InputError(f"{quote(written)} is no hand in hold'em, which is two different cards")
    return sum(1 << card for card in cards) if len(cards) == 2 else 0


def _by_seat(setup: Mapping[str, Any], key: str, players: int) -> list[Any]:
    values = setup.get(key, [None] * players)
    if not isinstance(values, list | tuple) or len(values) != players:
        raise InputError(f"{key} must be a list with one for each of the {players} seats")
    return list(values)


@kernel
def _open(state: Ints, first: int) -> None:
    open_betting(state, first)
