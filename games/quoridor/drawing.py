"""A Quoridor position as a picture."""

from string import ascii_lowercase
from typing import NamedTuple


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
