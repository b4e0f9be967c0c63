"""A card table as SVG: the hands around it, clockwise from the top, and the trick between them."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ..palette import SEAT_COLOURS
from .faces import CHALK, FAINT_CHALK, FELT, HEIGHT, INK, WELL, WIDTH, Card, Suit, face, outline

_TABLE_WIDTH, _MARGIN, _LINE, _NAME_LINE, _GAP = 420, 8, 15, 24, 2
_ROW = HEIGHT + _GAP
_ROUND = _TABLE_WIDTH - 2 * _MARGIN
_SIDE_COLUMNS, _SIDE_LETTERS = 5, 21
_SIDE = _SIDE_COLUMNS * (WIDTH + _GAP)
_TRICK_SCALE, _WELL_SIZE = 1.35, 132
# Toward each seat from the middle of the table.
_BEARINGS = {3: ((0, -1), (1, 0), (-1, 0)), 4: ((0, -1), (1, 0), (0, 1), (-1, 0))}


class Seat(NamedTuple):
    """``card`` is what it has played to the trick."""

    name: str
    notes: str
    hand: Sequence[Card]
    card: Card | None


class CardTable(NamedTuple):
    """``taker`` is the seat that wins the trick, once that is whole."""

    heading: str
    seats: Sequence[Seat]
    hand_size: int
    mover: int
    taker: int | None
    suits: Mapping[str, Suit]


def draw_svg(table: CardTable, marks: Mapping[str, str]) -> str:
    """The table, with some cards marked as ``made`` or ``instead``. It needs no style sheet."""
    end_height = _NAME_LINE + _LINE + _ROW
    side_height = _NAME_LINE + 2 * _LINE + _ROW * -(-table.hand_size // _SIDE_COLUMNS)
    side_height = max(side_height, _WELL_SIZE + 2 * _MARGIN)
    sides_top = 2 * _LINE + end_height + _MARGIN
    bottom_top = sides_top + side_height + _GAP
    height = bottom_top + _MARGIN + (end_height if len(table.seats) == 4 else 0)
    key = {letter: suit for letter, suit in table.suits.items() if suit.word}
    height += _NAME_LINE * bool(key)
    middle = sides_top + side_height // 2

    parts = [
        f'<rect x="{-_TABLE_WIDTH // 2}" width="{_TABLE_WIDTH}" height="{height}" rx="14" '
        f'fill="{FELT}"/><circle cy="{middle}" r="{_WELL_SIZE // 2}" fill="{WELL}"/>',
        f'<text y="20" font-size="14" fill="{CHALK}">{table.heading}</text>',
        *_key(key, height - _LINE),
    ]
    for number, (east, south) in enumerate(_BEARINGS[len(table.seats)]):
        top = (sides_top, bottom_top, 2 * _LINE)[south]
        seat = "".join(_seat(table, number, marks, is_side=bool(east)))
        parts.append(_at(east * (_ROUND - _SIDE) / 2, top, seat))
        if card := table.seats[number].card:
            rim = _rim(number) if number == table.taker else _mark(marks.get(card.name), number)
            played = f'<g transform="scale({_TRICK_SCALE})">{face(card)}{rim}</g>'
            parts.append(_at(38 * east, middle + 34 * south, played, f'data-played="{card.name}"'))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{-_TABLE_WIDTH // 2} 0 {_TABLE_WIDTH} '
        f'{height}" width="{_TABLE_WIDTH}" role="img" aria-label="{_in_words(table)}" '
        f'font-family="sans-serif" text-anchor="middle">{"".join(parts)}</svg>'
    )


def _seat(
    table: CardTable, number: int, marks: Mapping[str, str], *, is_side: bool
) -> Iterator[str]:
    """A name, notes and a hand, hanging from the origin. A page may put in the player's name."""
    seat, left = table.seats[number], -_SIDE // 2
    ring = f' stroke="{CHALK}" stroke-width="2.5"' if number == table.mover else ""
    yield (
        f'<circle cx="{left + 11}" cy="12" r="10" fill="{SEAT_COLOURS[number]}"{ring}/>'
        f'<g font-size="14" font-weight="bold"><text x="{left + 11}" y="17" fill="{INK}">'
        f"{seat.name.split()[-1]}</text>"
        f'<text x="{left + 26}" y="17" text-anchor="start" fill="{CHALK}" data-name="{number}">'
        "</text></g>"
    )
    notes = textwrap.wrap(seat.notes, _SIDE_LETTERS) if is_side else [seat.notes]
    for line, note in enumerate(notes):
        place = f'x="{left + 1}" y="{_NAME_LINE + 11 + line * _LINE}" text-anchor="start"'
        yield f'<text {place} font-size="13" fill="{FAINT_CHALK}">{note}</text>'
    columns = _SIDE_COLUMNS if is_side else max(len(seat.hand), 1)
    pitch = min(WIDTH + _GAP, _ROUND / columns)
    top = _NAME_LINE + _LINE * len(notes) + _ROW // 2
    for at, card in enumerate(seat.hand):
        row, column = divmod(at, columns)
        shapes = face(card) + _mark(marks.get(card.name), number)
        x = (column - (columns - 1) / 2) * pitch
        yield _at(x, top + row * _ROW, shapes, f'data-held="{card.name}"')


def _key(suits: Mapping[str, Suit], y: int) -> Iterator[str]:
    """Each suit's shape, with the letter that it has in a move, and its name."""
    for at, (letter, suit) in enumerate(suits.items()):
        shapes = (
            f'<circle r="10" fill="{CHALK}"/><path d="{suit.path}" fill="{suit.colour}"/>'
            f'<text x="14" y="4" text-anchor="start" font-size="13" fill="{FAINT_CHALK}">'
            f"{letter} {suit.word}</text>"
        )
        yield _at(_ROUND * (at / len(suits) - 0.5) + 2 * _MARGIN, y, shapes, 'data-key=""')


def _mark(kind: str | None, seat: int) -> str:
    if kind == "instead":
        dashes = f'fill="none" stroke="{INK}" stroke-width="3" stroke-dasharray="4 3"'
        return outline('fill="none" stroke="#ff8a3c" stroke-width="3"') + outline(dashes)
    return _rim(seat) if kind == "made" else ""


def _rim(seat: int) -> str:
    return outline(f'fill="none" stroke="{SEAT_COLOURS[seat]}" stroke-width="3.5"')


def _at(x: float, y: float, shapes: str, attributes: str = "") -> str:
    return f'<g transform="translate({x:g} {y:g})" {attributes}>{shapes}</g>'


def _in_words(table: CardTable) -> str:
    seats = (
        f"{seat.name} holds {' '.join(card.name for card in seat.hand) or 'nothing'}"
        + (f" and plays {seat.card.name}" if seat.card else "")
        for seat in table.seats
    )
    return ". ".join([table.heading, *seats])
