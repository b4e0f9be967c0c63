"""Learning a league: each player apart from the rest, a shard of players at a time.

One who looks ahead relies on the others' rows. So everyone is first learned at one ply, and then
again under draws from what the pass before found. No player sees the present pass, and each has a
random stream of their own, so the result does not depend on who shares a shard.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.inference.data.drawing import name_keys
from socialpref.inference.model.lookahead import GUESSES, menus_ahead
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.menus import MenuGaps
from socialpref.inference.model.sharded import ShardedMatrix
from socialpref.inference.solvers.particles.personas import Lineup, by_persona, by_table
from socialpref.inference.solvers.particles.posterior import (
    LONGEST_TRIAL,
    Assumptions,
    Posterior,
    Units,
)
from socialpref.inference.solvers.particles.sketch import Sketch

Kept = TypeVar("Kept")
Sketches: TypeAlias = Mapping[str, list[Sketch]]
"""By each player's name, one for each of their eras."""

FEWEST_PLAYERS = 32

_EFFORT, _EFFORT_AHEAD = 3, 12  # for a decision, against the logit's
_FIRST_TRIAL = 64  # decisions
_MOVED = 0.5  # the squared shift of a row's mean, as a share of its variance
_MOST_UNSEEN = 0.02  # of a rival's decisions, on average, before their new ones call for a refit


class _Given(NamedTuple):
    """What one player's fit needs besides their decisions.

    Attributes:
        rivals: What is known of everyone at their tables, themselves included.
        eras: Each party's era at each of the decisions, if rows change.
    """

    rivals: Sketches
    eras: Ints | None


class _Learned(NamedTuple):
    """One player's result in one pass. ``rivals_seen`` is as :func:`_seen` gave it then."""

    sketches: list[Sketch]
    rivals_seen: Ints
    kept: Any


class League(Generic[Kept]):
    """Learns every player when it is made, and holds only a sketch of each posterior.

    Args:
        keep: Makes a player's result from their posteriors, one for each era, and a matrix.
        eras: Each party's era at each decision, if rows change.
    """

    def __init__(
        self,
        sharded: ShardedMatrix,
        assumptions: Assumptions,
        keep: Callable[[list[Posterior], Units, ModelMatrix], Kept],
        eras: Ints | None = None,
    ) -> None:
        self.units = Units.of(sharded.outline)
        self.sketches: dict[str, list[Sketch]] = {}
        self._sharded, self._eras, self._names = sharded, eras, sharded.shards.players
        self._main = _Pass(1, assumptions, self.units, int(assumptions.rng.integers(2**63)), keep)
        self._second, self._misled = replace(self._main, number=2), np.empty(0, np.int64)
        movers = sharded.movers
        if self._main.looks_ahead:
            one_ply = assumptions._replace(depths=(1,))
            self._learn(replace(self._main, number=0, assumptions=one_ply, keep=None), movers)
        before = self.sketches
        self._learn(self._main, movers)
        if self._main.looks_ahead:
            self._misled = self._misled_by(before)
            self._learn(self._second, self._misled)

    def results(self) -> Iterator[Kept]:
        """Yield what ``keep`` made of each player who moved, in order."""
        first = self._each_player(self._main, self._sharded.movers)
        second, misled = self._each_player(self._second, self._misled), {*self._misled.tolist()}
        for player, learned in first:
            yield (next(second)[1] if player in misled else learned).kept

    def posterior(self, name: str) -> Posterior:
        """Learn one player's latest posterior again in full, so that it can take further moves."""
        player = self._names.index(name)
        return self._main.posteriors(self._sharded.of(np.array([player])), self._given(player))[-1]

    def _learn(self, plan: "_Pass", players: Ints) -> None:
        def still_holds(player: int, learned: _Learned) -> bool:
            if not plan.looks_ahead:
                return True
            seen = _seen(self._rivals(self._names[player]))
            if seen.shape != learned.rivals_seen.shape:
                return False
            return bool(np.mean(abs(seen - learned.rivals_seen) / seen.clip(1)) <= _MOST_UNSEEN)

        self.sketches = self.sketches | {
            self._names[player]: learned.sketches
            for player, learned in self._each_player(plan, players, still_holds=still_holds)
        }

    def _each_player(
        self, plan: "_Pass", players: Ints, **keys: Any
    ) -> Iterator[tuple[int, _Learned]]:
        return self._sharded.each_player(
            plan.step,
            plan.learn,
            players,
            given=self._given,
            effort=_EFFORT_AHEAD if plan.looks_ahead else _EFFORT,
            with_records=plan.looks_ahead,
            **keys,
        )

    def _given(self, player: int) -> _Given:
        rivals = self._rivals(self._names[player]) if self._main.looks_ahead else {}
        met = {*self._met(self._names[player])}
        return _Given(
            {name: [sketch.among(met) for sketch in each] for name, each in rivals.items()},
            None if self._eras is None else self._eras[self._decisions[player]],
        )

    def _met(self, name: str) -> list[str]:
        return sorted({party for each in self.sketches.get(name, ()) for party in each.parties})

    def _rivals(self, name: str) -> Sketches:
        return {party: self.sketches[party] for party in self._met(name) if party in self.sketches}

    def _misled_by(self, before: Sketches) -> Ints:
        """Find the players whose rivals' rows have moved, on average, beyond their uncertainty."""
        shifts = {
            name: np.mean([*map(Sketch.shift_from, sketches, before[name])])
            for name, sketches in self.sketches.items()
        }

        def is_misled(name: str) -> bool:
            of_rivals = [shifts[rival] for rival in self._rivals(name) if rival != name]
            return bool(sum(of_rivals) > _MOVED * len(of_rivals))

        return np.flatnonzero([*map(is_misled, self._names)])

    @cached_property
    def _decisions(self) -> dict[int, Ints]:
        return dict(self._sharded.data.whole().by_player())


@dataclass(frozen=True)
class _Pass:
    """The work of one pass, for any worker to do."""

    number: int
    assumptions: Assumptions
    units: Units
    seed: int
    keep: Callable[[list[Posterior], Units, ModelMatrix], Any] | None

    @property
    def looks_ahead(self) -> bool:
        return max(self.assumptions.depths) > 1

    @property
    def step(self) -> tuple[Any, ...]:
        """Its name in a memory. The prior is part of the model, which the memory goes by too."""
        return "bayes", self.number, self.assumptions.depths, self.seed

    def learn(self, matrix: ModelMatrix, given: list[_Given]) -> Iterator[_Learned]:
        for (_, decisions), own in zip(matrix.by_player(), given, strict=True):
            posteriors = self.posteriors(matrix[decisions], own)
            sketches = [Sketch.of(each, np.random.default_rng(0)) for each in posteriors]
            kept = self.keep(posteriors, self.units, matrix) if self.keep else None
            yield _Learned(sketches, _seen(own.rivals), kept)

    def posteriors(self, matrix: ModelMatrix, given: _Given) -> list[Posterior]:
        """Learn each era of the one player whose decisions these are."""
        eras = np.zeros_like(matrix.parties) if given.eras is None else given.eras
        posteriors = []
        for (name, era), decisions in by_persona(matrix, eras):
            rng = np.random.default_rng([self.seed, int(name_keys([name])[0]), era])
            assumptions = self.assumptions._replace(rng=rng)
            posteriors.append(Posterior(name, assumptions))
            guess = partial(_matrices, given.rivals, assumptions)
            self._teach(posteriors[-1], matrix, decisions, eras, guess)
        return posteriors

    def _teach(
        self,
        posterior: Posterior,
        matrix: ModelMatrix,
        decisions: Ints,
        eras: Ints,
        guess: Callable[[Lineup, int], Floats],
    ) -> None:
        decisions, slots = posterior.introduce(matrix, decisions)
        units = self.units.over(posterior.parties)
        while (seen := posterior.seen) < len(decisions):
            some = slice(seen, _end_of_round(posterior))
            for depth, learner in posterior.by_depth.items():
                if depth == 1:
                    learner.extend(MenuGaps.plain(matrix, decisions[some], slots[some], units))
                    continue
                menus: list[MenuGaps] = []
                for table, run in by_table(matrix, eras, decisions[some]):
                    rows = guess(table, slots.shape[1])
                    at, entries = decisions[some][run], slots[some][run]
                    menus += menus_ahead(matrix, at, depth, rows, entries, self.units.of_scores)
                learner.extend(MenuGaps.join(menus))
            posterior.seen += len(decisions[some])
            posterior.weigh_depths()
            posterior.settle_depth()


def _end_of_round(posterior: Posterior) -> int | None:
    """Return how many decisions the posterior should have seen after its next round.

    Particles double what they have seen. A mode pauses only to drop a depth that has lost.
    """
    if not posterior.is_crowded:
        return max(2 * posterior.seen, _FIRST_TRIAL)
    if len(posterior.shares) == 1:
        return None
    return LONGEST_TRIAL if posterior.seen else _FIRST_TRIAL


def _matrices(known: Sketches, assumptions: Assumptions, table: Lineup, width: int) -> Floats:
    """Guess at a table's rows. The first guess is selfish, as Maxⁿ takes the others to be."""
    matrices, names = np.tile(np.eye(width), (GUESSES, 1, 1)), [each.name for each in table]
    for seat, (name, era) in enumerate(table):
        belief = (
            known[name][era] if name in known else Posterior.of_stranger(name, names, assumptions)
        )
        matrices[1:, seat, : len(table)] = belief.draw_over(names, GUESSES - 1, assumptions.rng)[0]
    return matrices


def _seen(rivals: Sketches) -> Ints:
    """Count the decisions that each rival's sketches rest on."""
    return np.array([sum(sketch.seen for sketch in each) for each in rivals.values()], np.int64)
