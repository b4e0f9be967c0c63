"""The solver of sides: what all the games share, and each game's own split."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_softmax, logsumexp

from socialpref.base.arrays import Floats, Ints
from socialpref.base.errors import InputError, quote
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.listing import View
from socialpref.inference.data.measures import measures_of
from socialpref.inference.data.options import measured, split_by_controls
from socialpref.inference.data.ragged import rows_of
from socialpref.inference.data.seats import Seats, game_label, seats_of
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.mixes import MixBasis
from socialpref.inference.model.model import Model
from socialpref.inference.model.priors import LOGIT_SLIP
from socialpref.inference.model.problem import Problem
from socialpref.inference.model.sides import (
    SplitDesigns,
    check_size,
    in_batches,
    parse_sizes,
    splits_into,
)
from socialpref.inference.model.terms import Controls
from socialpref.inference.results import notices
from socialpref.inference.results.assembly import NO_FIT
from socialpref.inference.results.fit import Fit
from socialpref.inference.results.report import Report, amended
from socialpref.inference.results.sections import Sections
from socialpref.inference.results.shared_play import SharedPlay, pooled_fit
from socialpref.inference.results.sides import GameSides
from socialpref.inference.solvers.latent.learning_play import learn, read_games, read_moves
from socialpref.inference.solvers.solver import Forecast, Solution, Solver, by_parent
from socialpref.rules.evaluated import SCORE

_DOUBTFUL = 0.95  # the probability that there are sides at all


class _Games(NamedTuple):
    """Some games' matrix, and each option's measures: ``(options, measures, m)``."""

    matrix: ModelMatrix
    seats: Seats
    names: tuple[str, ...]
    measures: Floats
    default_mix: tuple[float, ...] | None

    def batches(self, shared: SharedPlay, step: int = 0) -> Iterator[tuple[Ints, SplitDesigns]]:
        matrix, width = self.matrix, self.measures.shape[2]
        habits = matrix.columns[len(matrix.row_columns) :]
        shared.check_applies(self.seats.players.shape[1], self.names, habits)
        scores = shared.mixes.T @ self.measures[:, [*map(self.names.index, shared.measures)]]
        values = matrix.values / np.append(np.ones(width), shared.units)
        splits = splits_into(shared.sizes)
        return in_batches(replace(matrix, values=values), scores, self.seats, splits, step)


@dataclass(eq=False, kw_only=True)
class HiddenSides(Solver):
    """Its ``model`` gives the scores and the controls, to which each split adds its own columns.

    Attributes:
        sizes: Of the sides; None for two halves.
        earlier: A fit whose way of playing is taken as known, so that nothing is learned.
    """

    model: Model
    view: View
    needs_measures: bool
    sizes: tuple[int, ...] | None
    all_controls: bool
    by_move: bool
    earlier: Fit | None

    def check(self, choices: Choices) -> None:
        if len(choices) and self.earlier is not None:
            self._shared[0].check_scoring(choices.scoring)
        if len(choices) and not choices.is_table:  # Refuse before any long work.
            self._checked_sizes(seats_of(choices, "sides"), len(choices.values))

    def fit(self, problem: Problem) -> Solution:
        self.choices = problem.choices
        vars(self).pop("_shared", None)
        return Solution(self._estimate(), self, {})

    def _estimate(self) -> Fit:
        if self.earlier is None and not self.choices.is_free.any():
            return NO_FIT
        shared, fit = self._shared
        games = self.read(self.choices, by_move=self.by_move, were_fitted=True)
        choices, chance = self.choices, shared.play.chance_of_sides
        told = [*notices.from_reading(choices.warnings)]
        told.append(notices.sides(games, follows_a_note=bool(fit.notes)))
        if chance < _DOUBTFUL:
            told.append(notices.no_sign_of_sides(chance))
        decisions = int(choices.is_free.sum())
        fit = replace(fit, games=choices.games, decisions=decisions, skipped=choices.skipped)
        sections = Sections(sides=[game.likeliest() for game in games], **shared.to_json())
        return amended(fit, Report(told, sections))

    def read(
        self, choices: Choices, *, by_move: bool, were_fitted: bool = False
    ) -> list[GameSides]:
        """Of some new games; or of those that were fitted, each by what the others showed."""
        seen, shared = were_fitted and self.earlier is None, self._shared[0]
        shared.check_scoring(choices.scoring)
        games, splits = self._games(choices), splits_into(shared.sizes)
        each = (batch for _, batch in games.batches(shared, step=int(by_move)))
        if by_move:
            histories = [read_moves(game, shared.play, seen=seen) for game in each]
        else:
            histories = [
                *np.vstack([read_games(at, shared.play, seen=seen) for at in each])[:, None]
            ]
        return [
            GameSides(
                game_label(choices, game),
                tuple(choices.players[at] for at in players),
                splits,
                history[-1],
                *((_moves_made(choices, decisions), history) if by_move else ()),
            )
            for game, players, decisions, history in zip(*games.seats[:3], histories, strict=True)
        ]

    def forecast(self, choices: Choices) -> Forecast:
        """A move is predicted under each split, as likely as the game's earlier moves leave it."""
        shared, finer = self._shared[0], measured(choices) if self.needs_measures else choices
        shared.check_scoring(choices.scoring)
        games, theta = self._games(finer), shared.play.mean
        matrix, logs = games.matrix, np.empty(len(games.measures))
        for decisions, batch in games.batches(shared):
            by_split = batch.log_proba(theta[:-1], expit(theta[-1]))
            made, cells = by_split[batch.matrix.taken], batch.by_game.cells
            earlier = made.cumsum(axis=0) - made
            earlier -= earlier[cells[:-1]].repeat(np.diff(cells), axis=0)
            weights = log_softmax(earlier, axis=1).repeat(batch.matrix.sizes, axis=0)
            logs[rows_of(matrix.starts, decisions)] = logsumexp(by_split + weights, axis=1)
        parents = finer.context.parents(finer.starts) if finer.context else np.arange(len(logs))
        return Forecast(by_parent(logs, matrix, parents, choices), logs[matrix.taken])

    @cached_property
    def _shared(self) -> tuple[SharedPlay, Fit]:
        if self.earlier is not None:
            figures = replace(
                self.earlier, notices=(), sections=Sections(), other_keys={}, loglik=None
            )
            return SharedPlay.of(self.earlier), figures
        if not self.choices.is_free.any():
            raise InputError("nothing to fit: no player ever had more than one option")
        games = self._games(self.choices)
        matrix, seats = games.matrix, len(games.matrix.row_columns)
        basis = MixBasis.of(games.names, games.measures, games.default_mix, matrix.starts)
        shared = SharedPlay(
            self._checked_sizes(games.seats, len(matrix.values)),
            matrix.scoring,
            matrix.view if self.view == "auto" else self.view,
            games.names,
            basis.mixes / matrix.units[0],
            matrix.columns[seats:],
            matrix.units[seats:],
        )
        learned = learn([batch for _, batch in games.batches(shared)], basis.size)
        shared = replace(shared, play=learned.play)
        fit = pooled_fit(matrix, shared, basis, learned.covariance, learned.loglik)
        stuck = [] if learned.converged else [notices.sides_not_converged()]
        return shared, amended(fit, Report(stuck))

    def _games(self, choices: Choices) -> _Games:
        model, context = self.model, choices.context
        if self.all_controls and context:
            model = replace(model, controls=Controls((*context.controls,)))
        if self.needs_measures:
            choices = measured(choices)
            names, after, _, default_mix = measures_of(choices)
        matrix = replace(model.matrix(split_by_controls(choices)), slip=LOGIT_SLIP)
        width = matrix.values.shape[1] - len(matrix.columns) + len(matrix.row_columns)
        if not self.needs_measures or choices.is_table:
            names, after, default_mix = (SCORE,), matrix.values[:, None, :width], (1.0,)
        scores = replace(
            matrix,
            values=np.ascontiguousarray(matrix.values[:, :width]),
            columns=matrix.row_columns,
            parties=matrix.parties[:, :width],
            before=matrix.before[:, :width],
        )
        return _Games(matrix, seats_of(scores, "sides"), names, after, default_mix)

    def _checked_sizes(self, seats: Seats, options: int) -> tuple[int, ...]:
        count = seats.players.shape[1]
        if self.sizes is None and (count % 2 or count < 4):
            raise InputError(
                f"sides cannot halve {count} players into teams; give sizes, as in sides:sizes=1+2"
            )
        sizes = self.sizes or parse_sizes(f"{count // 2}+{count // 2}")
        if sum(sizes) != count:
            given = quote("+".join(map(str, sizes)))
            raise InputError(
                f"sides of {given} need {sum(sizes)} players, but these games have {count}"
            )
        if self.earlier is None:
            check_size(sizes, options)
        return sizes


def _moves_made(choices: Choices, decisions: Ints) -> Ints:
    moves = choices.move[decisions]
    return np.arange(len(moves)) + 1 if choices.is_table or (moves < 0).any() else moves + 1
