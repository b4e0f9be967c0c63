"""The solver of sides: what all the games share, and each game's own split."""

from dataclasses import dataclass, replace

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.base.errors import InputError, quote
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.listing import View
from socialpref.inference.data.options import measured
from socialpref.inference.data.ragged import rows_of
from socialpref.inference.data.seats import Seats, game_label, seats_of
from socialpref.inference.model.mixes import MixBasis
from socialpref.inference.model.model import Model
from socialpref.inference.model.problem import Problem
from socialpref.inference.model.shared_play import SharedPlay
from socialpref.inference.model.sides import SeatedGames, SidesModel
from socialpref.inference.model.splits import Kinds, count_splits, spelled, two_sided
from socialpref.inference.model.terms import Controls
from socialpref.inference.results import notices, section_notes
from socialpref.inference.results.assembly import NO_FIT
from socialpref.inference.results.fit import Fit
from socialpref.inference.results.report import Report, amended
from socialpref.inference.results.sections import Sections
from socialpref.inference.results.sides import GameSides
from socialpref.inference.results.sides_row import pooled_fit
from socialpref.inference.solvers.latent.learning_play import kinds_that_occur, learn
from socialpref.inference.solvers.latent.reading_games import (
    forecast_moves,
    read_games,
    read_moves,
)
from socialpref.inference.solvers.solver import Forecast, Solution, Solver, merge_variants

MOST_WEIGHINGS = 50_000_000  # splits times options

_DOUBTFUL = 0.95  # the probability that there are sides at all


@dataclass(eq=False, kw_only=True)
class HiddenSides(Solver):
    """Learns one way of playing from all the games, and then reads each game's split by it.

    Attributes:
        model: It gives the scores and the controls, to which each split adds its own columns.
        all_controls: Whether a game's own controls are all taken, in place of the model's.
        kinds: The kinds of split. If None, those of two sides that occur are found.
        earlier: A fit whose way of playing is taken as known, so that nothing is learned.
        play: That of ``earlier``; or, in the solver of a ``Solution``, the one that was learned.
    """

    model: Model
    view: View
    needs_measures: bool

    splits_seats = True
    all_controls: bool
    kinds: Kinds | None
    by_move: bool
    earlier: Fit | None = None
    play: SharedPlay | None = None

    def check(self, choices: Choices) -> None:
        if len(choices) and self.play is not None:
            self.play.model.check_scoring(choices.scoring)
        if len(choices) and not choices.is_table:  # Refuse before any long work.
            self._possible_kinds(seats_of(choices, "sides"), len(choices.values))

    def fit(self, problem: Problem) -> Solution:
        choices = problem.choices
        if self.earlier is not None:
            solver = self
            warned = (*notices.from_reading(choices.warnings),)
            fit = replace(
                self.earlier, notices=warned, sections=Sections(), other_keys={}, loglik=None
            )
        elif choices.is_free.any():
            play, fit = self._learn(self._seated(choices))
            solver = replace(self, play=play)
        else:
            return Solution(NO_FIT, self, {})
        decisions = int(choices.is_free.sum())
        fit = replace(fit, games=choices.games, decisions=decisions, skipped=choices.skipped)
        return Solution(solver._with_sides(fit, choices), solver, {})

    def read(
        self, choices: Choices, *, by_move: bool, were_fitted: bool = False
    ) -> list[GameSides]:
        """Read some new games; or some that were fitted, each by what the others showed."""
        play, seen = self._play_for(choices), were_fitted and self.earlier is None
        games = self._seated(choices)
        batches = (batch for _, batch in play.model.batches(games, step=int(by_move)))
        if by_move:
            histories = [read_moves(game, play, seen=seen) for game in batches]
        else:
            histories = [*np.vstack([read_games(at, play, seen=seen) for at in batches])[:, None]]
        splits, at_start = play.model.splits, play.at_start
        return [
            GameSides(
                game_label(choices, game),
                tuple(choices.players[at] for at in players),
                splits,
                history[-1],
                at_start,
                *((_moves_made(choices, decisions), history) if by_move else ()),
            )
            for game, players, decisions, history in zip(*games.seats[:3], histories, strict=True)
        ]

    def forecast(self, choices: Choices) -> Forecast:
        """Predict each move under every split, as likely as the game's earlier moves leave it."""
        play, finer = self._play_for(choices), measured(choices) if self.needs_measures else choices
        games = self._seated(finer)
        matrix, logs = games.matrix, np.empty(len(games.after))
        for decisions, batch in play.model.batches(games):
            logs[rows_of(matrix.starts, decisions)] = forecast_moves(batch, play)
        return Forecast(merge_variants(logs, matrix, finer), logs[matrix.taken])

    def _learn(self, games: SeatedGames) -> tuple[SharedPlay, Fit]:
        matrix = games.matrix
        basis = MixBasis.of(games.measures, games.after, games.default_mix, matrix.starts)
        model = SidesModel(
            self._possible_kinds(games.seats, len(games.after)),
            matrix.scoring,
            matrix.view if self.view == "auto" else self.view,
            games.measures,
            basis.mixes / matrix.units[0],
            matrix.outside_columns,
            matrix.units[len(matrix.row_columns) :],
        )
        model = model.with_kinds(self.kinds or kinds_that_occur(model, games))
        _check_work(model.kinds, len(games.after))
        play, covariance, loglik, converged = learn(model, games)
        fit = pooled_fit(matrix, play, basis, covariance, loglik)
        return play, amended(fit, Report([] if converged else [notices.sides_not_converged()]))

    def _with_sides(self, fit: Fit, choices: Choices) -> Fit:
        play = self._play_for(choices)
        games = self.read(choices, by_move=self.by_move, were_fitted=True)
        told = [section_notes.sides(games, follows_a_note=bool(fit.notes))]
        if play.chance_of_sides < _DOUBTFUL:
            told.append(notices.no_sign_of_sides(play.chance_of_sides))
        elif len(play.shares) > 1:
            shares = zip(map(spelled, play.model.kinds), play.shares.tolist(), strict=True)
            told.append(notices.kinds_of_split(dict(shares)))
        sections = Sections(sides=[game.likeliest() for game in games], shared=play.to_json())
        return amended(fit, Report(told, sections))

    def _play_for(self, choices: Choices) -> SharedPlay:
        """Return the way of playing, or raise ``InputError`` if none applies to these games."""
        if self.play is None:
            raise InputError("nothing to fit: no player ever had more than one option")
        self.play.model.check_scoring(choices.scoring)
        return self.play

    def _seated(self, choices: Choices) -> SeatedGames:
        model = self.model
        if self.all_controls and choices.context:
            model = replace(model, controls=Controls((*choices.context.controls,)))
        return SeatedGames.of(choices, model, with_measures=self.needs_measures)

    def _possible_kinds(self, seats: Seats, options: int) -> Kinds:
        """Return the kinds that these games may be of, or raise ``InputError``."""
        count = seats.players.shape[1]
        kinds = self.kinds or two_sided(count)
        if sum(kinds[0]) != count:
            raise InputError(
                f"sides of {quote(spelled(*kinds))} need {sum(kinds[0])} players, "
                f"but these games have {count}"
            )
        if self.earlier is None:
            _check_work(self.kinds or kinds[:1], options)
        return kinds


def _check_work(kinds: Kinds, options: int) -> None:
    if (splits := sum(map(count_splits, kinds))) * options > MOST_WEIGHINGS:
        raise InputError(
            f"sides: {splits} splits times {options:,} options is past the limit of "
            f"{MOST_WEIGHINGS:,}; fit some of the games, and read the rest with sides:prior=FILE"
        )


def _moves_made(choices: Choices, decisions: Ints) -> Ints:
    """Count the moves that had been made after each decision. A table has no others between."""
    moves = choices.move[decisions]
    return np.arange(len(moves)) + 1 if choices.is_table or (moves < 0).any() else moves + 1
