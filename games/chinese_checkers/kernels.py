"""The kernels of Chinese Checkers. ``layout.py`` names the slots."""

from typing import Any

from socialpref.rules.jit import helper
from socialpref.rules.primitives import copy, scratch_ints

from ..bitboard import Cells, first, load, no_cells, only, size, store, without_first
from ..race import (
    MOVER,
    NOBODY,
    PLAYERS,
    WINNER,
    end_turn,
    give_turn,  # noqa: F401 (a kernel)
    mover,  # noqa: F401 (a kernel)
    wins,  # noqa: F401 (a kernel)
)
from .layout import (
    BLOCKERS_COUNT,
    DIRECTIONS,
    DISTANCES,
    HOPS,
    MAX_HOLES,
    MAX_PLAYERS,
    NEIGHBOURS,
    OCCUPIED,
    PASS,
    PIECES,
    SCORES_HOPS,
    STATE_SIZE,
    STAYS_IN_TARGET,
    STEPS_TO_GO,
    TARGET_OF,
    TARGETS,
    WIN_BONUS,
    WORST_DISTANCE,
)

_HOLE_BITS = MAX_HOLES - 1
_SET_WORDS = 2 * MAX_PLAYERS


def moves(rules: Any, state: Any, found: Any) -> int:
    return _moves(rules, state, found)


def play(rules: Any, state: Any, move: int, child: Any) -> None:
    _play(rules, state, move, child)


def evaluate(rules: Any, state: Any, scores: Any) -> None:
    for seat in range(rules[PLAYERS]):
        scores[seat] = _score(state, seat, _scored_advance(rules, state, seat)[0])


def options(rules: Any, state: Any, found: Any, scores: Any) -> int:
    """Another seat's best move needs working out again only if it looked at a changed hole."""
    players, count = rules[PLAYERS], _moves(rules, state, found)
    advances, looked_at = scratch_ints(MAX_PLAYERS), scratch_ints(_SET_WORDS)
    for seat in range(players):
        advances[seat], holes = _scored_advance(rules, state, seat)
        store(looked_at, 2 * seat, holes)
    child = scratch_ints(STATE_SIZE)
    for row in range(count):
        _play(rules, state, found[row], child)
        changed = _ends(found[row])
        for seat in range(players):
            advance = advances[seat]
            if changed & load(looked_at, 2 * seat):
                advance = _best_advance(rules, child, seat)[0]
            scores[row * players + seat] = _score(child, seat, advance)
    return count


def measures(rules: Any, state: Any, count: int, out: Any) -> None:
    players = rules[PLAYERS]
    for seat in range(players):
        racing, pieces = seat != state[WINNER], load(state, PIECES + 2 * seat)
        out[seat] = -state[DISTANCES + seat] * racing
        out[players + seat] = not racing
        out[2 * players + seat] = _best_advance(rules, state, seat)[0] * racing
        out[3 * players + seat] = size(pieces & load(rules, TARGETS + 2 * seat))
        out[4 * players + seat] = -_furthest(rules, state, seat)


def pair_measures(rules: Any, state: Any, out: Any) -> None:
    players = rules[PLAYERS]
    for seat in range(players):
        pieces, around = load(state, PIECES + 2 * seat), no_cells()
        while pieces:
            around |= load(rules, NEIGHBOURS + 2 * first(pieces))
            pieces = without_first(pieces)
        for other in range(players):
            out[seat * players + other] = size(around & load(state, PIECES + 2 * other))


def controls(rules: Any, state: Any, move: int, out: Any) -> None:
    if move == PASS:
        out[0] = out[1] = out[2] = 0
        return
    seat, start, end = state[MOVER], move // MAX_HOLES, move & _HOLE_BITS
    to_go = _steps_to_go(rules, seat, start)
    out[0] = not load(rules, NEIGHBOURS + 2 * start) & only(end)
    out[1] = _steps_to_go(rules, seat, end) > to_go
    out[2] = to_go == _furthest(rules, state, seat)


def bounds(rules: Any, state: Any, low: Any, high: Any) -> None:
    for seat in range(rules[PLAYERS]):
        low[seat], high[seat] = -rules[WORST_DISTANCE], WIN_BONUS


@helper
def _score(state: Any, seat: int, advance: int) -> float:
    # At full value, a move in hand would be as good as the move made, and nobody would hurry.
    score: float = WIN_BONUS if seat == state[WINNER] else advance / 2 - state[DISTANCES + seat]
    return score


@helper
def _ends(move: int) -> Cells:
    return no_cells() if move == PASS else only(move // MAX_HOLES) | only(move & _HOLE_BITS)


@helper
def _steps_to_go(rules: Any, seat: int, hole: int) -> int:
    steps: int = rules[STEPS_TO_GO + seat * MAX_HOLES + hole]
    return steps


@helper
def _furthest(rules: Any, state: Any, seat: int) -> int:
    """The steps that a seat's last piece has to go."""
    pieces, steps = load(state, PIECES + 2 * seat), 0
    while pieces:
        steps = max(steps, _steps_to_go(rules, seat, first(pieces)))
        pieces = without_first(pieces)
    return steps


@helper
def _reach(rules: Any, state: Any, seat: int, start: int) -> tuple[Cells, Cells]:
    """Where a piece may go, and the holes whose contents decided that."""
    others = load(state, OCCUPIED) & ~only(start)
    landed = unexplored = looked_at = only(start)
    while unexplored:
        hole = first(unexplored)
        unexplored = without_first(unexplored)
        looked_at |= load(rules, NEIGHBOURS + 2 * hole)
        for direction in range(DIRECTIONS):
            hop = rules[HOPS + hole * DIRECTIONS + direction]
            if others & only(hop // MAX_HOLES):
                landing = only(hop & _HOLE_BITS)
                looked_at |= landing
                unexplored |= landing & ~(others | landed)
                landed |= landing & ~others
    ends = landed & ~only(start) | load(rules, NEIGHBOURS + 2 * start) & ~others
    if rules[STAYS_IN_TARGET] and rules[TARGET_OF + start] == seat:
        ends &= load(rules, TARGETS + 2 * seat)
    return ends, looked_at


@helper
def _moves(rules: Any, state: Any, found: Any) -> int:
    seat, count = state[MOVER], 0
    pieces = load(state, PIECES + 2 * seat)
    while pieces:
        start = first(pieces)
        ends = _reach(rules, state, seat, start)[0]
        while ends:
            found[count] = start * MAX_HOLES + first(ends)
            count += 1
            ends = without_first(ends)
        pieces = without_first(pieces)
    if count == 0:
        found[0] = PASS
    return max(count, 1)


@helper
def _scored_advance(rules: Any, state: Any, seat: int) -> tuple[int, Cells]:
    return _best_advance(rules, state, seat) if rules[SCORES_HOPS] else (0, no_cells())


@helper
def _best_advance(rules: Any, state: Any, seat: int) -> tuple[int, Cells]:
    """The most steps that one move would save a seat, and the holes that decided that."""
    best, all_looked_at = 0, no_cells()
    pieces = load(state, PIECES + 2 * seat)
    while pieces:
        start = first(pieces)
        ends, looked_at = _reach(rules, state, seat, start)
        all_looked_at |= looked_at
        while ends:
            saved = _steps_to_go(rules, seat, start) - _steps_to_go(rules, seat, first(ends))
            best = max(best, saved)
            ends = without_first(ends)
        pieces = without_first(pieces)
    return best, all_looked_at


@helper
def _play(rules: Any, state: Any, move: int, child: Any) -> None:
    copy(state, child, STATE_SIZE)
    seat = child[MOVER]
    if move != PASS:
        start, end = move // MAX_HOLES, move & _HOLE_BITS
        for slot in (OCCUPIED, PIECES + 2 * seat):
            store(child, slot, load(child, slot) & ~only(start) | only(end))
        child[DISTANCES + seat] += _steps_to_go(rules, seat, end) - _steps_to_go(rules, seat, start)
        owner = rules[TARGET_OF + end]
        if owner != NOBODY and _has_won(rules, child, owner):
            child[WINNER] = owner
    end_turn(rules, child)


@helper
def _has_won(rules: Any, state: Any, seat: int) -> bool:
    target, own = load(rules, TARGETS + 2 * seat), load(state, PIECES + 2 * seat)
    filling = load(state, OCCUPIED) if rules[BLOCKERS_COUNT] else own
    return bool(target & own) and not target & ~filling
