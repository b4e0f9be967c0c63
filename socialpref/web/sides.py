"""The sides of logged games, move by move. How partners play is learned when first asked."""

import threading
from collections import defaultdict
from typing import Any

import numpy as np

from socialpref.base.errors import InputError, SpecError, quote
from socialpref.base.text import printable
from socialpref.display.wording import chance, counted
from socialpref.inference import Choices, Sides, make_estimator
from socialpref.inference.data.from_games import LoggedGame
from socialpref.inference.results.sides import GameSides
from socialpref.logs import GameRecord
from socialpref.rules.game import Game
from socialpref.web.shelves import LoggedGames

_GAMES_TO_LEARN_FROM = 300


class SideReader:
    """``spec`` is of the estimator ``sides``. Without one, only four-handed card games are read."""

    def __init__(self, logged: LoggedGames, spec: str | None) -> None:
        if spec is not None:
            if not isinstance(estimator := make_estimator(spec), Sides):
                raise SpecError(f"--sides must be like sides:sizes=1+3, not {quote(spec)}")
            estimator.new_fitting()
        self._logged, self._spec, self._lock = logged, spec, threading.Lock()
        self._learned: dict[str, Sides] = {}
        self._numbers = defaultdict(list)  # by kind of game
        for number in logged.numbers():
            if logged.catalogue[number].moves:
                self._numbers[logged.catalogue[number].game].append(number)

    def applies_to(self, game: Game) -> bool:
        return self._spec is not None or game._has_sides

    def read(self, number: int) -> dict[str, Any]:
        """``steps`` has the splits' probabilities after each number of moves, from none."""
        played = self._logged.open(number)
        if not self.applies_to(played.game) or not len(played.codes):
            return {"splits": [], "steps": [], "note": ""}
        try:
            with self._lock:
                estimator = self._estimator(self._logged.catalogue[number].game)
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

    def _estimator(self, kind: str) -> Sides:
        if kind not in self._learned:
            numbers = self._numbers[kind]
            spread = numbers[:: -(-len(numbers) // _GAMES_TO_LEARN_FROM)]
            estimator = make_estimator(self._spec or Sides.name)
            assert isinstance(estimator, Sides)
            records = [self._logged.records[number - 1] for number in spread]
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
