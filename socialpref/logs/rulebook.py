"""Which game a record is replayed under."""

from typing import Any

from socialpref.base.errors import InputError, quote
from socialpref.base.hints import argument
from socialpref.base.specs import Spec, build
from socialpref.logs.record import GameRecord
from socialpref.rules.game import Game
from socialpref.rules.registry import game_named_by_file, make_game

_GAMES_TO_KEEP = 256


class Rulebook:
    """Finds each record's game. ``chosen`` is the user's ``--game``, which is trusted."""

    def __init__(self, chosen: Any = None) -> None:
        self._chosen = None if chosen is None else make_game(chosen)
        self._chosen_keys = set(Spec.parse(chosen).options) if isinstance(chosen, str) else set()
        self._games: dict[str, Game] = {}

    def game_of(self, record: GameRecord) -> Game:
        chosen = self._chosen
        if chosen is not None and (chosen.opens_files or not record.game):
            return chosen
        if chosen is None and record.rules is not None:
            return record.rules
        if not record.game:
            hint = f"pass {argument('game')}, as in quoridor"
            raise InputError(f"the log does not say what game it is: {hint}")
        label = f"{record.game}{record.options}"
        if label not in self._games:
            if len(self._games) >= _GAMES_TO_KEEP:
                self._games.clear()
            self._games[label] = self._make(record)
        return self._games[label]

    def _make(self, record: GameRecord) -> Game:
        named, chosen = Spec.parse(record.game), self._chosen
        options = {**named.options, **record.options}
        for key, value in options.items():
            if not isinstance(value, str | int | float | None):
                raise InputError(f"the option {quote(key)} must be a plain value")
        if chosen is None:
            return game_named_by_file(Spec(named.name, options))
        if named.name != chosen.name:
            raise InputError(
                f"a game of {quote(named.name)}, but {argument('game')} says {chosen.name}"
            )
        # A key that the user spelled out wins, even where it names the default.
        spelled = {key: getattr(chosen, key) for key in self._chosen_keys if hasattr(chosen, key)}
        return build(type(chosen), Spec(chosen.name, {**options, **spelled, **chosen.options}))
