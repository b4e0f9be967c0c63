"""Where a wall may go. ``kind`` is ``HORIZONTAL`` or ``VERTICAL``."""

from typing import Any

from socialpref.rules.jit import helper
from socialpref.rules.primitives import scratch_ints

from ..bitboard import Cells, load, store
from ..race import PLAYERS
from .layout import (
    GOALS,
    HORIZONTAL,
    HORIZONTALS,
    PASS,
    PAWNS,
    STRIDE,
    VERTICAL,
    VERTICALS,
    WALL_CELLS,
)
from .paths import board, measure_detours


@helper
def free_places(rules: Any, state: Any, kind: int) -> Cells:
    """Where one would neither cross nor overlap another."""
    horizontals, verticals = load(state, HORIZONTALS), load(state, VERTICALS)
    parallel = _ends(horizontals, 1) if kind == HORIZONTAL else _ends(verticals, STRIDE)
    return load(rules, WALL_CELLS) & ~(horizontals | verticals | parallel)


@helper
def legal_places(rules: Any, state: Any) -> tuple[Cells, Cells]:
    """The free places that leave every pawn a route: for horizontal walls, and for vertical."""
    level, upright = free_places(rules, state, HORIZONTAL), free_places(rules, state, VERTICAL)
    doubtful_level = level & _closing_places(rules, state, HORIZONTAL)
    doubtful_upright = upright & _closing_places(rules, state, VERTICAL)
    if not doubtful_level | doubtful_upright:
        return level, upright
    north, east = board(rules, state)
    cleared, unused_detours = scratch_ints(4), scratch_ints(PASS)
    store(cleared, 0, doubtful_level)
    store(cleared, 2, doubtful_upright)
    for seat in range(rules[PLAYERS]):
        goal = load(rules, GOALS + 2 * seat)
        measure_detours(state[PAWNS + seat], goal, north, east, cleared, unused_detours, 0)
    return (
        level & ~doubtful_level | load(cleared, 0),
        upright & ~doubtful_upright | load(cleared, 2),
    )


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
