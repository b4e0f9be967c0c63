"""Playing a game to its end, with each of the others following a model of how they choose."""

import math
from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.rules import calls
from socialpref.rules.game import Game
from socialpref.rules.jit import helper, kernel
from socialpref.rules.kernels import CHANCE, OVER, Kernels
from socialpref.rules.meter import spend
from socialpref.rules.primitives import mix, random_below, random_float

WON, MARGIN, SCORES = range(3)  # A play-out's outcome

_SHORTLIST = 4  # Options whose replies a two-ply player is taken to look at
PLY_COST = 12  # Making a move costs about as much as scoring this many options.
_NEGLIGIBLE = -12.0  # Log odds below which a soft choice is never made
_TIE = 1e-9


class Models(NamedTuple):
    """Draws of how everyone plays: rows ``(draws, players, width)``, the rest by draw and seat."""

    rows: Floats
    precision: Floats
    slip: Floats
    depth: Ints


class Scratch(NamedTuple):
    """Buffers. Those with two rows have one for the mover's options and one for the replies."""

    states: Ints
    moves: Ints
    scores: Floats
    utilities: Floats
    stream: Ints
    vector: Floats


_DEAL, _NOW, _AFTER, _SPARE = range(4)


def new_scratch(game: Game) -> Scratch:
    return Scratch(
        states=game.new_states(_SPARE + 1),
        moves=np.zeros((2, game.max_branching), dtype=np.int64),
        scores=np.zeros((2, game.max_branching, game.width)),
        utilities=np.zeros((2, game.max_branching)),
        stream=np.zeros(1, dtype=np.int64),
        vector=np.zeros(game.width),
    )


@kernel
def try_moves(
    game: Kernels,
    scratch: Scratch,
    root: Ints,
    candidates: Ints,
    models: Models,
    draw: int,
    seed: int,
    rivalry: Floats,
    horizon: int,
    meter: Ints,
    outcomes: Floats,
) -> bool:
    """Play each candidate out under one draw, all with the same hidden cards and the same luck.

    Writes a row of ``outcomes`` for each: the planner's wins by its row, its margin at the end,
    and the final scores. Returns False if the meter stopped it.
    """
    me = calls.mover(game, root)
    if me < 0:
        return False
    own, state = models.rows[draw, me], scratch.states[_NOW]
    calls.sample_hidden(game, root, me, mix(seed, 0) & (2**63 - 1), scratch.states[_DEAL])
    for index in range(len(candidates)):
        calls.play(game, scratch.states[_DEAL], candidates[index], state)
        plies, seat = 1, calls.mover(game, state)
        while seat != OVER and plies < horizon:
            scratch.stream[0] = mix(seed, plies)
            if seat == CHANCE:
                chances = scratch.utilities[0]
                move, work = (
                    calls.draw_chance(game, state, scratch.moves[0], chances, scratch.stream),
                    0,
                )
            elif seat == me:
                move, work = _own_move(game, scratch, own, rivalry)
            else:
                move, work = _modelled_move(game, scratch, models, draw, seat)
            if spend(meter, work + PLY_COST):
                return False
            calls.play(game, state, move, state)
            plies, seat = plies + 1, calls.mover(game, state)

        outcomes[index, WON] = 0
        if seat == OVER:
            calls.wins(game, state, scratch.vector)
            for other in range(game.players):
                outcomes[index, WON] += own[other] * scratch.vector[other]
        calls.evaluate(game, state, outcomes[index, SCORES:])
        outcomes[index, MARGIN] = _margin(outcomes[index, SCORES:], own, rivalry)
    return True


@helper
def _margin(scores: Floats, own: Floats, rivalry: Floats) -> float:
    """The planner's utility, less that of its best rival: a race is won by a margin."""
    best = -math.inf
    for seat in range(len(rivalry)):
        if rivalry[seat]:
            best = max(best, rivalry[seat] * scores[seat])
    return _dot(own, scores) - (best if best > -math.inf else 0.0)


@helper
def _own_move(game: Kernels, scratch: Scratch, own: Floats, rivalry: Floats) -> tuple[int, int]:
    """The first of the options with the best margin, and the work that took."""
    scores = scratch.scores[0]
    count = calls.options(
        game, scratch.states[_NOW], scratch.moves[0], scores, scratch.states[_SPARE]
    )
    best, best_margin = 0, -math.inf
    for index in range(count):
        value = _margin(scores[index], own, rivalry)
        if value > best_margin + _TIE:
            best, best_margin = index, value
    return scratch.moves[0, best], count


@helper
def _modelled_move(
    game: Kernels, scratch: Scratch, models: Models, draw: int, seat: int
) -> tuple[int, int]:
    utilities = scratch.utilities[0]
    work = count = _rate_options(game, scratch, scratch.states[_NOW], models.rows[draw, seat], 0)
    if random_float(scratch.stream) < models.slip[draw, seat]:
        return scratch.moves[0, random_below(scratch.stream, count)], work
    if models.depth[draw, seat] > 1 and count > 1:
        work += _look_at_replies(game, scratch, models.rows[draw], seat, count)
        count = min(count, _SHORTLIST)
    return scratch.moves[
        0, _choose(utilities, count, models.precision[draw, seat], scratch.stream)
    ], work


@helper
def _rate_options(game: Kernels, scratch: Scratch, state: Ints, row: Floats, level: int) -> int:
    scores = scratch.scores[level]
    count = calls.options(game, state, scratch.moves[level], scores, scratch.states[_SPARE])
    for index in range(count):
        scratch.utilities[level, index] = _dot(row, scores[index])
    return count


@helper
def _look_at_replies(game: Kernels, scratch: Scratch, rows: Floats, seat: int, count: int) -> int:
    """Bring the best-looking options to the front, valued after the next player's best reply."""
    moves, utilities, after = scratch.moves[0], scratch.utilities[0], scratch.states[_AFTER]
    work = 0
    for place in range(min(count, _SHORTLIST)):
        pick = place + _choose(utilities[place:], count - place, math.inf, scratch.stream)
        moves[place], moves[pick] = moves[pick], moves[place]
        utilities[place], utilities[pick] = utilities[pick], utilities[place]
        calls.play(game, scratch.states[_NOW], moves[place], after)
        replier = calls.mover(game, after)
        if replier >= 0:
            replies = _rate_options(game, scratch, after, rows[replier], 1)
            reply = 0
            for index in range(1, replies):
                if scratch.utilities[1, index] > scratch.utilities[1, reply]:
                    reply = index
            utilities[place] = _dot(rows[seat], scratch.scores[1, reply])
            work += replies + PLY_COST
    return work


@helper
def _choose(utilities: Floats, count: int, precision: float, stream: Ints) -> int:
    """Draw an index with odds of exp(precision × utility): at infinity, one of the best."""
    best = utilities[0]
    for index in range(1, count):
        best = max(best, utilities[index])
    within = max(_TIE, -_NEGLIGIBLE / precision)
    chosen, total = 0, 0.0
    gap, odds = 0.0, 1.0  # Most options share their utility with the one before.
    for index in range(count):
        if best - utilities[index] <= within:
            if best - utilities[index] != gap:
                gap = best - utilities[index]
                odds = 1.0 if gap <= _TIE else math.exp(-precision * gap)
            total += odds
            if random_float(stream) * total < odds:
                chosen = index
    return chosen


@helper
def _dot(row: Floats, scores: Floats) -> float:
    if len(row) == 4:  # The usual table; a loop of unknown length would double a play-out's time.
        four: float = (
            row[0] * scores[0] + row[1] * scores[1] + row[2] * scores[2] + row[3] * scores[3]
        )
        return four
    total = 0.0
    for column in range(len(row)):
        total += row[column] * scores[column]
    return total
