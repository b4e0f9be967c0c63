"""The sides of logged games, move by move. How partners play is learned when first asked."""

import threading
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from socialpref.base.errors import InputError, SpecError, quote
from socialpref.base.text import printable
from socialpref.display.wording import chance, counted
from socialpref.inference import Choices, Sides, make_estimator
from socialpref.inference.data.from_games import LoggedGame
from socialpref.inference.results.sides import GameSides
from socialpref.logs import GameRecord
from socialpref.logs.replay import Replay
from socialpref.rules.game import Game
from socialpref.web.logged import LoggedGames

Item = TypeVar("Item")

_GAMES_TO_LEARN_FROM = 300
_GAMES_TO_LOOK_AT = 3_000  # for those that have the same rules


class SideReader:
    """``spec`` is of the estimator ``sides``. Without one, only four-handed card games are read."""

    def __init__(self, logged: LoggedGames, spec: str | None) -> None:
        if spec is not None:
            if not isinstance(estimator := make_estimator(spec), Sides):
                raise SpecError(f"--sides must be like sides:sizes=1+3, not {quote(spec)}")
            estimator.new_fitting()
        self._logged, self._spec, self._lock = logged, spec, threading.Lock()
        self._learned: dict[str, Sides] = {}

    def applies_to(self, game: Game) -> bool:
        return self._spec is not None or game._has_sides

    def read(self, number: int) -> dict[str, Any]:
        """``steps`` has the splits' probabilities after each number of moves, from none."""
        played = self._logged.open(number)
        if not self.applies_to(played.game) or not len(played.codes):
            return {"splits": [], "steps": [], "note": ""}
        try:
            with self._lock:
                estimator = self._estimator(played)
                sides, fit = self._sides(estimator, played.record), estimator.estimate_
        except InputError as error:
            return {"splits": [], "steps": [], "note": printable(f"No sides were read: {error}.")}
        assert sides.moves is not None
        assert sides.by_move is not None
        chances = np.vstack([sides.at_start, sides.by_move])
        made = np.searchsorted(sides.moves, np.arange(len(played.codes) + 1), side="right")
        source = "an earlier fit" if estimator.prior else f"{counted(fit.games, 'game')} here"
        note = f"From the moves alone, by how partners play in {source}."
        return {
            "splits": sides.splits,
            "steps": [
                [(value, chance(value)) for value in step] for step in chances[made].tolist()
            ],
            "note": printable(" ".join([note, *(f"Beware: {doubt}." for doubt in fit.warnings)])),
        }

    def _estimator(self, opened: Replay) -> Sides:
        if (kind := str(opened.game)) not in self._learned:
            games = map(self._logged.open, _spread(self._logged.numbers(), _GAMES_TO_LOOK_AT))
            alike = [it.record for it in games if str(it.game) == kind and len(it.codes)]
            estimator = make_estimator(self._spec or Sides.name)
            assert isinstance(estimator, Sides)
            records = [*_spread(alike or [opened.record], _GAMES_TO_LEARN_FROM)]
            self._learned[kind] = estimator.partial_fit(self._choices(records, estimator))
        return self._learned[kind]

    def _sides(self, estimator: Sides, record: GameRecord) -> GameSides:
        """A game that was learned from must not count twice."""
        for game, source in enumerate(estimator.fitting_.choices.sources):
            fitted = source.record if isinstance(source, LoggedGame) else None
            if fitted and (fitted.place, fitted.moves) == (record.place, record.moves):
                return estimator.read_fitted(np.array([game]))[0]
        return estimator.read(self._choices([record], estimator), by_move=True)[0]

    def _choices(self, records: list[GameRecord], estimator: Sides) -> Choices:
        view = estimator.new_fitting().view
        return Choices.from_logs(records, game=self._logged.game, view=view)


def _spread(items: Sequence[Item], most: int) -> Sequence[Item]:
    return items[:: -(-len(items) // most)]
