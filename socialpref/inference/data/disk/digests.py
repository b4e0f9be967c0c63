"""Digests of all that a replay depends on, by which a cache knows what still holds."""

import hashlib
import inspect
import json
import sys
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np

import socialpref
from socialpref.base.errors import InputError, quote
from socialpref.files.places import Place
from socialpref.inference.data.from_games import LoggedGame
from socialpref.logs import GameRecord
from socialpref.logs.rulebook import Rulebook
from socialpref.rules.function_names import digest_of
from socialpref.rules.game import Game
from socialpref.rules.python_game import PythonGame
from socialpref.rules.rescored import RescoredGame
from socialpref.rules.sources import fingerprint

_UNKNOWN = uuid4().hex  # It stands for code that cannot be read, so no other process shares it.


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


@cache
def library_digest() -> str:
    sources = sorted(Path(socialpref.__file__).parent.rglob("*.py"))
    code = hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()
    return digest(code if sources else _UNKNOWN, np.__version__, sys.byteorder)


def source_digest(code: Any) -> str:
    """Stand for the module that defines a class or a function, with all that it imports."""
    module = inspect.getmodule(code)
    if module is None or not getattr(module, "__file__", None):
        return _UNKNOWN
    if module.__name__.partition(".")[0] == socialpref.__name__:
        return library_digest()
    with suppress(OSError):
        return fingerprint(module.__name__) or _UNKNOWN
    return _UNKNOWN


def rules_digest(game: Game) -> str:
    """Stand for a game's code, its options and whatever scores it."""
    parts: list[object] = [source_digest(type(game)), type(game).__name__, str(game), game.scoring]
    if isinstance(game, PythonGame):
        parts += [_code_digest(game.rules)]
    if isinstance(game, RescoredGame):
        parts += [rules_digest(game.base), game.constant_sum, game.width]
        parts += [vars(game).get(name) for name in ("_mix", "_playouts")]
        parts += [_code_digest(vars(game)["_evaluate"])] if "_evaluate" in vars(game) else []
    return digest(*parts)


def _code_digest(value: Any) -> str:
    """Stand for a user's object or function, with the values that it holds or refers to."""
    if isinstance(value, partial):
        return digest(_code_digest(value.func), digest_of(value))
    if inspect.ismethod(value):
        return digest(_code_digest(value.__func__), _code_digest(value.__self__))
    value = getattr(value, "py_func", value)  # Numba compiled it.
    if not inspect.isfunction(value):
        return digest(source_digest(type(value)), digest_of(value))
    used = inspect.getclosurevars(value)
    values = sorted({**used.globals, **used.nonlocals}.items())
    return digest(source_digest(value), digest_of(value), digest_of(values))


class Rules:
    """The games under which records are replayed, each known by its digest.

    Attributes:
        chosen: The user's choice of game.
    """

    def __init__(self, chosen: Any) -> None:
        self.chosen, self._rulebook = chosen, Rulebook(chosen)
        self._games: dict[str, Game] = {}
        self._digests: dict[tuple[str, int], tuple[str, Game | None]] = {}

    def digest_of(self, record: GameRecord) -> str:
        """For a record that names no game we have, it stands for the reason."""
        key = f"{record.game}{record.options}", id(record.rules)
        if key not in self._digests:
            try:
                game = self._rulebook.game_of(record)
                self._games[found := rules_digest(game)] = game
            except InputError as error:
                found = digest(str(error))
            self._digests[key] = found, record.rules  # While it is held, its id stays its own.
        return self._digests[key][0]

    def logged_game(self, text: bytes, place: Place | None) -> LoggedGame:
        """Undo :func:`record_text`."""
        rules, has_rules, name, moves, options, players, setup, moved_by = json.loads(text)
        game, moves = self._games[rules], tuple(map(sys.intern, moves))
        record = GameRecord(name, moves, options, players, setup, place=place, moved_by=moved_by)
        return LoggedGame(game, replace(record, rules=game) if has_rules else record)


def record_text(record: GameRecord, rules: str) -> bytes:
    """Write all of a record that its replay depends on."""
    play = record.game, record.moves, record.options, record.players, record.setup, record.moved_by
    return _ENCODER.encode([rules, record.rules is not None, *play]).encode()


def game_digest(record: GameRecord, rules: str) -> int:
    found = hashlib.sha256(record_text(record, rules)).digest()
    return int.from_bytes(found[:8], signed=True)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "items"):
        return dict(value)
    raise InputError(f"a record holds {quote(value)}, which is no JSON value")


_ENCODER = json.JSONEncoder(separators=(",", ":"), default=_plain)
