"""Playing a game to its end, with each of the others following a model of how they choose."""

import math
from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.rules import calls
from socialpref.rules.game import Game
from socialpref.rules.jit import helper, kernel
from socialpref.rules.kernels import CHANCE, OVER, Kernels
from socialpref.rules.meter import spend
from socialpref.rules.primitives import mix, random_below, random_float
from socialpref.search.reactions import deed, standing_after
from socialpref.search.stack import assign

WON, MARGIN, SCORES = range(3)  # A play-out's outcome

_SHORTLIST = 4  # Options whose replies a two-ply player is taken to look at
PLY_COST = 12  # Making a move costs about as much as scoring this many options.
_NEGLIGIBLE = -12.0  # Log odds below which a soft choice is never made
_TIE = 1e-9


class Models(NamedTuple):
    """Draws of how everyone plays and reacts, all by draw and seat. See ``reactions.py``."""

    rows: Floats  # (draws, players, width): the fixed part
    precision: Floats
    slip: Floats
    depth: Ints
    strength: Floats
    rates: Floats  # (draws, players, 3)
    standings: Floats  # (draws, players, players): of each column's seat, with each row's


class Scratch(NamedTuple):
    """Buffers. Those with two rows have one for the mover's options and one for the replies.

    Attributes:
        rows: Everyone's, as they now are: ``(players, width)``.
        deeds: What each row's seat did to each column's by its latest move.
        is_sealed: For each seat, whether that move is still to be judged.
    """

    states: Ints
    moves: Ints
    scores: Floats
    utilities: Floats
    stream: Ints
    vector: Floats
    rows: Floats
    standings: Floats
    deeds: Ints
    is_sealed: Bools
    simultaneous: bool


_DEAL, _NOW, _AFTER, _SPARE = range(4)


def new_scratch(game: Game) -> Scratch:
    return Scratch(
        states=game.new_states(_SPARE + 1),
        moves=np.zeros((2, game.max_branching), dtype=np.int64),
        scores=np.zeros((2, game.max_branching, game.width)),
        utilities=np.zeros((2, game.max_branching)),
        stream=np.zeros(1, dtype=np.int64),
        vector=np.zeros(game.width),
        rows=np.zeros((game.players, game.width)),
        standings=np.zeros((game.players, game.players)),
        deeds=np.zeros((game.players, game.players), dtype=np.int64),
        is_sealed=np.zeros(game.players, dtype=np.bool_),
        simultaneous=bool(game.simultaneous),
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
        reacts = _reset(scratch, models, draw)
        if reacts:
            count = _rate_options(game, scratch, scratch.states[_DEAL], own, 0)
            for chosen in range(count):
                if scratch.moves[0, chosen] == candidates[index]:
                    _note_deeds(scratch, me, chosen, count)
        calls.play(game, scratch.states[_DEAL], candidates[index], state)
        plies, seat = 1, calls.mover(game, state)
        while seat != OVER and plies < horizon:
            scratch.stream[0] = mix(seed, plies)
            # Where seats move at once, a stage is over by the time that one of them moves again.
            if reacts and (not scratch.simultaneous or seat == CHANCE or scratch.is_sealed[seat]):
                _react(scratch, models, draw)
            if seat == CHANCE:
                chances, work = scratch.utilities[0], 0
                move = calls.draw_chance(game, state, scratch.moves[0], chances, scratch.stream)
            else:
                if seat == me:
                    chosen, count = _own_move(game, scratch, own, rivalry)
                    work = count
                else:
                    # Later, a second ply costs five times the work and foretells little more.
                    is_deep = models.depth[draw, seat] > 1 and plies < game.players
                    chosen, count, work = _modelled_move(game, scratch, models, draw, seat, is_deep)
                move = scratch.moves[0, chosen]
                if reacts:
                    _note_deeds(scratch, seat, chosen, count)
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
def _reset(scratch: Scratch, models: Models, draw: int) -> bool:
    """Set everyone's row to what it is at the root. Returns whether anyone reacts."""
    reacts = False
    for seat in range(len(scratch.rows)):
        strength = models.strength[draw, seat]
        reacts |= strength != 0
        scratch.is_sealed[seat] = False
        assign(scratch.rows[seat], models.rows[draw, seat])
        assign(scratch.standings[seat], models.standings[draw, seat])
        for other in range(len(scratch.rows)):
            scratch.rows[seat, other] += strength * scratch.standings[seat, other]
    return reacts


@helper
def _note_deeds(scratch: Scratch, mover: int, chosen: int, count: int) -> None:
    """Compare the option that was taken with all ``count`` of them."""
    scratch.is_sealed[mover] = True
    for seat in range(len(scratch.deeds)):
        total = 0.0
        for index in range(count):
            total += scratch.scores[0, index, seat]
        scratch.deeds[mover, seat] = deed(scratch.scores[0, chosen, seat], total / count)


@helper
def _react(scratch: Scratch, models: Models, draw: int) -> None:
    """Move everyone's row by the deeds that have come to light."""
    for mover in range(len(scratch.deeds)):
        for seat in range(len(scratch.deeds) if scratch.is_sealed[mover] else 0):
            strength, rates = models.strength[draw, seat], models.rates[draw, seat]
            if strength and seat != mover:
                done = scratch.deeds[mover, seat]
                standing = standing_after(scratch.standings[seat, mover], done, rates)
                scratch.standings[seat, mover] = standing
                scratch.rows[seat, mover] = models.rows[draw, seat, mover] + strength * standing
        scratch.is_sealed[mover] = False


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
    """The first of the options with the best margin, and how many there were."""
    scores = scratch.scores[0]
    count = calls.options(
        game, scratch.states[_NOW], scratch.moves[0], scores, scratch.states[_SPARE]
    )
    best, best_margin = 0, -math.inf
    for index in range(count):
        value = _margin(scores[index], own, rivalry)
        if value > best_margin + _TIE:
            best, best_margin = index, value
    return best, count


@helper
def _modelled_move(
    game: Kernels, scratch: Scratch, models: Models, draw: int, seat: int, is_deep: bool
) -> tuple[int, int, int]:
    """The option taken, the number of them, and the work that it took."""
    stream = scratch.stream
    work = listed = count = _rate_options(
        game, scratch, scratch.states[_NOW], scratch.rows[seat], 0
    )
    if random_float(stream) < models.slip[draw, seat]:
        return random_below(stream, count), count, work
    if is_deep and count > 1:
        work += _look_at_replies(game, scratch, scratch.rows, seat, count)
        listed = min(count, _SHORTLIST)
    chosen = _choose(scratch.utilities[0], listed, models.precision[draw, seat], stream)
    return chosen, count, work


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
        assign(scratch.vector, scratch.scores[0, place])
        assign(scratch.scores[0, place], scratch.scores[0, pick])
        assign(scratch.scores[0, pick], scratch.vector)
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
