"""Routes on a Quoridor board, by flood fill.

A board is two sets of cells: those open to the north, and those open to the east.
"""

from typing import Any

from socialpref.rules.jit import helper
from socialpref.rules.primitives import scratch_ints

from ..bitboard import Cells, load, no_cells, only, store, without_first
from .layout import HAS_EAST, HAS_NORTH, HORIZONTALS, MAX_DISTANCE, STRIDE, VERTICALS

NO_ROUTE = -1
_LAYER_WORDS = 2 * (MAX_DISTANCE + 1)


@helper
def behind_horizontal(north: Cells, walls: Cells) -> Cells:
    return north & ~(walls | walls << 1)


@helper
def behind_vertical(east: Cells, walls: Cells) -> Cells:
    return east & ~(walls | walls << STRIDE)


@helper
def board(rules: Any, state: Any) -> tuple[Cells, Cells]:
    north = behind_horizontal(load(rules, HAS_NORTH), load(state, HORIZONTALS))
    return north, behind_vertical(load(rules, HAS_EAST), load(state, VERTICALS))


@helper
def neighbours(cells: Cells, north: Cells, east: Cells) -> Cells:
    return (
        (cells & north) << STRIDE
        | cells >> STRIDE & north
        | (cells & east) << 1
        | cells >> 1 & east
    )


@helper
def distance(cell: int, goal: Cells, north: Cells, east: Cells) -> int:
    """Steps to the goal, pawns ignored, or ``NO_ROUTE``."""
    reached = only(cell)
    steps = 0
    while not reached & goal:
        fresh = neighbours(reached, north, east) & ~reached
        if not fresh:
            return NO_ROUTE
        reached |= fresh
        steps += 1
    return steps


@helper
def route(cell: int, goal: Cells, north: Cells, east: Cells) -> tuple[int, Cells, Cells]:
    """The distance, and the horizontal and the vertical walls that cut one shortest route.

    Any other wall leaves the distance as it is, and so needs no flood fill.
    """
    layers = scratch_ints(_LAYER_WORDS)
    reached = only(cell)
    steps = 0
    while not reached & goal:
        store(layers, 2 * steps, reached)
        reached |= neighbours(reached, north, east)
        steps += 1

    northward = eastward = no_cells()  # The lower or left cell of each step
    here = _any_one(reached & goal)
    for step in range(steps - 1, -1, -1):
        before = _any_one(neighbours(here, north, east) & load(layers, 2 * step))
        northward |= here & before >> STRIDE | before & here >> STRIDE
        eastward |= here & before >> 1 | before & here >> 1
        here = before
    return steps, northward | northward >> 1, eastward | eastward >> STRIDE


@helper
def _any_one(cells: Cells) -> Cells:
    return cells & ~without_first(cells)
