"""Trials on a user's logs or choice tables."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from socialpref.base.errors import InputError, SpecError, warn
from socialpref.base.parallel import Workers
from socialpref.comparison.baselines import Uniform
from socialpref.comparison.folds import Folds
from socialpref.comparison.partners import TrueSides, read_teams, specialists
from socialpref.comparison.testbed import ESTIMATORS_FOR_LOGS, Task, Testbed
from socialpref.comparison.trial import Outcome, Trial, Views, checkpoints, evaluate, views_for
from socialpref.comparison.truth import GameTruth, read_truth, rows_last
from socialpref.display.wording import counted
from socialpref.files import PathLike, rereadable
from socialpref.inference import Choices, Estimator, read_choices
from socialpref.inference.data import sources
from socialpref.inference.data.from_games import By
from socialpref.inference.data.shards import InMemory, Shards
from socialpref.inference.solvers.covariance import ENOUGH_CLUSTERS
from socialpref.logs import GameRecord, Logs, Skipped
from socialpref.tables.opening import is_frame

_ESTIMATORS_FOR_TABLES = ("ridge", "logit", "logit:pool=true", "mixture", "bayes")
_MANY_UNSEEN = 0.1  # of the held-out moves


def read(
    data: Any, by: By, game: Any, workers: Workers, *, strict: bool, cache: PathLike | None
) -> tuple[Shards, list[GameTruth], TrueSides]:
    """The decisions in any kind of data; and apart from them, its true rows and teams."""
    again = partial(read, by=by, game=game, workers=workers, strict=strict, cache=cache)
    if isinstance(data, str | os.PathLike | GameRecord):
        data = [data]
    elif isinstance(data, Iterator):
        data = list(data)  # Logs are read twice.
    listed = data if isinstance(data, list | tuple) else []
    if listed and all(isinstance(each, str | os.PathLike) for each in listed):
        with rereadable(sources.find_files(listed, game)) as paths:
            if sources.are_choice_tables(paths, likely=None if game is None else False):
                return again(read_choices(*paths, strict=strict))
            return again(Logs(paths, game, strict=strict))
    if isinstance(data, Choices) or is_frame(data):
        if game is not None or by == "seat":
            raise SpecError("game and by=seat are for game logs, not for tables or Choices")
        return InMemory(sources.as_choices(data)), [], {}
    shards = sources.shards_of_logs(data, by=by, game=game, cache=cache, **workers._asdict())
    if shards.games <= sources.MOST_GAMES_IN_MEMORY:  # Whole trials can then go to the workers.
        whole = shards.whole()
        shards = InMemory(whole.replace(sources=tuple(whole.sources)))
    entries = data.entries if isinstance(data, Logs) else lambda: data
    return shards, read_truth(entries(), shards), read_teams(entries(), shards)


@dataclass(frozen=True)
class Recording(Testbed):
    """Cross-validation, and for logs that carry true rows, trials against those as well.

    Attributes:
        most_games: Where the rows are new in each game, how many games to fit one by one.
    """

    folds: Folds
    truth: Sequence[GameTruth]
    teams: TrueSides
    most_games: int

    def __post_init__(self) -> None:
        if not self.data.free:
            raise InputError("nothing to compare on: no player ever had more than one option")
        if self.folds.groups < 2:
            raise InputError(f"comparing needs at least two {self.folds.group}s, to hold one out")
        if self.skipped:
            warn(f"skipped {len(self.skipped):,} of the records, first {self.skipped[0]}")
        for message in self.data.sample.warnings:
            warn(message)

    @property
    def data(self) -> Shards:
        return self.folds.data

    @property
    def games(self) -> int:
        return self.data.games

    @property
    def description(self) -> str:
        folds, count = self.folds, len(self.folds.splits)
        size = f"{counted(folds.groups, folds.group)} by {counted(len(self.data.movers), 'player')}"
        if folds.split == "forward":
            return f"{size}, in {count + 1} runs, each predicted from those before it."
        return f"{size}, in {count} folds, each predicted from the others."

    @property
    def default_estimators(self) -> Sequence[str]:
        if self.data.sample.is_table:
            return _ESTIMATORS_FOR_TABLES
        return *ESTIMATORS_FOR_LOGS, *specialists(self.teams)

    @property
    def baselines(self) -> Sequence[Estimator]:
        return super().baselines if self._has_own_payoffs else [Uniform()]

    @property
    def skipped(self) -> tuple[Skipped, ...]:
        return self.data.sample.skipped

    @property
    def shares_each_fit(self) -> bool:
        return not isinstance(self.data, InMemory)

    def notes(self) -> Iterator[str]:
        unit, count = self.folds.unit, self.folds.units
        if count < ENOUGH_CLUSTERS:
            yield f"The intervals rest on only {counted(count, unit)}, so they are rough."
        if (unseen := self._share_unseen()) > _MANY_UNSEEN:
            yield (
                f"{unseen:.0%} of the held-out moves are by players whom the fit had not "
                "seen. Only an estimator that pools players can learn anything about those."
            )
        if len(self._spans) > 1:
            yield (
                "The true rows are new in most games, so held-out games say little here. For the "
                f"angles, each of {len(self._spans):,} games was fitted alone."
            )
        elif self._spans:
            yield "For the angles, all the games were fitted in order; intervals are over players."
        if not self._has_own_payoffs:
            yield "There is no selfish baseline, as no payoff column is called self."

    def count_tasks(self, estimators: Sequence[Estimator]) -> int:
        return (len(self.folds.splits) + len(self._spans)) * len(estimators)

    def tasks(self, estimators: Sequence[Estimator]) -> Iterator[Task]:
        """A task is one estimator in one trial, so that a few folds can keep many workers busy."""
        for trial in self._trials(views_for(estimators, self.data)):
            for index, estimator in enumerate(estimators):
                yield partial(_evaluate_one, trial, index, estimator)

    def _trials(self, views: Views) -> Iterator[Trial]:
        for split in self.folds.splits:
            seen, held_out = (
                {view: self.folds.part(data, side) for view, data in views.items()}
                for side in split
            )
            yield Trial(seen, held_out, self.folds.units_in(split[1]), teams=self.teams)
        for games, span in self._spans:
            within = {view: data.span(span) for view, data in views.items()}
            yield Trial(within, checkpoints=checkpoints(games, span))

    def _share_unseen(self) -> float:
        unseen = held_out = 0
        for split in self.folds.splits:
            seen, held = (self.folds.part(self.data, side).decisions for side in split)
            unseen, held_out = unseen + held[seen == 0].sum(), held_out + held.sum()
        return unseen / held_out

    @property
    def _has_own_payoffs(self) -> bool:
        return not self.data.sample.is_table or bool((self.data.whole().own >= 0).all())

    @cached_property
    def _spans(self) -> list[tuple[Sequence[GameTruth], range]]:
        """The stretches of the log over which players keep their rows, changes aside."""
        if not self.truth:
            return []
        if rows_last(self.truth):
            return [
                (self.truth, range(self.truth[0].decisions.start, self.truth[-1].decisions.stop))
            ]
        return [([game], game.decisions) for game in self.truth[: self.most_games]]


def _evaluate_one(trial: Trial, index: int, estimator: Estimator) -> dict[int, Outcome]:
    return {index: evaluate(trial, estimator)}
