"""Learning every player's posterior together, since one who looks ahead relies on the others."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.inference.model.lookahead import MOST_KEPT, LookaheadTree, lookahead_trees
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.menus import MenuGaps
from socialpref.inference.solvers.particles.league import League
from socialpref.inference.solvers.particles.personas import Lineup, Persona, by_persona, lineup
from socialpref.inference.solvers.particles.posterior import Assumptions, Posterior, Units
from socialpref.inference.solvers.particles.sketch import Sketch

_OPEN_DECISIONS = 64  # For so many, a player's menus are redrawn as the others become known.
_MOST_SWEEPS = 3


class _Deep(NamedTuple):
    """A decision, with what it takes to value it under guesses at the others' rows."""

    tree: LookaheadTree
    table: Lineup
    slots: Ints


@dataclass
class _Open:
    """A player's decisions, and how many surprises each replier had had when they were valued."""

    decisions: list[_Deep] = field(default_factory=list)
    based_on: dict[Persona, int] = field(default_factory=dict)


class Learner:
    """Each player has a posterior of their own, and sees the others through draws from theirs.

    Attributes:
        league: Where learning goes on from, if a league was learned before these decisions.
        units: Those of the first decisions whose options differed.
    """

    def __init__(self, assumptions: Assumptions, league: League[Any] | None = None) -> None:
        self.assumptions, self.league = assumptions, league
        self.posteriors: dict[Persona, Posterior] = {}
        self.units = league.units if league else Units(1.0, {})
        self._has_units = league is not None
        self._open: dict[Persona, _Open] = {}
        self._surprises: dict[Persona, int] = {}
        self._kept = 0

    def learn(self, matrix: ModelMatrix, eras: Ints | None = None) -> None:
        """Learn from more decisions. ``eras`` has each party's era at each decision."""
        eras = np.zeros(matrix.parties.shape, dtype=np.int64) if eras is None else eras
        if not self._has_units and matrix.spreads.any():
            self.units, self._has_units = Units.of(matrix), True
        waiting = [self._prepare(matrix, *some) for some in by_persona(matrix, eras)]
        while waiting := [entry for entry in waiting if len(entry[1])]:
            # Each round doubles what a player has seen, which keeps the whole work linear.
            sizes = [self._round_size(persona) for persona, _, _ in waiting]
            both = list(zip(waiting, sizes, strict=True))
            self._round(matrix, eras, [(who, at[:n], slots[:n]) for (who, at, slots), n in both])
            waiting = [(who, at[n:], slots[n:]) for (who, at, slots), n in both]

    def belief(self, persona: Persona) -> Posterior | Sketch | None:
        """Return what is known of a player, if they have moved."""
        if persona in self.posteriors or self.league is None:
            return self.posteriors.get(persona)
        sketches = self.league.sketches.get(persona.name, [])
        return sketches[persona.era] if persona.era < len(sketches) else None

    def _prepare(
        self, matrix: ModelMatrix, persona: Persona, decisions: Ints
    ) -> tuple[Persona, Ints, Ints]:
        """Introduce a player to their parties. Returns the free decisions, and their slots."""
        if self.league and isinstance(self.belief(persona), Sketch):
            self.posteriors[persona] = self.league.posterior(persona.name)
        elif persona not in self.posteriors:
            self.posteriors[persona] = Posterior(persona.name, self.assumptions)
            if max(self.assumptions.depths) > 1:
                self._open[persona] = _Open()
        self._surprises.setdefault(persona, 0)
        return persona, *self.posteriors[persona].introduce(matrix, decisions)

    def _round_size(self, persona: Persona) -> int:
        seen = self.posteriors[persona].seen
        return _OPEN_DECISIONS - seen if seen < _OPEN_DECISIONS else seen

    def _round(
        self, matrix: ModelMatrix, eras: Ints, work: list[tuple[Persona, Ints, Ints]]
    ) -> None:
        for persona, decisions, slots in work:
            posterior = self.posteriors[persona]
            if 1 in posterior.by_depth:
                menus = MenuGaps.plain(matrix, decisions, slots, self.units.over(posterior.parties))
                self._surprises[persona] += posterior.by_depth[1].extend(menus) > 0
        for persona, decisions, slots in work:
            posterior = self.posteriors[persona]
            posterior.seen += len(decisions)
            if (depth := max(posterior.by_depth)) > 1:
                deep = _deep(matrix, eras, decisions, slots, depth)
                menus = self._menus(persona, self._keeping(persona, deep))
                self._surprises[persona] += posterior.by_depth[depth].extend(menus) > 0
                posterior.weigh_depths()
        for _ in range(_MOST_SWEEPS):
            if not sum(self._reconsider(persona) for persona in list(self._open)):
                break
        for persona, _, _ in work:
            posterior = self.posteriors[persona]
            posterior.settle_depth()
            if posterior.seen >= _OPEN_DECISIONS or max(posterior.by_depth) == 1:
                self._close(persona)

    def _keeping(self, persona: Persona, decisions: Iterable[_Deep]) -> Iterator[_Deep]:
        for decision in decisions:
            if self._kept > MOST_KEPT:
                self._close(persona)
            if persona in self._open:
                self._open[persona].decisions.append(decision)
                self._kept += decision.tree.size
            yield decision

    def _close(self, persona: Persona) -> None:
        closed = self._open.pop(persona, _Open())
        self._kept -= sum(decision.tree.size for decision in closed.decisions)

    def _reconsider(self, persona: Persona) -> bool:
        """Value a player's decisions again, if much has since been learned of who replies."""
        kept = self._open[persona]
        if all(self._surprises.get(other, 0) == then for other, then in kept.based_on.items()):
            return False
        kept.based_on.clear()
        posterior = self.posteriors[persona]
        stages = posterior.by_depth[max(posterior.by_depth)].revise(
            self._menus(persona, kept.decisions)
        )
        self._surprises[persona] += stages > 1
        posterior.weigh_depths()
        return True

    def _menus(self, persona: Persona, decisions: Iterable[_Deep]) -> MenuGaps:
        based_on = self._open.get(persona, _Open()).based_on
        table, matrices, guessed = None, np.empty(0), set[int]()
        menus, unit = [], self.units.of_scores
        for tree, seated, slots in decisions:
            if seated != table:
                table, guessed = seated, set()
                matrices = np.tile(np.eye(len(slots)), (tree.guesses, 1, 1))
            for seat in set(tree.seats) - guessed:
                guessed.add(seat)
                based_on.setdefault(seated[seat], self._surprises.get(seated[seat], 0))
                # Among many guesses, one is left selfish: it is what Maxⁿ assumes of the others.
                drawn = matrices[int(tree.guesses > 1) :, seat, : len(seated)]
                drawn[:] = self._guess(seated[seat], [other.name for other in seated], len(drawn))
            values = tree.values(matrices)
            menus.append(MenuGaps.uncertain(values, tree.counts, tree.chosen, slots, unit))
        return MenuGaps.join(menus)

    def _guess(self, persona: Persona, parties: list[str], count: int) -> Floats:
        belief = self.belief(persona)
        belief = belief or Posterior.of_stranger(persona.name, parties, self.assumptions)
        return belief.draw_over(parties, count, self.assumptions.rng)[0]


def _deep(
    matrix: ModelMatrix, eras: Ints, decisions: Ints, slots: Ints, depth: int
) -> Iterator[_Deep]:
    found = lookahead_trees(matrix, decisions, depth)
    for decision, entries, tree in zip(decisions, slots, found, strict=True):
        yield _Deep(tree, lineup(matrix, eras, decision), entries)
