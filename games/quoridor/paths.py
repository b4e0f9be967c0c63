"""Routes on a Quoridor board, by flood fill.

A board is two sets of cells: those open to the north, and those open to the east.
"""

from typing import Any

from socialpref.rules.jit import helper, inlined
from socialpref.rules.primitives import scratch_ints

from ..bitboard import Cells, first, load, only, store, without_first
from .layout import (
    HAS_EAST,
    HAS_NORTH,
    HORIZONTAL,
    HORIZONTALS,
    MAX_DISTANCE,
    STRIDE,
    VERTICAL,
    VERTICALS,
)

NO_ROUTE = -1
_LAYER_WORDS = 2 * (MAX_DISTANCE + 1)


@helper
def behind_horizontal(north: Cells, walls: Cells) -> Cells:
    return north & ~(walls | walls << 1)


@helper
def behind_vertical(east: Cells, walls: Cells) -> Cells:
    return east & ~(walls | walls << STRIDE)


@helper
def behind(north: Cells, east: Cells, kind: int, wall: Cells) -> tuple[Cells, Cells]:
    """The board with one more wall."""
    if kind == HORIZONTAL:
        return behind_horizontal(north, wall), east
    return north, behind_vertical(east, wall)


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
    return _between(only(cell), goal, north, east)


@helper
def measure_detours(
    cell: int, goal: Cells, north: Cells, east: Cells, free: Any, detours: Any, shift: int
) -> int:
    """Return the distance, and add what each wall would add to it, shifted, to ``detours[code]``.

    ``free`` has the places for horizontal walls and then for vertical ones, and loses those that
    leave no route. Only a wall across one shortest route can matter.
    """
    outward, inward = scratch_ints(_LAYER_WORDS), scratch_ints(_LAYER_WORDS)
    reached, reaching = only(cell), goal
    steps = 0
    while not reached & goal:
        store(outward, 2 * steps, reached)
        store(inward, 2 * steps, reaching)
        reached |= neighbours(reached, north, east)
        reaching |= neighbours(reaching, north, east)
        steps += 1

    here = _any_one(reached & goal)
    for step in range(steps - 1, -1, -1):
        layer, floods = load(outward, 2 * step), (outward, step, inward, steps - 1 - step)
        # A step is known by its lower or left cell.
        upright = _any_one((here >> STRIDE & layer | here & layer >> STRIDE) & north)
        if upright:
            across = upright | upright >> 1
            _try_walls(HORIZONTAL, across, floods, north, east, free, detours, shift)
            here = (upright | upright << STRIDE) & ~here
        else:
            level = _any_one((here >> 1 & layer | here & layer >> 1) & east)
            _try_walls(VERTICAL, level | level >> STRIDE, floods, north, east, free, detours, shift)
            here = (level | level << 1) & ~here
    return steps


@inlined
def _try_walls(
    kind: int,
    walls: Cells,
    floods: Any,
    north: Cells,
    east: Cells,
    free: Any,
    detours: Any,
    shift: int,
) -> None:
    """Measure walls across one step. ``floods`` has the layers from the pawn, the last of them
    before that step, and then the same from the goal.
    """
    outward, before, inward, after = floods
    slot = 0 if kind == HORIZONTAL else 2
    walls &= load(free, slot)
    while walls:
        wall, walls = _any_one(walls), without_first(walls)
        pair = wall | wall << 1
        square = pair | pair << STRIDE
        # Both floods are as they were until they touch the wall, so they go on from there.
        out, back = _touches(outward, before, square), _touches(inward, after, square)
        new_north, new_east = behind(north, east, kind, wall)
        rest = _between(load(outward, 2 * out), load(inward, 2 * back), new_north, new_east)
        if rest == NO_ROUTE:
            store(free, slot, load(free, slot) & ~wall)
        else:  # A wall that the route crosses twice comes twice, hence the `|`.
            detours[kind + first(wall)] |= out + rest + back - (before + 1 + after) << shift


@helper
def _touches(layers: Any, latest: int, cells: Cells) -> int:
    """The first of a flood's layers that holds any of ``cells``, as layer ``latest`` does."""
    while latest and load(layers, 2 * latest - 2) & cells:
        latest -= 1
    return latest


@helper
def _between(reached: Cells, goal: Cells, north: Cells, east: Cells) -> int:
    steps = 0
    while not reached & goal:
        fresh = neighbours(reached, north, east) & ~reached
        if not fresh:
            return NO_ROUTE
        reached |= fresh
        steps += 1
    return steps


@helper
def _any_one(cells: Cells) -> Cells:
    return cells & ~without_first(cells)
