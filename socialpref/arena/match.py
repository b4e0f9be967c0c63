"""Who sits where in each game of a match, and playing those games."""

import copy
import dataclasses
import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from socialpref.agents import Agent, make_agent
from socialpref.agents.base import enrol
from socialpref.agents.referee import Referee
from socialpref.agents.seating import Roster
from socialpref.base.errors import SpecError
from socialpref.base.specs import check_range
from socialpref.files.spelling import tidy
from socialpref.logs import GameRecord
from socialpref.rules import Game, make_game

_SEATING, _LUCK, _AGENTS = range(3)  # Separate streams from the one seed


class Fixture(NamedTuple):
    """One game of the schedule.

    Attributes:
        number: Its place among the games of its line-up, from 0.
        variant: 0 for the line-up itself, or which stand-in replaces the first agent, from 1.
        entrants: The index of the agent in each seat.
    """

    number: int
    variant: int
    entrants: tuple[int, ...]


@dataclass(frozen=True)
class Match:
    """A schedule in rounds, which depends on the seed alone.

    A round draws a line-up in a random order, and plays one deal with it once in each rotation.
    Each stand-in replays every game in the first agent's place, with the same seats, deal and
    drawn rows. Rounds are independent, so they are the unit of statistics and of parallel work.

    Attributes:
        agents: The line-up, then the stand-ins. They are only ever copied, never seated.
        label: Tells this match's games in a log from any other's.
    """

    game: Game
    agents: Sequence[Agent]
    names: Sequence[str]
    stand_ins: int
    games: int
    seed: int
    label: str

    @classmethod
    def between(
        cls, game: Any, agents: Sequence[Any], instead: Sequence[Any], games: int, seed: int
    ) -> "Match":
        rules, given = make_game(game), [*agents, *instead]
        check_range("games", games, 1)
        check_range("seed", seed, 0)
        if isinstance(agents, str) or len(agents) < rules.players:
            raise SpecError(f"{rules} has {rules.players} seats: give an agent for each")
        if instead and len(agents) > rules.players:
            raise SpecError(f"stand-ins need a line-up of exactly {rules.players} agents")
        made = [make_agent(agent) for agent in given]
        specs = [each.strip() if isinstance(each, str) else None for each in given]
        names = _unique(
            [tidy(a.name or spec or type(a).__name__) for a, spec in zip(made, specs, strict=True)]
        )
        identity = repr((str(rules), rules.scoring, specs, names, len(instead), int(seed)))
        label = hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:12]
        return cls(rules, made, names, len(instead), games, seed, label)

    @property
    def rounds(self) -> int:
        return -(-self.games // self.game.players)

    @property
    def games_per_round(self) -> int:
        return self.game.players * (1 + self.stand_ins)

    @property
    def total_games(self) -> int:
        return self.games * (1 + self.stand_ins)

    @property
    def carries_over(self) -> bool:
        return any(agent.carries_over for agent in self.agents)

    def schedule(self) -> Iterator[Fixture]:
        return chain.from_iterable(map(self.fixtures, range(self.rounds)))

    def fixtures(self, round_: int) -> Iterator[Fixture]:
        seats, line_up = self.game.players, len(self.agents) - self.stand_ins
        rng = np.random.default_rng([self.seed, _SEATING, round_])
        order = rng.choice(line_up, seats, replace=False).tolist()
        for number in range(round_ * seats, min((round_ + 1) * seats, self.games)):
            turn = number % seats
            seated = order[turn:] + order[:turn]
            for variant in range(1 + self.stand_ins):
                first = line_up + variant - 1 if variant else 0
                yield Fixture(number, variant, tuple(index or first for index in seated))

    def check_agents(self) -> None:
        """Seat everyone once, so that a setting that cannot work fails now, not in every game."""
        seats, line_up = self.game.players, len(self.agents) - self.stand_ins
        starts = range(0, line_up, seats)
        tables = [tuple((start + seat) % line_up for seat in range(seats)) for start in starts]
        tables += [(stand_in, *range(1, seats)) for stand_in in range(line_up, len(self.agents))]
        for seated in tables:
            self._referee(Fixture(0, 0, seated), {}).seat_agents()

    def play(
        self, fixture: Fixture, seated: dict[int, Agent], script: Sequence[str] | None = None
    ) -> GameRecord:
        """Play one game. ``seated`` keeps the copies of agents from one game to the next."""
        record = self._referee(fixture, seated).play(script)
        return dataclasses.replace(record, extra={**record.extra, "arena": self.mark(fixture)})

    def mark(self, fixture: Fixture) -> dict[str, Any]:
        """What a logged game says about its place in this match."""
        return {"match": self.label, "number": fixture.number, "variant": fixture.variant}

    def play_round(self, round_: int) -> Iterator[GameRecord]:
        """Agents start each round afresh, so no result depends on how rounds are shared out."""
        seated: dict[int, Agent] = {}
        return (self.play(fixture, seated) for fixture in self.fixtures(round_))

    @cached_property
    def _roster(self) -> Roster:
        stand_ins = self.names[len(self.names) - self.stand_ins :]
        return Roster(frozenset(self.names), dict.fromkeys(stand_ins, self.names[0]))

    def _referee(self, fixture: Fixture, seated: dict[int, Agent]) -> Referee:
        # An agent that remembers must not carry one variant's games into another's.
        keys = [fixture.variant * len(self.agents) + index for index in fixture.entrants]
        for key, index in zip(keys, fixture.entrants, strict=True):
            if key not in seated:
                seated[key] = copy.deepcopy(self.agents[index])
                enrol(seated[key], self._roster)
        return Referee(
            self.game,
            [seated[key] for key in keys],
            [self.names[index] for index in fixture.entrants],
            seed=[self.seed, _AGENTS, fixture.number],
            luck=[self.seed, _LUCK, fixture.number // self.game.players],
        )


def _unique(names: list[str]) -> list[str]:
    """Add ``#2``, ``#3``… to repeats."""
    taken: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for name in names:
        candidate = name
        while candidate in taken:
            repeats[name] += 1
            candidate = f"{name}#{repeats[name] + 1}"
        taken[candidate] = None
    return list(taken)
