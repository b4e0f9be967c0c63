"""Learning a league: each player apart from the rest, so that workers can share the players.

One who looks ahead relies on the others' rows. So everyone is first learned at one ply, and then
again under draws from what the pass before found. No player sees the present pass, and each has a
random stream of their own, so the result does not depend on who does which.
"""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.base.parallel import shared_map
from socialpref.inference.model.batches import player_batches
from socialpref.inference.model.lookahead import GUESSES, menus_ahead
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.menus import MenuGaps
from socialpref.inference.solvers.particles.personas import Lineup, Persona, by_persona, by_table
from socialpref.inference.solvers.particles.posterior import LONGEST_TRIAL, Assumptions, Posterior
from socialpref.orientation import unit

FEWEST_PLAYERS = 32

_BATCH, _BATCH_AHEAD = 10_000, 2_500  # decisions
_FIRST_TRIAL = 64  # decisions
_MOST_PASSES = 3
_MOVED = 0.5  # the squared shift of a row's mean, as a share of its variance

Guesses: TypeAlias = dict[tuple[Persona, Lineup], Floats]
"""Draws of a player's weights on those at one of their tables: ``(GUESSES, seats)``."""


class _Pass(NamedTuple):
    assumptions: Assumptions
    units: Mapping[str, float]
    unit: float
    seed: int
    is_last: bool


def learn_league(
    matrix: ModelMatrix,
    eras: Ints,
    assumptions: Assumptions,
    units: Mapping[str, float],
    typical: float,
) -> dict[Persona, Posterior]:
    """Learn every player. ``units`` and ``typical`` are a ``Learner``'s ``units`` and ``unit``."""
    looks, seed = max(assumptions.depths) > 1, int(assumptions.rng.integers(2**63))
    first = _Pass(assumptions._replace(depths=(1,)), units, typical, seed, is_last=not looks)
    waiting = dict(by_persona(matrix, eras))
    posteriors, guesses = _run(first, matrix, eras, waiting, {})
    for _ in range(_MOST_PASSES - 1 if looks else 0):
        again, fresh = _run(first._replace(assumptions=assumptions), matrix, eras, waiting, guesses)
        misled = {*_misled(guesses, fresh)}
        waiting = {persona: at for persona, at in waiting.items() if persona in misled}
        posteriors, guesses = posteriors | again, guesses | fresh
    return posteriors


def _run(
    plan: _Pass, matrix: ModelMatrix, eras: Ints, waiting: Mapping[Persona, Ints], known: Guesses
) -> tuple[dict[Persona, Posterior], Guesses]:
    looks = max(plan.assumptions.depths) > 1

    def task(decisions: Ints) -> tuple[ModelMatrix, Ints, Guesses]:
        tables = (table for table, _ in by_table(matrix, eras, decisions)) if known else ()
        wanted = ((persona, table) for table in tables for persona in table)
        guesses = {key: known[key] for key in wanted if key in known}
        return matrix.part(decisions, with_games=looks), eras[decisions], guesses

    batches = player_batches(waiting.items(), _BATCH_AHEAD if looks else _BATCH)
    posteriors: dict[Persona, Posterior] = {}
    guesses: Guesses = {}
    for learned, drawn in shared_map(partial(_learn, plan), map(task, batches), len(batches)):
        posteriors |= learned
        guesses |= drawn
    return posteriors, guesses


def _learn(
    plan: _Pass, task: tuple[ModelMatrix, Ints, Guesses]
) -> tuple[dict[Persona, Posterior], Guesses]:
    matrix, eras, _ = task
    posteriors, guesses = {}, {}
    for persona, decisions in by_persona(matrix, eras):
        rng = np.random.default_rng([plan.seed, matrix.player[decisions[0]], persona.era])
        own = plan._replace(assumptions=plan.assumptions._replace(rng=rng))
        posteriors[persona] = posterior = _posterior(own, persona.name, decisions, *task)
        for table, _ in () if plan.is_last else by_table(matrix, eras, decisions):
            if (persona, table) not in guesses:
                names = [other.name for other in table]
                guesses[persona, table] = posterior.draw_over(names, GUESSES, rng)[0]
        posterior.work_out()
    return posteriors, guesses


def _posterior(
    plan: _Pass, name: str, decisions: Ints, matrix: ModelMatrix, eras: Ints, known: Guesses
) -> Posterior:
    posterior = Posterior(name, plan.assumptions)
    decisions, slots = posterior.introduce(matrix, decisions)
    units = np.array([plan.units.get(party, plan.unit) for party in posterior.parties])
    while (seen := posterior.seen) < len(decisions):
        some = slice(seen, _end_of_round(posterior))
        for depth, learner in posterior.by_depth.items():
            if depth == 1:
                learner.extend(MenuGaps.plain(matrix, decisions[some], slots[some], units))
                continue
            menus: list[MenuGaps] = []
            for table, run in by_table(matrix, eras, decisions[some]):
                rows = _matrices(table, slots.shape[1], known, plan.assumptions)
                at, entries = decisions[some][run], slots[some][run]
                menus += menus_ahead(matrix, at, depth, rows, entries, plan.unit)
            learner.extend(MenuGaps.join(menus))
        posterior.seen += len(decisions[some])
        posterior.weigh_depths()
        posterior.settle_depth()
    return posterior


def _end_of_round(posterior: Posterior) -> int | None:
    """Return how many decisions the posterior should have seen after its next round.

    Particles double what they have seen. A mode pauses only to drop a depth that has lost.
    """
    if not posterior.is_crowded:
        return max(2 * posterior.seen, _FIRST_TRIAL)
    if len(posterior.shares) == 1:
        return None
    return LONGEST_TRIAL if posterior.seen else _FIRST_TRIAL


def _matrices(table: Lineup, width: int, known: Guesses, assumptions: Assumptions) -> Floats:
    """Guess at a table's rows. The first guess is selfish, as Maxⁿ takes the others to be."""
    matrices, names = np.tile(np.eye(width), (GUESSES, 1, 1)), [each.name for each in table]
    for seat, persona in enumerate(table):
        if (drawn := known.get((persona, table))) is None:
            stranger = Posterior.of_stranger(persona.name, names, assumptions)
            drawn = stranger.draw_over(names, GUESSES, assumptions.rng)[0]
        matrices[1:, seat, : len(table)] = drawn[1:]
    return matrices


def _misled(before: Guesses, after: Guesses) -> Iterator[Persona]:
    """Yield the players whose opponents' rows have moved, on average, beyond their uncertainty."""
    shifts: dict[Persona, list[float]] = {}
    for (persona, table), draws in after.items():
        then, now = unit(before[persona, table]), unit(draws)
        spread = then.var(axis=0).sum() + now.var(axis=0).sum() + 1e-12
        shift = float(np.sum((then.mean(axis=0) - now.mean(axis=0)) ** 2) / spread)
        for other in table:
            if other != persona:
                shifts.setdefault(other, []).append(shift)
    return (persona for persona, each in shifts.items() if np.mean(each) > _MOVED)
