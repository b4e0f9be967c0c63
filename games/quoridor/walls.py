"""Where a wall may go. ``kind`` is ``HORIZONTAL`` or ``VERTICAL``."""

from typing import Any

from socialpref.rules.jit import helper

from ..bitboard import Cells, load, without_first
from ..race import PLAYERS
from .layout import GOALS, HORIZONTAL, HORIZONTALS, PAWNS, STRIDE, VERTICALS, WALL_CELLS
from .paths import NO_ROUTE, behind, board, distance


@helper
def free_places(rules: Any, state: Any, kind: int) -> Cells:
    """Where one would neither cross nor overlap another."""
    horizontals, verticals = load(state, HORIZONTALS), load(state, VERTICALS)
    parallel = _ends(horizontals, 1) if kind == HORIZONTAL else _ends(verticals, STRIDE)
    return load(rules, WALL_CELLS) & ~(horizontals | verticals | parallel)


@helper
def legal_places(rules: Any, state: Any, kind: int) -> Cells:
    """The free places that leave every pawn a route."""
    legal = free_places(rules, state, kind)
    north, east = board(rules, state)
    doubtful = legal & _closing_places(rules, state, kind)
    while doubtful:
        wall = doubtful & ~without_first(doubtful)
        doubtful = without_first(doubtful)
        new_north, new_east = behind(north, east, kind, wall)
        for seat in range(rules[PLAYERS]):
            goal = load(rules, GOALS + 2 * seat)
            if distance(state[PAWNS + seat], goal, new_north, new_east) == NO_ROUTE:
                legal &= ~wall
                break
    return legal


@helper
def _closing_places(rules: Any, state: Any, kind: int) -> Cells:
    """A wall can shut a pawn in only if two of its middle and ends touch a wall or the edge."""
    horizontals, verticals = load(state, HORIZONTALS), load(state, VERTICALS)
    touched = horizontals | _ends(horizontals, 1) | verticals | _ends(verticals, STRIDE)
    clear = load(rules, WALL_CELLS) & ~touched
    before = clear << 1 if kind == HORIZONTAL else clear << STRIDE
    after = clear >> 1 if kind == HORIZONTAL else clear >> STRIDE
    return ~(before & after | clear & (before | after))


@helper
def _ends(middles: Cells, step: int) -> Cells:
    return middles << step | middles >> step
