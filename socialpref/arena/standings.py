"""The result of a match, and counting games into it."""

from collections import defaultdict
from dataclasses import asdict, dataclass, field
from itertools import combinations
from typing import Any

import numpy as np

from socialpref.arena.match import Fixture, Match
from socialpref.arena.statistics import lead_interval, win_rate_interval
from socialpref.arrays import Floats
from socialpref.logs import GameRecord
from socialpref.text import printable

_MOST_AGENTS_FOR_ALL_PAIRS = 12


@dataclass(frozen=True)
class Standing:
    """An agent's wins, with the 95% interval of its win rate."""

    agent: str
    games: int
    wins: int
    low: float
    high: float

    @property
    def rate(self) -> float:
        return self.wins / self.games if self.games else float("nan")


@dataclass(frozen=True)
class Difference:
    """One agent's win rate minus another's, with a 95% interval that is paired by round."""

    agent: str
    other: str
    difference: float
    low: float
    high: float


@dataclass(frozen=True)
class Failure:
    """A game that an agent broke off. ``game`` is its line in the log, and ``moves`` show it."""

    game: int
    agent: str
    move: int
    message: str
    moves: list[str]


@dataclass(frozen=True)
class Tournament:
    """What came of a match.

    Attributes:
        standings: One for each agent in the order given, then one for each stand-in.
        games: Games played, stand-ins' and failed ones included.
        draws: Games that nobody won, ``capped`` of them because they reached the move limit.
        failures: Games that an agent broke off. They count in no standing.
        records: The games themselves, unless they went to a log.
    """

    game: str
    seed: int
    games: int
    standings: list[Standing]
    differences: list[Difference]
    draws: int
    capped: int
    failures: list[Failure]
    stopped_early: bool
    records: list[GameRecord] = field(default_factory=list, repr=False)

    def to_json(self) -> dict[str, Any]:
        return {
            name: [asdict(row) for row in value] if isinstance(value, list) else value
            for name, value in vars(self).items()
            if name != "records"
        }

    def summary(self) -> str:
        names = {row.agent: printable(row.agent) for row in self.standings}
        wide = max(len("agent"), *map(len, names.values()))
        lines = [f"{'agent':<{wide}}   games    wins  win rate  95% interval"]
        lines += [
            f"{names[row.agent]:<{wide}}  {row.games:>6}  {row.wins:>6}  "
            + (f"{row.rate:>8.1%}  {row.low:.1%} to {row.high:.1%}" if row.games else "")
            for row in self.standings
        ]
        first = self.standings[0].agent
        if leads := [row for row in self.differences if row.agent == first]:
            lines += ["", f"Lead of {names[first]}, in points, paired by round:"]
            lines += [
                f"  over {names[row.other]:<{wide}}  {100 * row.difference:>+6.1f}"
                f"  ({100 * row.low:+.1f} to {100 * row.high:+.1f})"
                for row in leads
            ]
        counts = f"{self.games:,} games: {self.draws:,} drawn, {self.capped:,} at the move limit"
        lines += ["", counts + f", {len(self.failures):,} broken off" * bool(self.failures) + "."]
        if self.stopped_early:
            lines.append("Stopped early at a clear difference, so the lead may be overstated.")
        return "\n".join(lines)

    __str__ = summary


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
        if error := record.extra.get("error"):
            report = error["agent"], error["move"], error["message"]
            self._failures.append(Failure(self.games, *report, list(record.moves)))
            return
        game, winners = self._match.game, record.extra["winners"]
        if not winners:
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
            standings=[self._standing(entrant) for entrant in entrants],
            differences=[self._compare(*pair) for pair in pairs],
            draws=self._draws,
            capped=self._capped,
            failures=self._failures,
            stopped_early=stopped_early,
            records=records,
        )

    def _standing(self, entrant: int) -> Standing:
        wins, games = np.reshape(list(self._by_round[entrant].values()), (-1, 2)).T
        counts = int(games.sum()), int(wins.sum())
        return Standing(self._match.names[entrant], *counts, *win_rate_interval(wins, games))

    def _compare(self, first: int, second: int) -> Difference:
        ours, theirs = self._by_round[first], self._by_round[second]
        shared = [round_ for round_ in ours if round_ in theirs]
        games = np.array([min(ours[round_][1], theirs[round_][1]) for round_ in shared])
        leads = games * [self.difference(first, second, round_) for round_ in shared]
        names = self._match.names
        return Difference(names[first], names[second], *lead_interval(leads, games))
