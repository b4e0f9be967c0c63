"""The scenarios ``honest`` and ``allied``: how often each kind of claim is made."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, TypeAlias, get_args

from socialpref.comparison.honest import claims
from socialpref.comparison.honest.players import ALLY_WEIGHT, Pool
from socialpref.comparison.honest.simulate import simulate_table
from socialpref.comparison.playing import choices_in
from socialpref.comparison.testbed import Task, Testbed
from socialpref.comparison.trial import Claim, Outcome, attempt, view_of, views_for
from socialpref.display.wording import counted
from socialpref.inference import Choices, Estimator
from socialpref.inference.data.shards import InMemory
from socialpref.rules import Game, make_game

Source: TypeAlias = Callable[[Choices, claims.Pairs], dict[str, bool]]

AUDITS = {
    "honest": "name-blind players of unlike style and skill",
    "allied": f"name-blind players, two of whom add {ALLY_WEIGHT} on each other's score",
}

_FEW_GAMES, _MANY_GAMES = 40, 200
_TABLES = 20
_POOLS: tuple[Pool, ...] = get_args(Pool)
_OTHER_SOURCES = {"rank_pairs": claims.of_pairs, "teams": claims.of_teams}
_NOTES = {
    "honest": "Nobody is allied, so every claim is false.",
    "allied": "Claims about the allies are true, and accusing a bystander is false.",
}
_HELD_OUT = "At the held-out tables, half the players have styles that no method was tuned on."


@dataclass(frozen=True)
class Audit(Testbed):
    """Plays so many ``tables`` from each pool of styles.

    Each is judged after 40 games, and again after all the games that are ``seen``.
    """

    name: str
    game: Game
    seen: int
    tables: int
    seed: int

    @classmethod
    def of(cls, name: str, game: Any, games: int | None, trials: int | None, seed: int) -> "Audit":
        """With defaults for whatever is None."""
        rules = make_game("quoridor" if game is None else game)
        return cls(name, rules, games or _MANY_GAMES, trials or _TABLES, seed)

    @property
    def description(self) -> str:
        return (
            f"{self.name}: {AUDITS[self.name]}, in {self.game}. "
            f"{counted(self.tables, 'table')} of usual styles, and as many with held-out ones."
        )

    @property
    def games(self) -> int:
        return len(_POOLS) * self.tables * self.seen

    @property
    def default_estimators(self) -> Sequence[str]:
        return ["logit"]

    @property
    def baselines(self) -> Sequence[Estimator]:
        return ()

    @property
    def other_sources(self) -> Sequence[str]:
        return list(_OTHER_SOURCES)

    def notes(self) -> Iterator[str]:
        yield _NOTES[self.name]
        yield _HELD_OUT

    def count_tasks(self, estimators: Sequence[Estimator]) -> int:
        return len(_POOLS) * self.tables

    def tasks(self, estimators: Sequence[Estimator]) -> Iterator[Task]:
        """A task plays one table's games, and asks every source of claims about them."""
        for pool, number in product(_POOLS, range(self.tables)):
            yield partial(self._ask_all, estimators, pool, number)

    def _ask_all(
        self, estimators: Sequence[Estimator], pool: Pool, number: int
    ) -> dict[int, Outcome]:
        seed, allied = [self.seed, _POOLS.index(pool), number], self.name == "allied"
        played = simulate_table(self.game, self.seen, seed, allied=allied, pool=pool)
        choices = choices_in(played.records, self.game)
        views = {view: it.whole() for view, it in views_for(estimators, InMemory(choices)).items()}
        sources: list[tuple[Source, Choices]] = [
            *((partial(claims.of_findings, each), views[view_of(each)]) for each in estimators),
            *((source, choices) for source in _OTHER_SOURCES.values()),
        ]
        return {
            index: attempt(partial(self._ask, source, seen, played.allies, pool))
            for index, (source, seen) in enumerate(sources)
        }

    def _ask(self, source: Source, choices: Choices, allies: claims.Pairs, pool: Pool) -> Outcome:
        """Collect one source's claims about one table. The time is that for all its games."""
        made = {}
        for games in sorted({min(_FEW_GAMES, self.seen), self.seen}):
            so_far = choices[choices.game < games]
            start = time.process_time()
            for kind, is_made in source(so_far, allies).items():
                made[Claim(kind, pool, games)] = is_made
            seconds = time.process_time() - start
        return Outcome(seconds, claims=made)
