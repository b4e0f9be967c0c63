"""The part of an agent that says what it takes the other players' rows to be."""

import copy
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from socialpref.agents.seating import Seating
from socialpref.agents.witness import Move, Witness
from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError, SpecError, quote, warn
from socialpref.display.wording import some
from socialpref.files import read_json
from socialpref.files.spelling import tidy
from socialpref.orientation import as_matrix
from socialpref.rules.evaluated import SCORE, MixedGame
from socialpref.rules.game import Game
from socialpref.rules.state import State
from socialpref.search.sides import paranoid_rows

if TYPE_CHECKING:
    from socialpref.inference import Estimator, Fit, PlayerModels

_NO_ROWS = "a utility family gives no weights on players' scores; fit without the key utility"


class Belief:
    """That everyone is selfish. A subclass knows better, by ``_rows`` and perhaps ``_sample``.

    Attributes:
        own_row: The agent's own row for this game, if the belief sets that too.
    """

    own_row: Floats | None = None
    _first_column = 0  # of those that the others weigh

    def modelled(self, game: Game) -> Game:
        """The game to search, with any further scores that the others are taken to go by."""
        return game

    def begin(self, seating: Seating) -> None:
        self._seating = seating

    def observe(self, state: State, move: str) -> None:
        pass

    def finish(self) -> None:
        pass

    def matrix(self, own_row: Floats) -> Floats:
        """The best guess at every row, by seat: ``(players, width)``."""
        game, rows = self._seating.game, self._rows()
        matrix = np.zeros((game.players, game.width))
        matrix[:, self._first_column :][:, : rows.shape[1]] = rows
        matrix[self._seating.seat] = own_row
        return matrix

    def models(self, own_row: Floats, count: int, rng: np.random.Generator) -> "PlayerModels":
        """Draws of how everyone plays. Without uncertainty, all are greedy for ``matrix``."""
        from socialpref.inference import PlayerModels

        game = self._seating.game
        shape, drawn = (count, game.players), self._sample(count, rng)
        if drawn is None:
            rows = np.repeat(self.matrix(own_row)[None], count, axis=0)
            return PlayerModels(rows, np.full(shape, np.inf), np.zeros(shape), np.ones(shape, int))
        rows = np.zeros((*shape, game.width))
        rows[:, :, self._first_column :][:, :, : game.players] = drawn.rows
        rows[:, self._seating.seat] = own_row
        return PlayerModels(rows, drawn.precision, drawn.slip, drawn.depth)

    def _rows(self) -> Floats:
        return np.eye(self._seating.game.players)

    def _sample(self, count: int, rng: np.random.Generator) -> "PlayerModels | None":
        return None


class Paranoid(Belief):
    """That everyone else wants the opposite of what the agent wants."""

    def matrix(self, own_row: Floats) -> Floats:
        return paranoid_rows(own_row, self._seating.game.players, self._seating.seat)


class Given(Belief):
    """Every row by seat, the agent's own too: an array, or a JSON file with ``matrix``."""

    def __init__(self, matrix: Any) -> None:
        self._content, self._label = matrix, "the matrix"
        if isinstance(matrix, str):
            saved = read_json(matrix)
            self._content = saved.get("matrix") if isinstance(saved, dict) else saved
            self._label = f"the matrix in {matrix}"
            if not isinstance(self._content, list):
                raise InputError(f'{matrix}: expected {{"matrix": [[…], …]}}')

    def begin(self, seating: Seating) -> None:
        super().begin(seating)
        game = seating.game
        self._matrix = as_matrix(self._content, game.players, game.width, self._label)
        self.own_row = self._matrix[seating.seat]

    def _rows(self) -> Floats:
        return self._matrix


class Truth(Belief):
    """The rows that the players of a simulation really have."""

    def _rows(self) -> Floats:
        if self._seating.truth is None:
            raise SpecError("true rows are known only in `play`; give matrix=FILE instead")
        return self._seating.truth()


class Fitted(Belief):
    """Rows that were fitted earlier, found by name. They weigh the fit's mix, if it has one."""

    def __init__(self, fit: "Fit", label: str) -> None:
        from socialpref.inference.results.figures import weighs_scores

        if fit.scoring and not weighs_scores(fit):
            raise SpecError(f"{label} cannot be a belief: {_NO_ROWS}")
        self._fit, self._label = fit, label
        self._warned: set[str] = set()

    def modelled(self, game: Game) -> Game:
        fit, self._first_column = self._fit, 0
        mix = fit.mix
        plain = game
        if mix and isinstance(game, MixedGame) and game.scoring != fit.scoring:
            plain = game.base  # As under evaluate=FILE
        if fit.scoring != plain.scoring:
            raise InputError(
                f"{self._label} was fitted under {quote(fit.scoring)}, "
                f"so its weights do not apply to {quote(game.scoring)}"
            )
        if not mix or MixedGame(plain, mix).scoring == game.scoring:
            return game
        if plain is not game and mix.get(SCORE):
            raise InputError(f"{self._label} has a mix of scores that {game.scoring} replaces")
        self._first_column = game.width
        return MixedGame(game, mix, beside=True)

    def begin(self, seating: Seating) -> None:
        super().begin(seating)
        known = set(map(tidy, self._fit.players))
        # A fit made with `--by seat` knows the seats' names, not the players'.
        by_seat = known == set(seating.game.seat_names) and known.isdisjoint(seating.players)
        self._names = seating.game.seat_names if by_seat else seating.names_in(known)
        in_match = sorted(seating.roster.names)
        if in_match and not by_seat and (self._fit.player_indices(in_match) < 0).all():
            raise SpecError(
                f"{self._label} knows nobody in this match; give the agents the key name, "
                f"with names among {some(self._fit.players)}"
            )
        is_stranger = self._fit.player_indices(self._names) < 0
        for seat, name in enumerate(self._names):
            if is_stranger[seat] and name not in self._warned and seat != seating.seat:
                self._warned.add(name)
                warn(f"{self._label} has no player {quote(name)}, who gets the prior instead")
        self._matrix = self._fit.rows(self._names)

    def _rows(self) -> Floats:
        return self._matrix

    def _sample(self, count: int, rng: np.random.Generator) -> "PlayerModels":
        return self._fit.sample(self._names, count, rng)


class Learned(Belief):
    """Rows that an estimator learns from the moves as they are made.

    Where cards are hidden, a hand is learned from once it is over. Until the first one is, a second
    estimator learns from the moves in deals that the agent imagines, and is then thrown away.
    """

    def __init__(self, estimator: "Estimator", *, remember: bool) -> None:
        self._blank, self._remember = copy.deepcopy(estimator), remember
        self._estimator: Estimator | None = None
        self._games = 0

    def begin(self, seating: Seating) -> None:
        super().begin(seating)
        if not self._remember:
            self._estimator = None
        self._provisional: Estimator | None = None
        self._witness = Witness(seating.seat)
        self._games += self._remember

    def observe(self, state: State, move: str) -> None:
        self._witness.observe(state, move)

    def finish(self) -> None:
        self._witness.finish()
        if self._remember:
            self._estimator = self._taught(self._estimator, self._witness.known())

    def _rows(self) -> Floats:
        return self._up_to_date().rows(self._seating.players)

    def _sample(self, count: int, rng: np.random.Generator) -> "PlayerModels":
        return self._up_to_date().sample(self._seating.players, count, rng)

    def _up_to_date(self) -> "Estimator":
        self._estimator = self._taught(self._estimator, self._witness.known())
        if self._estimator is not None:
            return self._estimator
        self._provisional = self._taught(self._provisional, self._witness.imagined())
        return self._blank if self._provisional is None else self._provisional

    def _taught(self, estimator: "Estimator | None", moves: list[Move]) -> "Estimator | None":
        """None stands for one that has seen nothing."""
        from socialpref.inference import Choices

        for state, move in moves:
            estimator = copy.deepcopy(self._blank) if estimator is None else estimator
            seen = Choices.from_move(state, move, self._seating.players, game_index=self._games)
            estimator.partial_fit(seen)
        return estimator


def make_belief(
    *,
    belief: str | object = "selfish",
    matrix: str | Sequence[Sequence[float]] | None = None,
    remember: bool = False,
) -> Belief:
    """The belief that an agent's keys ask for.

    Args:
        belief: ``selfish``; ``true``, in a simulation; an estimator or its spec, which learns
            during play; or a fit or its file, whose rows are found by name.
        matrix: Every row by seat, in place of that.
        remember: Keep what the estimator has learned from game to game.
    """
    return _named(belief, remember=remember) if matrix is None else Given(matrix)


def _named(source: Any, *, remember: bool) -> Belief:
    word = str(source).lower() if isinstance(source, str | bool) else None
    if word in ("selfish", "true"):
        return Truth() if word == "true" else Belief()

    from socialpref.inference import Estimator, Fit, load_fit, make_estimator

    if isinstance(source, str | os.PathLike):
        text = os.fspath(source)
        name = text.partition(":")[0]
        is_file = Path(name).suffix or os.sep in name or os.path.isfile(text)  # noqa: PTH113
        if is_file:
            return Fitted(load_fit(text), text)
        try:
            source = make_estimator(text)
        except SpecError as error:
            raise SpecError(
                f"belief takes selfish, true, a file or an estimator: {error}"
            ) from None
    if isinstance(source, Estimator) and source.__sklearn_is_fitted__():
        source = source.estimate_  # Play needs no findings, which take as long again.
    if isinstance(source, Fit):
        return Fitted(source, "the fit")
    if isinstance(source, Estimator):
        plan = source.new_fitting()
        if plan.model.family.features is not None:
            raise SpecError(f"{source.spec} cannot be a belief: {_NO_ROWS}")
        if plan.needs_measures:
            raise SpecError("a belief cannot learn a mix during play; fit one, and give its file")
        return Learned(source, remember=remember)
    raise SpecError(f"belief takes selfish, true, a fit or an estimator, not {quote(source)}")
