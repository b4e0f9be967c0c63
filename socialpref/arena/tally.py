"""Counting a match's games into its result."""

from collections import defaultdict
from itertools import combinations

import numpy as np

from socialpref.arena.match import Fixture, Match
from socialpref.arena.standings import Difference, Failure, Standing, Tournament
from socialpref.base.arrays import Floats
from socialpref.base.statistics import interval_after_stop, lead_interval, win_rate_interval
from socialpref.logs import GameRecord

_MOST_AGENTS_FOR_ALL_PAIRS = 12


class Tally:
    """Counts a match's games as they come, in order."""

    def __init__(self, match: Match) -> None:
        self._match = match
        self._by_round: list[defaultdict[int, Floats]] = [
            defaultdict(lambda: np.zeros(2)) for _ in match.agents
        ]
        self._failures: list[Failure] = []
        self._draws = self._capped = self.games = 0

    def add(self, fixture: Fixture, record: GameRecord) -> None:
        self.games += 1
        game, winners = self._match.game, record.extra.get("winners", [])
        if error := record.extra.get("error"):
            report = error["agent"], error["move"], error["message"]
            self._failures.append(Failure(self.games, *report, list(record.moves)))
        elif not winners:
            self._draws += 1
            self._capped += len(record.moves) >= game.max_length
        line_up = len(self._match.agents) - self._match.stand_ins
        for seat, entrant in enumerate(fixture.entrants):
            if not fixture.variant or entrant >= line_up:
                self._by_round[entrant][fixture.number // game.players] += seat in winners, 1

    def difference(self, first: int, second: int, round_: int) -> float:
        """The difference of two entrants' win rates in one round; 0 if either sat it out."""
        ours, theirs = self._by_round[first].get(round_), self._by_round[second].get(round_)
        if ours is None or theirs is None:
            return 0.0
        return float(ours[0] / ours[1] - theirs[0] / theirs[1])

    def result(self, records: list[GameRecord], *, stopped_early: bool) -> Tournament:
        match = self._match
        entrants = range(len(match.agents))
        pairs = combinations(entrants, 2) if len(entrants) <= _MOST_AGENTS_FOR_ALL_PAIRS else ()
        return Tournament(
            game=str(match.game),
            seed=match.seed,
            games=self.games,
            standings=[self._standing(entrant, stopped_early) for entrant in entrants],
            differences=[self._compare(*pair, stopped_early) for pair in pairs],
            draws=self._draws,
            capped=self._capped,
            failures=self._failures,
            stopped_early=stopped_early,
            records=records,
        )

    def _standing(self, entrant: int, stopped_early: bool) -> Standing:
        wins, games = np.reshape(list(self._by_round[entrant].values()), (-1, 2)).T
        counts = int(games.sum()), int(wins.sum())
        low, high = win_rate_interval(wins, games)
        if stopped_early:
            low, high = ((end + 1) / 2 for end in interval_after_stop(2 * wins / games - 1))
        return Standing(self._match.names[entrant], *counts, low, high)

    def _compare(self, first: int, second: int, stopped_early: bool) -> Difference:
        ours, theirs = self._by_round[first], self._by_round[second]
        shared = [round_ for round_ in ours if round_ in theirs]
        games = np.array([min(ours[round_][1], theirs[round_][1]) for round_ in shared])
        leads = games * [self.difference(first, second, round_) for round_ in shared]
        lead, low, high = lead_interval(leads, games)
        if stopped_early:
            low, high = interval_after_stop(leads / games)
        return Difference(self._match.names[first], self._match.names[second], lead, low, high)
