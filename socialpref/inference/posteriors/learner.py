"""Learning every player's posterior together, since one who looks ahead relies on the others."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.inference.data.choices import Choices
from socialpref.inference.likelihood.lookahead import MOST_KEPT, Outlook, outlooks
from socialpref.inference.likelihood.menus import Menus
from socialpref.inference.likelihood.newton import typical_spreads
from socialpref.inference.posteriors.posterior import Assumptions, Posterior

_OPEN_DECISIONS = 64  # For so many, a player's menus are redrawn as the others become known.
_MOST_SWEEPS = 3


class Persona(NamedTuple):
    """A player for as long as their row stays the same."""

    name: str
    era: int = 0


class _Deep(NamedTuple):
    """A decision, with what it takes to value it under guesses at the others' rows."""

    outlook: Outlook
    table: tuple[Persona, ...]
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

    def learn(self, choices: Choices, eras: Ints | None = None) -> None:
        """``eras`` says for each decision and column which persona of that party it was."""
        eras = np.zeros(choices.parties.shape, dtype=np.int64) if eras is None else eras
        self._measure(choices)
        waiting = [self._prepare(choices, *some) for some in _by_persona(choices, eras)]
        while waiting := [entry for entry in waiting if len(entry[1])]:
            # Each round doubles what a player has seen, which keeps the whole work linear.
            sizes = [self._round_size(persona) for persona, _, _ in waiting]
            both = list(zip(waiting, sizes, strict=True))
            self._round(choices, eras, [(who, at[:n], slots[:n]) for (who, at, slots), n in both])
            waiting = [(who, at[n:], slots[n:]) for (who, at, slots), n in both]

    def units_of(self, posterior: Posterior) -> Floats:
        return np.array([self.units.get(name, self.unit) for name in posterior.parties])

    @property
    def unit(self) -> float:
        """The typical difference in any player's score."""
        return self._unit or 1.0

    def _measure(self, choices: Choices) -> None:
        if self._unit is None and choices.spreads.any():
            spreads = typical_spreads(choices)
            self._unit = float(spreads[0])
            if choices.columns != choices.players:
                self.units = dict(zip(choices.columns, spreads.tolist(), strict=True))

    def _prepare(
        self, choices: Choices, persona: Persona, decisions: Ints
    ) -> tuple[Persona, Ints, Ints]:
        """Introduce a player to their parties. Returns the free decisions, and their slots."""
        if persona not in self.posteriors:
            self.posteriors[persona] = Posterior(persona.name, self.assumptions)
            self._surprises[persona] = 0
            if max(self.assumptions.depths) > 1:
                self._open[persona] = _Open()
        parties, own = choices.parties[decisions], choices.own[decisions[0]]
        met = np.unique(parties[parties >= 0])
        own_name = choices.columns[parties[0, own]] if own >= 0 else None
        entries = self.posteriors[persona].meet([choices.columns[at] for at in met], own_name)
        free = choices.is_free[decisions]
        return persona, decisions[free], entries[np.searchsorted(met, parties[free])]

    def _round_size(self, persona: Persona) -> int:
        seen = self.posteriors[persona].seen
        return _OPEN_DECISIONS - seen if seen < _OPEN_DECISIONS else seen

    def _round(self, choices: Choices, eras: Ints, work: list[tuple[Persona, Ints, Ints]]) -> None:
        for persona, decisions, slots in work:
            posterior = self.posteriors[persona]
            if 1 in posterior.by_depth:
                menus = Menus.plain(choices, decisions, slots, self.units_of(posterior))
                self._surprises[persona] += posterior.by_depth[1].extend(menus) > 0
        for persona, decisions, slots in work:
            posterior = self.posteriors[persona]
            posterior.seen += len(decisions)
            if (depth := max(posterior.by_depth)) > 1:
                deep = _deep(choices, eras, decisions, slots, depth)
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
                self._kept += decision.outlook.size
            yield decision

    def _close(self, persona: Persona) -> None:
        closed = self._open.pop(persona, _Open())
        self._kept -= sum(decision.outlook.size for decision in closed.decisions)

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

    def _menus(self, persona: Persona, decisions: Iterable[_Deep]) -> Menus:
        based_on = self._open.get(persona, _Open()).based_on
        table, matrices, guessed = None, np.empty(0), set[int]()
        menus = []
        for outlook, seated, slots in decisions:
            if seated != table:
                table, guessed = seated, set()
                matrices = np.tile(np.eye(len(slots)), (outlook.guesses, 1, 1))
            for seat in set(outlook.seats) - guessed:
                guessed.add(seat)
                based_on.setdefault(seated[seat], self._surprises.get(seated[seat], 0))
                # Among many guesses, one is left selfish: it is what Maxⁿ assumes of the others.
                drawn = matrices[int(outlook.guesses > 1) :, seat, : len(seated)]
                drawn[:] = self._guess(seated[seat], [other.name for other in seated], len(drawn))
            values = outlook.values(matrices)
            menus.append(Menus.doubtful(values, outlook.counts, outlook.chosen, slots, self.unit))
        return Menus.join(menus)

    def _guess(self, persona: Persona, parties: list[str], count: int) -> Floats:
        posterior = self.posteriors.get(persona) or self.stranger(persona.name, parties)
        return posterior.draw_over(parties, count, self.assumptions.rng)[0]

    def stranger(self, name: str, parties: list[str]) -> Posterior:
        """The prior, for a player who has not moved yet."""
        posterior = Posterior(name, self.assumptions)
        posterior.meet(parties, name)
        return posterior


def _by_persona(choices: Choices, eras: Ints) -> Iterator[tuple[Persona, Ints]]:
    for player, decisions in choices.by_player():
        own = eras[decisions, choices.own[decisions]]
        for some in np.split(decisions, np.flatnonzero(own[1:] != own[:-1]) + 1):
            yield Persona(choices.players[player], int(eras[some[0], choices.own[some[0]]])), some


def _deep(
    choices: Choices, eras: Ints, decisions: Ints, slots: Ints, depth: int
) -> Iterator[_Deep]:
    found = outlooks(choices, decisions, depth)
    for decision, entries, outlook in zip(decisions, slots, found, strict=True):
        seated = zip(choices.parties[decision].tolist(), eras[decision].tolist(), strict=True)
        table = tuple(Persona(choices.columns[party], era) for party, era in seated if party >= 0)
        yield _Deep(outlook, table, entries)
