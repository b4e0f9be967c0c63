"""A Quoridor position as text, and as SVG."""

from collections.abc import Iterator, Mapping
from itertools import product
from string import ascii_lowercase
from typing import NamedTuple

from ..palette import SEAT_COLOURS

_INK, _GROOVE, _SQUARE, _WALL = "#20242c", "#d9cfbd", "#f7f2e8", "#5b4636"
_PITCH, _GAP, _MARGIN = 50, 10, 30
# Where a pointer picks a horizontal wall: a bow tie, which leaves the crossing's other halves.
_WALL_REACH = "M0 0L-11-11H-25V11H-11ZM0 0L11-11H25V11H11Z"


class Board(NamedTuple):
    size: int
    pawns: list[str]
    walls: list[str]
    walls_left: list[int]


def draw_board(board: Board) -> str:
    """Pawns show as their seat numbers, with row 1 at the bottom."""
    # A square is four characters wide and two high, counting the grooves.
    canvas = [[" "] * (4 * board.size - 3) for _ in range(2 * board.size - 1)]
    for line in canvas[::2]:
        line[::4] = "·" * board.size
    for seat, square in enumerate(board.pawns):
        y, x = _position(square)
        canvas[y][x] = str(seat)
    for wall in board.walls:
        y, x = _position(wall[:-1])
        if wall.endswith("h"):
            canvas[y + 1][x : x + 5] = "━" * 5
        else:
            for line in canvas[y : y + 3]:
                line[x + 2] = "┃"
    lines = [
        f"{'' if y % 2 else y // 2 + 1:>2}  {''.join(line)}".rstrip()
        for y, line in reversed(list(enumerate(canvas)))
    ]
    letters = "   ".join(ascii_lowercase[: board.size])
    walls_left = ", ".join(map(str, board.walls_left))
    return "\n".join([*lines, f"    {letters}", f"walls left: {walls_left}"])


def _position(square: str) -> tuple[int, int]:
    return 2 * (int(square[1:]) - 1), 4 * ascii_lowercase.index(square[0])


def draw_svg(board: Board, starts: list[str], mover: int, marks: Mapping[str, str]) -> str:
    """The board with each goal edge in its pawn's colour. It needs no style sheet.

    Args:
        starts: The squares on which the pawns began.
        marks: Moves to point out, each as ``made``, ``instead`` or ``legal``.
    """
    side = board.size * _PITCH + 2 * _MARGIN
    corner = -_MARGIN - _PITCH // 2
    top = corner - (board.size - 1) * _PITCH
    colour = SEAT_COLOURS[max(mover, 0)]
    parts = [
        f'<rect x="{corner}" y="{top}" width="{side}" height="{side}" rx="14" fill="{_GROOVE}"/>',
        *_squares(board.size),
        *(_goal(board.size, start, SEAT_COLOURS[seat]) for seat, start in enumerate(starts)),
        *(_placed(wall, _bar(f'fill="{_WALL}"'), f'data-wall="{wall}"') for wall in board.walls),
        *(
            _placed(square, _pawn(seat, is_to_move=seat == mover), f'data-seat="{seat}"')
            for seat, square in enumerate(board.pawns)
        ),
        *(
            _placed(move, _mark(move, kind, colour), f'class="{kind}" data-move="{move}"')
            for move, kind in marks.items()
            if move != "pass"
        ),
    ]
    label = f"Pawns on {', '.join(board.pawns)}. Walls: {', '.join(board.walls) or 'none'}."
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{corner} {top} {side} {side}" '
        f'width="{side * 2 // 3}" role="img" aria-label="{label}" font-family="sans-serif" '
        f'text-anchor="middle">{"".join(parts)}</svg>'
    )


def _centre(move: str) -> tuple[int, int]:
    """Of a square or a wall. The centre of a1 is the origin, and rows go up."""
    shift = _PITCH // 2 if _is_wall(move) else 0
    column, row = ascii_lowercase.index(move[0]), int(move[1:].rstrip("hv")) - 1
    return column * _PITCH + shift, -row * _PITCH - shift


def _is_wall(move: str) -> bool:
    return move[-1] in "hv"


def _placed(move: str, shapes: str, attributes: str = "") -> str:
    x, y = _centre(move)
    turn = " rotate(90)" if move.endswith("v") else ""
    return f'<g transform="translate({x} {y}){turn}" {attributes}>{shapes}</g>'


def _squares(size: int) -> Iterator[str]:
    width = _PITCH - _GAP
    for column, row in product(range(size), repeat=2):
        x, y = column * _PITCH - width // 2, -row * _PITCH - width // 2
        yield f'<rect x="{x}" y="{y}" width="{width}" height="{width}" rx="5" fill="{_SQUARE}"/>'
    style = f'font-size="13" fill="{_WALL}"'
    for index in range(size):
        yield f'<text x="{index * _PITCH}" y="48" {style}>{ascii_lowercase[index]}</text>'
        yield f'<text x="-43" y="{5 - index * _PITCH}" {style}>{index + 1}</text>'


def _goal(size: int, start: str, colour: str) -> str:
    """A line along the edge that faces ``start``."""
    (x, y), far, outside, overhang = _centre(start), (size - 1) * _PITCH, 28, 18
    if y in (0, -far):
        path = f"M{-overhang} {outside if y else -far - outside}h{far + 2 * overhang}"
    else:
        path = f"M{-outside if x else far + outside} {overhang}v{-far - 2 * overhang}"
    return f'<path d="{path}" stroke="{colour}" stroke-width="6" stroke-linecap="round"/>'


def _pawn(seat: int, *, is_to_move: bool) -> str:
    rim = f'stroke="{_INK}" stroke-width="3"' if is_to_move else 'stroke="#fff" stroke-width="2"'
    return (
        f'<circle r="16" fill="{SEAT_COLOURS[seat]}" {rim}/>'
        f'<text y="6" font-size="17" font-weight="bold" fill="{_INK}">{seat}</text>'
    )


def _bar(paint: str) -> str:
    length = 2 * _PITCH - _GAP
    return f'<rect x="{-length // 2}" y="-5" width="{length}" height="10" rx="4" {paint}/>'


def _mark(move: str, kind: str, colour: str) -> str:
    outline = f'stroke="{_INK}" stroke-width="2.5"'
    if kind == "instead":
        paint = f'fill="#fff" fill-opacity=".6" {outline} stroke-dasharray="5 4"'
    else:
        paint = f'fill="{colour}" {outline}' if kind == "made" else f'fill="{colour}"'
    if _is_wall(move):
        reach = f'<path d="{_WALL_REACH}" fill="transparent"/>'
        hidden = _bar(f'{paint} opacity="0" pointer-events="none"')
        return hidden + reach if kind == "legal" else _bar(paint)
    reach = '<rect x="-20" y="-20" width="40" height="40" fill="transparent"/>'
    return f'<circle r="8" {paint}/>{reach}' if kind == "legal" else f'<circle r="11" {paint}/>'
