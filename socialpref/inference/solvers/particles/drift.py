"""Following rows that change: cut each player's decisions into eras, and learn each era's row."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.problem import Problem
from socialpref.inference.results import notices, section_notes
from socialpref.inference.results.notice import concerning
from socialpref.inference.results.report import Report
from socialpref.inference.results.sections import Era, Moment, RowChange, Sections
from socialpref.inference.solvers.particle_set import MOST_FOR_PARTICLES
from socialpref.inference.solvers.particles.change_points import Change, find_changes
from socialpref.inference.solvers.particles.league import FEWEST_PLAYERS, League
from socialpref.inference.solvers.particles.learner import Learner
from socialpref.inference.solvers.particles.personas import Persona
from socialpref.inference.solvers.particles.posterior import Assumptions, Posterior

_GROWTH_BETWEEN_LOOKS = 1.02  # of a player's decisions, which keeps move-by-move work linear


@dataclass
class _Track:
    """One player's free decisions, as indices into all of them, and the changes among them."""

    decisions: Ints
    changes: list[Change] = field(default_factory=list)
    looked_at: int = 0


class ChangeTracker:
    """A first learner ignores change, and says how deep each player looks. Changes are sought in
    the moves as it values them, and if there are any, a second learns all the eras together.
    """

    def __init__(self, assumptions: Assumptions) -> None:
        self._steady = Learner(assumptions)
        self._by_era: Learner | None = None
        self._unfollowed: set[str] = set()
        self._tracks: dict[str, _Track] = {}
        self._learned = 0

    @property
    def learner(self) -> Learner:
        """Has a persona for each era of each player."""
        return self._by_era or self._steady

    def latest(self, name: str) -> Persona:
        return Persona(name, len(self._tracks[name].changes) if name in self._tracks else 0)

    def learn(self, problem: Problem) -> None:
        """``problem`` is everything so far. While the eras stand, only new moves are learned."""
        matrix = problem.matrix
        start, self._learned = self._learned, len(matrix)
        if self._steady.posteriors:
            self._steady.learn(matrix[start:])
        else:
            self._steady = self._learned_anew(problem)
        moved = [
            self._follow(matrix.players[player], decisions[matrix.is_free[decisions]])
            for player, decisions in matrix.by_player()
        ]
        if not any(track.changes for track in self._tracks.values()):
            self._by_era = None
        elif any(moved) or self._by_era is None:
            self._by_era = self._learned_anew(problem, self._eras(matrix))
        else:
            self._by_era.learn(matrix[start:], self._eras(matrix)[start:])

    def report(self, matrix: ModelMatrix) -> Report:
        changes = self._changes(matrix)
        told = [section_notes.changes(changes)]
        if self._unfollowed:
            crowded = notices.changes_not_followed(MOST_FOR_PARTICLES - 1)
            told.append(concerning(crowded, sorted(self._unfollowed)))
        return Report(told, Sections(changes=changes, timeline=[*self._timeline(matrix)]))

    def _learned_anew(self, problem: Problem, eras: Ints | None = None) -> Learner:
        """Changes are sought in the moves that a posterior holds, so a league's are kept whole."""
        assumptions = self._steady.assumptions
        if len(problem.sharded.movers) < FEWEST_PLAYERS:
            learner = Learner(assumptions)
            learner.learn(problem.matrix, eras)
            return learner
        league = League(problem.sharded, assumptions, _whole, eras)
        learner = Learner(assumptions, league)
        for posteriors in league.results():
            for era, posterior in enumerate(posteriors):
                learner.posteriors[Persona(posterior.name, era)] = posterior
        return learner

    def _changes(self, matrix: ModelMatrix) -> list[RowChange]:
        """List every change in order of time."""
        found = sorted(
            (track.decisions[change.decision], name, change)
            for name, track in self._tracks.items()
            for change in track.changes
        )
        return [
            RowChange(
                name,
                **vars(_moment(matrix, decision)),
                earliest=_moment(matrix, self._tracks[name].decisions[change.earliest]),
                latest=_moment(matrix, self._tracks[name].decisions[change.latest]),
                probability=change.probability,
            )
            for decision, name, change in found
        ]

    def _timeline(self, matrix: ModelMatrix) -> Iterator[Era]:
        """Give each era of each player: its first and last decision, and its row."""
        for name, track in self._tracks.items():
            cuts = [change.decision for change in track.changes]
            for era, decisions in enumerate(np.split(track.decisions, cuts)):
                posterior = self.learner.posteriors[Persona(name, era)]
                estimate = posterior.estimate(self.learner.units)
                parties, row = list(compress(posterior.parties, estimate.in_row)), estimate.row()
                start, end = _moment(matrix, decisions[0]), _moment(matrix, decisions[-1])
                figures = (dict(zip(parties, each.tolist(), strict=True)) for each in row[:3])
                yield Era(name, start, end, len(decisions), *figures)

    def _follow(self, name: str, decisions: Ints) -> bool:
        """Look for one player's changes anew. Returns whether the eras are no longer the same."""
        posterior = self._steady.posteriors[Persona(name)]
        if posterior.is_crowded:
            self._unfollowed.add(name)
        if posterior.is_crowded or not len(decisions):
            return self._tracks.pop(name, None) is not None
        track = self._tracks.setdefault(name, _Track(decisions))
        track.decisions = decisions
        if len(decisions) <= track.looked_at * _GROWTH_BETWEEN_LOOKS:
            return False
        found = find_changes(posterior.menus, posterior.basis, posterior.new_particles)
        both = list(zip(found, track.changes, strict=False))
        stand = len(found) == len(track.changes) and all(
            now.earliest <= then.decision <= now.latest for now, then in both
        )
        if stand:
            found = [now._replace(decision=then.decision) for now, then in both]
        track.changes, track.looked_at = found, len(decisions)
        return not stand

    def _eras(self, matrix: ModelMatrix) -> Ints:
        """For each decision and column, how many times that party had changed by then."""
        count, times = len(matrix), np.arange(len(matrix))[:, None]
        numbers = {name: index for index, name in enumerate(matrix.players)}
        # One sorted list of (player, time) serves every look-up.
        marks = np.sort(
            [
                numbers[name] * count + track.decisions[change.decision]
                for name, track in self._tracks.items()
                for change in track.changes
            ]
        )
        whose = (
            matrix.parties if matrix.among_players else matrix.player[:, None] + 0 * matrix.parties
        )
        origins = whose * count
        return np.searchsorted(marks, origins + times, "right") - np.searchsorted(marks, origins)


def _whole(posteriors: list[Posterior], *_: object) -> list[Posterior]:
    return posteriors


def _moment(matrix: ModelMatrix, decision: int) -> Moment:
    """Games and moves count from 1. Live moves are counted as they were given."""
    game, move = matrix.game[decision], matrix.move[decision]
    if move < 0:
        move = np.sum(matrix.game[:decision] == game)
    return Moment(int(game) + 1, int(move) + 1)
