"""A poker table as text and as SVG: the seats clockwise from the top right, around the board."""

from collections.abc import Iterator, Mapping

from ..cards.deck import NAMES
from ..cards.faces import CHALK, FAINT_CHALK, FELT, FRENCH_SUITS, INK, WELL, Card, face, outline
from ..palette import SEAT_COLOURS
from .notation import chips, move_name
from .table import Seat, Table

_WIDTH, _MARGIN, _LINE = 420, 8, 18
_PLATE_WIDTH, _PLATE_HEIGHT, _GAP = 134, 66, 6
_CARD_PITCH = 25
_STREETS = "Before the flop", "Flop", "Turn", "River"
_MARKS = {"made": "Played", "instead": "Instead"}


def as_text(table: Table) -> str:
    board = " ".join(map(move_name, table.board)) or "none"
    lines = [f"pot {chips(table.pot, ',')}; board {board}"]
    for number, seat in enumerate(table.seats):
        hole = "".join(map(move_name, seat.hole)) or "????"
        notes = filter(None, [f"stack {chips(seat.stack, ',')}", _status(seat)])
        lines.append(f"seat {number}: {hole}, {', '.join(notes)}")
    return "\n".join(lines)


def as_svg(table: Table, marks: Mapping[str, str], results: list[str]) -> str:
    """``results`` has a word for each seat once the hand is over. It needs no style sheet."""
    rows = -(-len(table.seats) // 2)
    middle = _MARGIN + max(rows, 2) * (_PLATE_HEIGHT + _GAP) // 2
    moves = [f"{word}: {move}" for kind, word in _MARKS.items() for move in _marked(marks, kind)]
    height = 2 * middle + _LINE * bool(moves)
    parts = [
        f'<rect x="{-_WIDTH // 2}" width="{_WIDTH}" height="{height}" rx="14" fill="{FELT}"/>',
        _text(0, middle - 30, _STREETS[table.street], FAINT_CHALK),
        *_cards(table.board, -_CARD_PITCH * (len(table.board) - 1) / 2, middle - 3),
        _text(0, middle + 32, f"Pot {chips(table.pot, ',')}", CHALK),
        _text(0, height - 10, " · ".join(moves), CHALK),
    ]
    for number in range(len(table.seats)):
        is_right = number < rows
        row = number if is_right else 2 * rows - 1 - number
        left = _WIDTH // 2 - _MARGIN - _PLATE_WIDTH if is_right else _MARGIN - _WIDTH // 2
        top = middle + (row - rows / 2) * (_PLATE_HEIGHT + _GAP) + _GAP / 2
        plate = "".join(_plate(table, number, results))
        parts.append(f'<g transform="translate({left} {top:g})">{plate}</g>')
    label = as_text(table).replace("\n", ". ")
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{-_WIDTH // 2} 0 {_WIDTH} {height}" '
        f'width="{_WIDTH}" role="img" aria-label="{label}" font-family="sans-serif" '
        f'text-anchor="middle">{"".join(parts)}</svg>'
    )


def _plate(table: Table, number: int, results: list[str]) -> Iterator[str]:
    """One seat, hanging from its top left corner. A page may put in the player's name."""
    seat = table.seats[number]
    rim = f' stroke="{CHALK}" stroke-width="2"' if number == table.mover else ""
    yield (
        f'<g opacity="{1 if seat.is_live else 0.55}">'
        f'<rect width="{_PLATE_WIDTH}" height="{_PLATE_HEIGHT}" rx="8" fill="{WELL}"{rim}/>'
        f'<circle cx="13" cy="14" r="9" fill="{SEAT_COLOURS[number]}"/>'
        f'<g font-size="13" font-weight="bold"><text x="13" y="18.5" fill="{INK}">{number}</text>'
        f'<text x="26" y="18.5" text-anchor="start" fill="{CHALK}" data-name="{number}"></text></g>'
    )
    yield from _cards(seat.hole, 17, 44)
    if seat.is_live and not seat.hole:
        back = outline(f'fill="#7a8fb5" stroke="{CHALK}"')
        yield from (f'<g transform="translate({x} 44)">{back}</g>' for x in (17, 17 + _CARD_PITCH))
    note = results[number] if results else _status(seat)
    yield f'<g text-anchor="start">{_text(59, 40, chips(seat.stack, ","), FAINT_CHALK)}'
    yield f"{_text(59, 57, note, '#ffd479' if seat.is_live else CHALK)}</g></g>"
    if number == len(table.seats) - 1:
        button = f'<circle cx="{_PLATE_WIDTH}" cy="33" r="8" fill="{CHALK}"/>'
        yield button + _text(_PLATE_WIDTH, 37.5, "D", INK)


def _status(seat: Seat) -> str:
    if not seat.is_live:
        return "folded"
    return f"bet {chips(seat.bet, ',')}" if seat.bet else "" if seat.stack else "all in"


def _marked(marks: Mapping[str, str], kind: str) -> list[str]:
    return [move for move, each in marks.items() if each == kind]


def _cards(cards: list[int], left: float, y: float) -> Iterator[str]:
    for place, card in enumerate(cards):
        shapes = face(Card(NAMES[card], FRENCH_SUITS[NAMES[card][0]], is_trump=False))
        yield f'<g transform="translate({left + place * _CARD_PITCH:g} {y:g})">{shapes}</g>'


def _text(x: float, y: float, words: str, colour: str) -> str:
    return f'<text x="{x:g}" y="{y:g}" font-size="12.5" fill="{colour}">{words}</text>'
