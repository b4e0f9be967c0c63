"""Choosing a move by play-outs, with the budget spent on the best candidates."""

import math
from dataclasses import dataclass

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.rules.meter import Meter
from socialpref.rules.state import State
from socialpref.search.playouts import MARGIN, SCORES, WON, Models, Scratch, try_moves
from socialpref.search.result import SearchResult

_MOST_DRAWS_IN_A_ROUND = 150  # Where play-outs are short, more would tell nothing new.
_DRAWS_TO_BE_SURE = 24
# For the move that the play-outs' own policy would make, over the root of the number of draws.
# The best of many noisy means is mostly luck, and would spend walls on nothing.
_HEAD_START = 1.5
_MARGIN_WEIGHT = 2.0  # Of the whole range of margins, against one win


@dataclass(frozen=True)
class Plan:
    """How one move is to be planned.

    Attributes:
        rivalry: How much each seat's score counts against the planner's when it is the highest.
        for_wins: Whether winning counts, beside the scores.
        work: The work to share among the rounds.
    """

    models: Models
    rivalry: Floats
    for_wins: bool
    candidates: int
    horizon: int
    work: float


def successive_halving(
    state: State, plan: Plan, scratch: Scratch, meter: Meter, rng: np.random.Generator
) -> SearchResult:
    """Play every candidate out under the same draws, drop the worse half, and go on."""
    game, own = state.game, plan.models.rows[0, state.mover]
    moves, scores = state.options()
    alive = _shortlist(scores, _margins(scores, own, plan.rivalry), rng)[: plan.candidates]
    codes = np.array([state.code(moves[index]) for index in alive])
    greedy = alive[0]
    seed = int(rng.integers(2**62))
    draws: list[Floats] = []  # Each is (len(alive), SCORES + width).
    playouts, rounds = 0, math.ceil(math.log2(len(alive)))

    with meter.running() as words:
        for round_ in range(1, rounds + 1):
            while len(draws) < round_ * _MOST_DRAWS_IN_A_ROUND:
                outcomes = np.zeros((len(alive), SCORES + game.width))
                draw = len(draws) % len(plan.models.rows)
                setting = plan.models, draw, seed + len(draws), plan.rivalry, plan.horizon
                if not try_moves(
                    game.kernels, scratch, state.words, codes, *setting, words, outcomes
                ):
                    break
                draws.append(outcomes)
                playouts += len(alive)
                if max(meter.nodes / plan.work, meter.time_used) >= round_ / rounds:
                    break
            if not draws:
                break
            results = np.array(draws)
            rewards = _rewards(results, plan) + (alive == greedy) * _HEAD_START / len(draws) ** 0.5
            kept = np.argsort(-rewards, kind="stable")[: (len(alive) + 1) // 2]
            alive, codes, draws = alive[kept], codes[kept], list(results[:, kept])
            always_wins = plan.for_wins and results[:, kept[0], WON].min() >= own.max() > 0
            if meter.stopped or (always_wins and len(draws) >= _DRAWS_TO_BE_SURE):
                break

    value = np.mean([draw[0, SCORES:] for draw in draws], axis=0) if draws else scores[alive[0]]
    return SearchResult(moves[alive[0]], value, meter.nodes, statistics={"playouts": playouts})


def _margins(scores: Floats, own: Floats, rivalry: Floats) -> Floats:
    rivals = np.flatnonzero(rivalry)
    best_rival = (scores[:, rivals] * rivalry[rivals]).max(axis=1) if len(rivals) else 0
    return scores @ own - best_rival


def _shortlist(scores: Floats, margins: Floats, rng: np.random.Generator) -> Ints:
    """The options from the most promising down. One whose scores repeat another's waits a while."""
    luck = rng.random(len(scores))
    luck[0] = 0  # Games list their plainest move first.
    repeats = np.zeros(len(scores))
    seen: dict[bytes, int] = {}
    for index in np.argsort(luck):
        key = scores[index].tobytes()
        repeats[index] = seen[key] = seen.get(key, -1) + 1
    place = np.searchsorted(np.unique(-margins), -margins)
    return np.lexsort((luck, place + repeats / 2))


def _rewards(results: Floats, plan: Plan) -> Floats:
    """Each candidate's mean. The margin tells apart those that all win, or all lose."""
    margins = results[:, :, MARGIN]
    rewards = _MARGIN_WEIGHT * margins / (np.ptp(margins) or 1)
    return np.asarray(np.mean(rewards + plan.for_wins * results[:, :, WON], axis=0))
