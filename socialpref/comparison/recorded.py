"""Trials on a user's logs or choice tables."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Literal, TypeAlias

import numpy as np

from socialpref.base.arrays import Bools, Ints
from socialpref.base.errors import InputError, SpecError, warn
from socialpref.comparison.baselines import Uniform
from socialpref.comparison.partners import TrueSides, read_teams, specialists
from socialpref.comparison.testbed import ESTIMATORS_FOR_LOGS, Task, Testbed
from socialpref.comparison.trial import (
    Outcome,
    Trial,
    Views,
    checkpoints,
    evaluate,
    select,
    views_for,
)
from socialpref.comparison.truth import GameTruth, read_truth, rows_last
from socialpref.display.wording import counted
from socialpref.files import rereadable
from socialpref.inference import Choices, Estimator, read_choices
from socialpref.inference.data.from_games import By
from socialpref.inference.data.sources import are_choice_tables, as_choices, find_files
from socialpref.inference.solvers.covariance import ENOUGH_CLUSTERS
from socialpref.logs import GameRecord, Logs, Skipped
from socialpref.tables.opening import is_frame

Split: TypeAlias = Literal["random", "forward"]

_ESTIMATORS_FOR_TABLES = ("ridge", "logit", "logit:pool=true", "mixture", "bayes")
_MANY_UNSEEN = 0.1  # of the held-out moves


def read(
    data: Any, by: By, game: Any, *, strict: bool
) -> tuple[Choices, list[GameTruth], TrueSides]:
    """The decisions in any kind of data; and apart from them, its true rows and teams."""
    if isinstance(data, str | os.PathLike | GameRecord):
        data = [data]
    elif isinstance(data, Iterator):
        data = list(data)  # Logs are read twice.
    listed = data if isinstance(data, list | tuple) else []
    if listed and all(isinstance(each, str | os.PathLike) for each in listed):
        with rereadable(find_files(listed, game)) as paths:
            if are_choice_tables(paths, likely=None if game is None else False):
                return read(read_choices(*paths, strict=strict), by, game, strict=strict)
            return read(Logs(paths, game, strict=strict), by, game, strict=strict)
    if isinstance(data, Choices) or is_frame(data):
        if game is not None or by == "seat":
            raise SpecError("game and by=seat are for game logs, not for tables or Choices")
        return as_choices(data), [], {}
    choices = Choices.from_logs(data, by=by, game=game)
    entries = data.entries if isinstance(data, Logs) else lambda: data
    return choices, read_truth(entries(), choices), read_teams(entries(), choices)


@dataclass(frozen=True)
class Recording(Testbed):
    """Cross-validation, and for logs that carry true rows, trials against those as well.

    Attributes:
        most_games: Where the rows are new in each game, how many games to fit one by one.
    """

    choices: Choices
    truth: Sequence[GameTruth]
    teams: TrueSides
    folds: int
    split: Split
    most_games: int
    seed: int

    def __post_init__(self) -> None:
        if not self.choices.is_free.any():
            raise InputError("nothing to compare on: no player ever had more than one option")
        if self._groups.max() == 0:
            raise InputError(f"comparing needs at least two {self._group}s, to hold one out")
        if self.skipped:
            warn(f"skipped {len(self.skipped):,} of the records, first {self.skipped[0]}")
        for message in self.choices.warnings:
            warn(message)

    @property
    def games(self) -> int:
        return self.choices.games

    @property
    def description(self) -> str:
        players, folds = len(np.unique(self.choices.player)), len(self._splits)
        size = (
            f"{counted(int(self._groups.max()) + 1, self._group)} by {counted(players, 'player')}"
        )
        if self.split == "forward":
            return f"{size}, in {folds + 1} runs, each predicted from those before it."
        return f"{size}, in {folds} folds, each predicted from the others."

    @property
    def default_estimators(self) -> Sequence[str]:
        if self.choices.is_table:
            return _ESTIMATORS_FOR_TABLES
        return *ESTIMATORS_FOR_LOGS, *specialists(self.teams)

    @property
    def baselines(self) -> Sequence[Estimator]:
        return super().baselines if self._has_own_payoffs else [Uniform()]

    @property
    def skipped(self) -> tuple[Skipped, ...]:
        return self.choices.skipped

    def notes(self) -> Iterator[str]:
        unit, units = self._units
        if (count := len(np.unique(units))) < ENOUGH_CLUSTERS:
            yield f"The intervals rest on only {counted(count, unit)}, so they are rough."
        players, free = self.choices.player, self.choices.is_free
        unseen = np.concatenate(
            [~np.isin(players[held & free], players[seen]) for seen, held in self._splits]
        )
        if unseen.sum() > _MANY_UNSEEN * len(unseen):
            yield (
                f"{unseen.mean():.0%} of the held-out moves are by players whom the fit had not "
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
        return (len(self._splits) + len(self._spans)) * len(estimators)

    def tasks(self, estimators: Sequence[Estimator]) -> Iterator[Task]:
        """A task is one estimator in one trial, so that a few folds can keep many workers busy."""
        for trial in self._trials(views_for(estimators, self.choices)):
            for index, estimator in enumerate(estimators):
                yield partial(_evaluate_one, trial, index, estimator)

    def _trials(self, views: Views) -> Iterator[Trial]:
        for seen, held in self._splits:
            scored = held & self.choices.is_free
            units = self._units[1][scored]
            yield Trial(select(views, seen), select(views, scored), units, teams=self.teams)
        for games, span in self._spans:
            yield Trial(select(views, span), checkpoints=checkpoints(games, span))

    @property
    def _has_own_payoffs(self) -> bool:
        return bool((self.choices.own >= 0).all())

    @cached_property
    def _group(self) -> str:
        """What is never split between the two sides."""
        return "decision" if self.choices.is_table and self.games < 2 else "game"

    @cached_property
    def _groups(self) -> Ints:
        """Each decision's group, numbered in order of appearance."""
        if self._group == "decision":
            return np.arange(len(self.choices))
        _, firsts, groups = np.unique(self.choices.groups, return_index=True, return_inverse=True)
        return np.argsort(np.argsort(firsts))[groups]

    @cached_property
    def _units(self) -> tuple[str, Ints]:
        """What the intervals take to be independent, and each decision's."""
        players = self.choices.player
        if self._group == "decision" and len(np.unique(players)) >= ENOUGH_CLUSTERS:
            return "player", players
        return self._group, self._groups

    @cached_property
    def _splits(self) -> list[tuple[Bools, Bools]]:
        """For each fold, the decisions that are seen and those that are held out."""
        count = int(self._groups.max()) + 1
        if self.split == "forward":
            runs = min(self.folds + 1, count)
            run = self._groups * runs // count
            return [(run < number, run == number) for number in range(1, runs)]
        folds = min(self.folds, count)
        fold = np.random.default_rng(self.seed).permutation(count)[self._groups] % folds
        return [(fold != number, fold == number) for number in range(folds)]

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
