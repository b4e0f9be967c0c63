"""The scenarios ``honest`` and ``allied``: how often each kind of claim is made."""

import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, NamedTuple, TypeAlias, get_args

import numpy as np

from socialpref.base.errors import InputError
from socialpref.base.parallel import one_thread, ordered_map
from socialpref.base.statistics import win_rate_interval
from socialpref.comparison.figures import ClaimRate, Figure, Performance
from socialpref.comparison.honest import claims
from socialpref.comparison.honest.players import ALLY_WEIGHT, Pool
from socialpref.comparison.honest.simulate import simulate_table
from socialpref.comparison.result import Comparison
from socialpref.comparison.trial import describe_failure, reporting, views_for
from socialpref.display.wording import counted
from socialpref.inference import Choices, Estimator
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


class Verdict(NamedTuple):
    """Which claims one source made after so many of a table's games, or why it failed."""

    pool: Pool
    games: int
    seconds: float
    claims: dict[str, bool]
    error: str | None = None


@dataclass(frozen=True)
class Audit:
    """So many ``tables`` from each pool of styles, judged after 40 games and after all."""

    name: str
    game: Game
    games: int
    tables: int
    seed: int

    @classmethod
    def of(cls, name: str, game: Any, games: int | None, trials: int | None, seed: int) -> "Audit":
        """With defaults for whatever is None."""
        rules = make_game("quoridor" if game is None else game)
        return cls(name, rules, games or _MANY_GAMES, trials or _TABLES, seed)

    def run(
        self,
        estimators: Sequence[Estimator],
        progress: Callable[[int], object] | None,
        **workers: Any,
    ) -> Comparison:
        names = [*(estimator.spec for estimator in estimators), *_OTHER_SOURCES]
        verdicts: list[list[Verdict]] = [[] for _ in names]
        tables = list(product(_POOLS, range(self.tables)))
        judged = ordered_map(partial(self._judge, estimators), tables, **workers)
        for by_source in reporting(judged, len(tables), progress):
            for so_far, more in zip(verdicts, by_source, strict=True):
                so_far += more
        rows = [_performance(*source) for source in zip(names, verdicts, strict=True)]
        rates = (
            rate
            for row, own in zip(rows, verdicts, strict=True)
            if not row.error
            for rate in _rates(row.estimator, own)
        )
        failed = (f"{r.estimator} failed: {r.error}" for r in rows[len(estimators) :] if r.error)
        return Comparison(
            description=f"{self.name}: {AUDITS[self.name]}, in {self.game}. "
            f"{counted(self.tables, 'table')} of usual styles, and as many with held-out ones.",
            scenario=self.name,
            seed=self.seed,
            games=len(tables) * self.games,
            decisions=0,
            estimators=tuple(rows[: len(estimators)]),
            baselines=(),
            differences=(),
            claims=tuple(rates),
            notes=(_NOTES[self.name], _HELD_OUT, *failed),
        )

    def _judge(
        self, estimators: Sequence[Estimator], table: tuple[Pool, int]
    ) -> list[list[Verdict]]:
        """For each source of claims, its verdict at each number of games."""
        pool, number = table
        seed, allied = [self.seed, _POOLS.index(pool), number], self.name == "allied"
        played = simulate_table(self.game, self.games, seed, allied=allied, pool=pool)
        choices = Choices.from_logs(played.records, game=self.game)
        if choices.skipped:
            raise InputError(f"cannot simulate {self.game}: {choices.skipped[0]}")
        views = views_for(estimators, choices)
        sources: list[tuple[Source, Choices]] = [
            *((partial(claims.of_findings, each), views[each.view]) for each in estimators),
            *((source, choices) for source in _OTHER_SOURCES.values()),
        ]
        sizes = sorted({min(_FEW_GAMES, self.games), self.games})
        return [
            [_verdict(source, seen[seen.game < size], played.allies, pool, size) for size in sizes]
            for source, seen in sources
        ]


def _verdict(
    source: Source, seen: Choices, allies: claims.Pairs, pool: Pool, games: int
) -> Verdict:
    start = time.process_time()
    with warnings.catch_warnings(action="ignore"), one_thread():
        try:
            made = source(seen, allies)
        except Exception as error:
            return Verdict(pool, games, 0, {}, describe_failure(error))
    return Verdict(pool, games, time.process_time() - start, made)


def _performance(name: str, verdicts: Sequence[Verdict]) -> Performance:
    if error := next((verdict.error for verdict in verdicts if verdict.error), None):
        return Performance(name, error=error)
    most = max(verdict.games for verdict in verdicts)
    return Performance(
        name, seconds=float(np.median([v.seconds for v in verdicts if v.games == most]))
    )


def _rates(source: str, verdicts: Sequence[Verdict]) -> Iterator[ClaimRate]:
    made: defaultdict[tuple[str, Pool, int], list[bool]] = defaultdict(list)
    for verdict in verdicts:
        for claim, is_made in verdict.claims.items():
            made[claim, verdict.pool, verdict.games].append(is_made)
    for key, by_table in made.items():
        hits = np.array(by_table, dtype=np.float64)
        share = Figure(float(hits.mean()), *win_rate_interval(hits, np.ones_like(hits)))
        yield ClaimRate(source, *key, tables=len(hits), share=share)
