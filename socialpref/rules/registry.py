"""From a spec, a class or an object to a Game."""

import dataclasses
from collections.abc import Callable
from typing import Any

from socialpref.errors import InputError, SpecError, quote
from socialpref.rules.game import Game
from socialpref.rules.imports import import_object
from socialpref.rules.python_game import PythonGame
from socialpref.specs import Registry, Spec, build

GAMES: Registry[Callable[..., Any]] = Registry("game", {"python": f"{__name__}:ImportedGame"})


class ImportedGame(PythonGame):
    """``python:class=MODULE_OR_FILE.Class``. Other keys go to the class."""

    def __init__(self, spec: Spec) -> None:
        options = dict(spec.options)
        if "class" not in options:
            raise SpecError("python needs class=MODULE_OR_FILE.Class")
        super().__init__(build(import_object(options.pop("class")), Spec("python", options)), spec)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process may not be able to import the class by its own name."""
        return ImportedGame, (Spec(self.name, self.options),)


def make_game(game: Any, /, **options: Any) -> Game:
    """Make a game from a spec such as ``"quoridor:players=2"``, or from a plain Python class.

    Keyword arguments add to the spec's options. A ``Game`` is returned as it is, and an instance
    of a plain class is wrapped.
    """
    if isinstance(game, str | Spec):
        spec = Spec.parse(game) if isinstance(game, str) else game
        return _from_spec(Spec(spec.name, {**spec.options, **options}))
    if isinstance(game, type):
        game = build(game, Spec(game.__name__, options))
    elif options and isinstance(game, Game):
        return make_game(Spec(game.name, game.options), **options)
    return game if isinstance(game, Game) else PythonGame(game)


def game_named_by_file(spec: Spec) -> Game:
    """Make a game that a file names, which must not lead to an import or to another file."""
    if getattr(GAMES.load(spec.name), "opens_files", False):
        raise InputError(
            f"a log cannot ask for the game {quote(spec.name)}, which loads code or a file; "
            f"if you trust it, pass --game {spec}"
        )
    return _from_spec(spec)


def _from_spec(spec: Spec) -> Game:
    if spec.name == "python" and "class" in spec.options:
        factory = import_object(str(spec.options["class"]))
        if isinstance(factory, type) and issubclass(factory, Game):
            options = {key: value for key, value in spec.options.items() if key != "class"}
            return build(factory, dataclasses.replace(spec, options=options))
    factory = GAMES.load(spec.name)
    made = ImportedGame(spec) if factory is ImportedGame else build(factory, spec)
    return made if isinstance(made, Game) else PythonGame(made, spec)
