"""Learning every player's posterior together, since one who looks ahead relies on the others."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.inference.data.roles import Role
from socialpref.inference.model.lookahead import MOST_KEPT, LookaheadTree, lookahead_trees
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.menus import MenuGaps
from socialpref.inference.solvers.particles.league import FEWEST_PLAYERS, learn_league
from socialpref.inference.solvers.particles.personas import Lineup, Persona, by_persona, lineup
from socialpref.inference.solvers.particles.posterior import Assumptions, Posterior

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
        units: By party, the typical difference between options when it was first seen.
    """

    def __init__(self, assumptions: Assumptions) -> None:
        self.assumptions = assumptions
        self.posteriors: dict[Persona, Posterior] = {}
        self.units: dict[str, float] = {}
        self._unit: float | None = None
        self._open: dict[Persona, _Open] = {}
        self._surprises: dict[Persona, int] = {}
        self._kept = 0

    def learn(self, matrix: ModelMatrix, eras: Ints | None = None) -> None:
        """Learn from more decisions. ``eras`` has each party's era at each decision."""
        eras = np.zeros(matrix.parties.shape, dtype=np.int64) if eras is None else eras
        self._measure(matrix)
        if not self.posteriors and len(np.unique(matrix.player)) >= FEWEST_PLAYERS:
            self.posteriors = learn_league(matrix, eras, self.assumptions, self.units, self.unit)
            return
        waiting = [self._prepare(matrix, *some) for some in by_persona(matrix, eras)]
        while waiting := [entry for entry in waiting if len(entry[1])]:
            # Each round doubles what a player has seen, which keeps the whole work linear.
            sizes = [self._round_size(persona) for persona, _, _ in waiting]
            both = list(zip(waiting, sizes, strict=True))
            self._round(matrix, eras, [(who, at[:n], slots[:n]) for (who, at, slots), n in both])
            waiting = [(who, at[n:], slots[n:]) for (who, at, slots), n in both]

    def units_of(self, posterior: Posterior) -> Floats:
        return np.array([self.units.get(name, self.unit) for name in posterior.parties])

    @property
    def unit(self) -> float:
        """The typical difference in any player's score."""
        return self._unit or 1.0

    def _measure(self, matrix: ModelMatrix) -> None:
        if self._unit is None and matrix.spreads.any():
            self._unit = float(matrix.units[0])
            columns = zip(matrix.columns, matrix.roles, matrix.units.tolist(), strict=True)
            self.units = {name: unit for name, role, unit in columns if role is not Role.PARTY}

    def _prepare(
        self, matrix: ModelMatrix, persona: Persona, decisions: Ints
    ) -> tuple[Persona, Ints, Ints]:
        """Introduce a player to their parties. Returns the free decisions, and their slots."""
        if persona not in self.posteriors:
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
                menus = MenuGaps.plain(matrix, decisions, slots, self.units_of(posterior))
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
        menus = []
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
            menus.append(MenuGaps.uncertain(values, tree.counts, tree.chosen, slots, self.unit))
        return MenuGaps.join(menus)

    def _guess(self, persona: Persona, parties: list[str], count: int) -> Floats:
        posterior = self.posteriors.get(persona)
        posterior = posterior or Posterior.of_stranger(persona.name, parties, self.assumptions)
        return posterior.draw_over(parties, count, self.assumptions.rng)[0]


def _deep(
    matrix: ModelMatrix, eras: Ints, decisions: Ints, slots: Ints, depth: int
) -> Iterator[_Deep]:
    found = lookahead_trees(matrix, decisions, depth)
    for decision, entries, tree in zip(decisions, slots, found, strict=True):
        yield _Deep(tree, lineup(matrix, eras, decision), entries)
