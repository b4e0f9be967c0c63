"""Trials on simulated players."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from socialpref.comparison.playing import choices_in, play_game
from socialpref.comparison.scenarios import SCENARIOS, Misjudger, PlayerSampler, Scenario
from socialpref.comparison.testbed import ESTIMATORS_FOR_LOGS, Task, Testbed
from socialpref.comparison.trial import Outcome, Trial, checkpoints, evaluate, views_for
from socialpref.comparison.truth import read_truth
from socialpref.display.wording import counted
from socialpref.inference.data.listing import Measure, measures_at
from socialpref.inference.data.shards import InMemory
from socialpref.inference.estimators.estimator import Estimator
from socialpref.logs import GameRecord
from socialpref.rules import Game, make_game

_DEFAULT_GAME = "quoridor:max_moves=100"
_PLAYERS, _LUCK, _AGENTS = range(3)  # Separate streams from the one seed


@dataclass(frozen=True)
class Simulation(Testbed):
    """Tables of a scenario. Each plays so many games to be ``seen``, and one to be held out."""

    name: str
    game: Game
    seen: int
    tables: int
    seed: int

    @classmethod
    def of(
        cls, name: str, game: Any, games: int | None, trials: int | None, seed: int
    ) -> "Simulation":
        """With the scenario's own defaults for whatever is None."""
        usual, rules = SCENARIOS[name], make_game(_DEFAULT_GAME if game is None else game)
        return cls(name, rules, games or usual.games, trials or usual.trials, seed)

    @property
    def scenario(self) -> Scenario:
        return SCENARIOS[self.name]

    @property
    def games(self) -> int:
        return self.tables * (self.seen + 1)

    @property
    def description(self) -> str:
        return (
            f"{self.name}: {self.scenario.players}, in {self.game}. At each of {self.tables:,} "
            f"tables, {counted(self.seen, 'game')} seen and one more held out."
        )

    @property
    def default_estimators(self) -> Sequence[str]:
        return *ESTIMATORS_FOR_LOGS, *self.scenario.specialists

    def notes(self) -> Iterator[str]:
        if self.tables == 1:
            yield "With one table, only the angles have intervals, which are over its players."

    def count_tasks(self, estimators: Sequence[Estimator]) -> int:
        return self.tables

    def tasks(self, estimators: Sequence[Estimator]) -> Iterator[Task]:
        """A task plays one table's games, and tries every estimator on them."""
        return (partial(self._evaluate_all, estimators, table) for table in range(self.tables))

    def play(self, table: int) -> Iterator[GameRecord]:
        """The same players throughout, in seats that are drawn for each game."""
        sampler = self._sampler(table)
        agents, names, rng = self.scenario.sample(sampler), sampler.names, sampler.rng
        for number in range(self.seen + 1):
            yield play_game(
                self.game,
                {names[index]: agents[index] for index in rng.permutation(len(agents))},
                seed=[self.seed, _AGENTS, table, number],
                luck=[self.seed, _LUCK, table, number],
            )

    def _sampler(self, table: int) -> PlayerSampler:
        rng = np.random.default_rng([self.seed, _PLAYERS, table])
        return PlayerSampler(self.game, self.seen, rng)

    def _measure(self, table: int) -> Measure:
        """What an estimator that learns a mix is offered."""
        player = self.scenario.sample(self._sampler(table))[0]
        return player.measures if isinstance(player, Misjudger) else measures_at

    def _evaluate_all(self, estimators: Sequence[Estimator], table: int) -> dict[int, Outcome]:
        records = list(self.play(table))
        data = InMemory(choices_in(records, self.game))
        views = views_for(estimators, data, self._measure(table))
        seen = range(np.count_nonzero(data.choices.game < self.seen))
        held_out = range(len(seen), len(data))
        trial = Trial(
            {view: each.span(seen) for view, each in views.items()},
            {view: each.span(held_out) for view, each in views.items()},
            np.full(len(held_out), table),
            checkpoints(read_truth(records, data), seen),
        )
        return dict(enumerate(evaluate(trial, estimator) for estimator in estimators))
