"""Quoridor's kernels. ``layout.py`` names the slots."""

from typing import Any

from socialpref.rules.jit import helper
from socialpref.rules.kernels import OVER
from socialpref.rules.primitives import copy, mix, scratch_floats, scratch_ints

from ..bitboard import Cells, first, load, no_cells, only, size, store, without_first
from ..race import (
    MOVER,
    MOVES_MADE,
    PLAYERS,
    WINNER,
    end_turn,
    give_turn,  # noqa: F401 (a kernel)
    mover,  # noqa: F401 (a kernel)
    wins,  # noqa: F401 (a kernel)
)
from .layout import (
    CELL_BITS,
    GOALS,
    HORIZONTAL,
    HORIZONTALS,
    MAX_DISTANCE,
    MAX_PLAYERS,
    PASS,
    PAWN,
    PAWNS,
    SCORES_LEAD,
    SIDE_STEPS_PAWNS,
    STATE_SIZE,
    STRIDE,
    VERTICAL,
    VERTICALS,
    WALLS_LEFT,
    WIN_BONUS,
)
from .paths import board, distance, measure_detours, neighbours
from .walls import free_places, legal_places

_BYTE = 8


def moves(rules: Any, state: Any, found: Any) -> int:
    """Pawn moves, then horizontal walls, then vertical walls, each by cell; or else a pass."""
    north, east = board(rules, state)
    count = _list(_pawn_targets(rules, state, north, east), PAWN, found, 0)
    if state[WALLS_LEFT + state[MOVER]]:
        level, upright = legal_places(rules, state)
        count = _list(upright, VERTICAL, found, _list(level, HORIZONTAL, found, count))
    if count == 0:
        found[0] = PASS
    return max(count, 1)


def options(rules: Any, state: Any, found: Any, scores: Any) -> int:
    """A wall is legal if everyone still has a distance, so here legality comes for free."""
    north, east = board(rules, state)
    seat = state[MOVER]
    steps = scratch_ints(MAX_PLAYERS)
    free, detours = scratch_ints(4), scratch_ints(PASS)
    if state[WALLS_LEFT + seat]:
        store(free, 0, free_places(rules, state, HORIZONTAL))
        store(free, 2, free_places(rules, state, VERTICAL))
        for code in range(HORIZONTAL, PASS):
            detours[code] = 0
    for other in range(rules[PLAYERS]):
        pawn, goal = state[PAWNS + other], _goal(rules, other)
        if state[WALLS_LEFT + seat]:
            steps[other] = measure_detours(pawn, goal, north, east, free, detours, other * _BYTE)
        else:
            steps[other] = distance(pawn, goal, north, east)

    count = 0
    own_steps = steps[seat]
    targets = _pawn_targets(rules, state, north, east)
    while targets:
        found[count] = first(targets)
        steps[seat] = distance(found[count], _goal(rules, seat), north, east)
        _score(rules, steps, scores, count)
        count += 1
        targets = without_first(targets)
    steps[seat] = own_steps

    if state[WALLS_LEFT + seat]:
        walls = count
        count = _list(
            load(free, 2), VERTICAL, found, _list(load(free, 0), HORIZONTAL, found, count)
        )
        _score_walls(rules, steps, detours, found, scores, walls, count)
    if count == 0:
        found[0] = PASS
        _score(rules, steps, scores, 0)
        count = 1
    return count


def play(rules: Any, state: Any, move: int, child: Any) -> None:
    copy(state, child, STATE_SIZE)
    seat, cell = child[MOVER], move & CELL_BITS
    if move < HORIZONTAL:
        child[PAWNS + seat] = cell
        if only(cell) & _goal(rules, seat):
            child[WINNER] = seat
    elif move < PASS:
        slot = HORIZONTALS if move < VERTICAL else VERTICALS
        store(child, slot, load(child, slot) | only(cell))
        child[WALLS_LEFT + seat] -= 1
    end_turn(rules, child)


def evaluate(rules: Any, state: Any, scores: Any) -> None:
    north, east = board(rules, state)
    steps = scratch_ints(MAX_PLAYERS)
    for seat in range(rules[PLAYERS]):
        steps[seat] = distance(state[PAWNS + seat], _goal(rules, seat), north, east)
    _score(rules, steps, scores, 0)


def measures(rules: Any, state: Any, count: int, out: Any) -> None:
    north, east = board(rules, state)
    players = rules[PLAYERS]
    for seat in range(players):
        pawn = state[PAWNS + seat]
        steps = distance(pawn, _goal(rules, seat), north, east)
        out[seat] = -steps
        out[players + seat] = steps == 0
        out[2 * players + seat] = state[WALLS_LEFT + seat]
        out[3 * players + seat] = _advance(rules, seat, pawn)
        out[4 * players + seat] = size(neighbours(only(pawn), north, east))


def pair_measures(rules: Any, state: Any, out: Any) -> None:
    players = rules[PLAYERS]
    for seat in range(players):
        for other in range(players):
            here, there = state[PAWNS + seat], state[PAWNS + other]
            rows, columns = here // STRIDE - there // STRIDE, here % STRIDE - there % STRIDE
            out[seat * players + other] = abs(rows) + abs(columns)


def controls(rules: Any, state: Any, move: int, out: Any) -> None:
    seat = state[MOVER]
    out[0] = HORIZONTAL <= move < PASS
    out[1] = move < HORIZONTAL and (
        _advance(rules, seat, move) > _advance(rules, seat, state[PAWNS + seat])
    )


def bounds(rules: Any, state: Any, low: Any, high: Any) -> None:
    others = (rules[PLAYERS] - 1) * rules[SCORES_LEAD]
    for seat in range(rules[PLAYERS]):
        low[seat] = -MAX_DISTANCE - WIN_BONUS * rules[SCORES_LEAD]
        high[seat] = WIN_BONUS + others * MAX_DISTANCE


def key(rules: Any, state: Any) -> int:
    """Small numbers share a word, and no term waits for another, so it beats the default hash."""
    seats = 0
    for seat in range(MAX_PLAYERS):
        seats = seats << 15 | state[WALLS_LEFT + seat] << 7 | state[PAWNS + seat]
    turn = state[MOVES_MADE] << 8 | state[MOVER] - OVER
    hashed = mix(mix(-1, 0), seats) ^ mix(mix(-2, 0), turn)
    for word in range(PAWNS - HORIZONTALS):
        hashed ^= mix(mix(word, 0), state[HORIZONTALS + word])
    return hashed


@helper
def _goal(rules: Any, seat: int) -> Cells:
    return load(rules, GOALS + 2 * seat)


@helper
def _advance(rules: Any, seat: int, cell: int) -> int:
    """Minus the steps from ``cell`` to a seat's goal on a board without walls."""
    corner = first(_goal(rules, seat))
    goal_is_row = bool(_goal(rules, seat) & only(corner + 1))
    return -abs(cell // STRIDE - corner // STRIDE if goal_is_row else cell % STRIDE - corner)


@helper
def _score(rules: Any, steps: Any, scores: Any, row: int) -> None:
    """Turn everyone's distance into one row of ``scores``. Only a winner's distance is 0."""
    players, leads = rules[PLAYERS], rules[SCORES_LEAD]
    total = 0
    for seat in range(MAX_PLAYERS):  # A constant count is unrolled, which is much the quickest.
        if seat < players:
            total += -steps[seat] if steps[seat] else WIN_BONUS
    for seat in range(MAX_PLAYERS):
        if seat < players:
            own = -steps[seat] if steps[seat] else WIN_BONUS
            scores[row * players + seat] = own - (total - own) * leads


@helper
def _list(cells: Cells, kind: int, found: Any, count: int) -> int:
    while cells:
        found[count] = kind + first(cells)
        cells = without_first(cells)
        count += 1
    return count


@helper
def _pawn_targets(rules: Any, state: Any, north: Cells, east: Cells) -> Cells:
    pawns = no_cells()
    for seat in range(rules[PLAYERS]):
        pawns |= only(state[PAWNS + seat])
    here = state[PAWNS + state[MOVER]]
    targets = neighbours(only(here), north, east)
    adjacent_pawns = targets & pawns
    while adjacent_pawns:
        jumped = first(adjacent_pawns)
        around = neighbours(only(jumped), north, east)
        beyond = 2 * jumped - here
        landing = around & only(beyond) if 0 <= beyond < MAX_DISTANCE else no_cells()
        blocked = not landing or (rules[SIDE_STEPS_PAWNS] != 0 and bool(landing & pawns))
        targets |= around if blocked else landing
        adjacent_pawns = without_first(adjacent_pawns)
    return targets & ~pawns


@helper
def _score_walls(
    rules: Any, steps: Any, detours: Any, found: Any, scores: Any, start: int, stop: int
) -> None:
    """``detours`` has a word for each wall, with a byte for the steps that it adds to each seat."""
    players = rules[PLAYERS]
    unchanged, longer = scratch_floats(MAX_PLAYERS), scratch_ints(MAX_PLAYERS)
    _score(rules, steps, unchanged, 0)
    for row in range(start, stop):
        added = detours[found[row]]
        if added:
            for seat in range(MAX_PLAYERS):
                longer[seat] = steps[seat] + (added >> seat * _BYTE & 255)
            _score(rules, longer, scores, row)
        else:
            for seat in range(MAX_PLAYERS):
                if seat < players:
                    scores[row * players + seat] = unchanged[seat]
