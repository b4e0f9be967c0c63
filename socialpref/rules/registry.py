"""From a spec, a class or an object to a Game."""

import os
from collections.abc import Callable
from typing import Any

from socialpref.base.errors import InputError, SpecError, quote
from socialpref.base.hints import argument
from socialpref.base.imports import import_object
from socialpref.base.specs import Registry, Spec, build
from socialpref.files import PathLike
from socialpref.rules.evaluated import EvaluatedGame, Evaluation, PlayoutGame
from socialpref.rules.game import Game
from socialpref.rules.playouts import Playouts
from socialpref.rules.python_game import PythonGame
from socialpref.rules.saved_mix import scored_by_file

GAMES: Registry[Callable[..., Any]] = Registry(
    "game", {"python": f"{PythonGame.__module__}:PythonGame"}
)


def make_game(game: Any, /, **options: Any) -> Game:
    """Make a game from a spec such as ``"quoridor:players=2"``, or from a plain Python class.

    Keyword arguments add to the spec's options. A ``Game`` is returned as it is, and an instance
    of a plain class is wrapped. Any spec takes ``evaluate=``, as ``with_evaluation`` reads it.
    """
    if isinstance(game, str):
        spec = Spec.parse(game)
        return _from_spec(spec.name, {**spec.options, **options})
    if isinstance(game, type):
        game = build(game, Spec(game.__name__, options))
    elif options:
        raise SpecError("options go with a spec or a class, not with a game that is already made")
    return game if isinstance(game, Game) else PythonGame(game)


def with_evaluation(
    game: Any, evaluate: Evaluation | PathLike, *, constant_sum: float | None = None
) -> Game:
    """The same rules and winners, with everyone's scores given by ``evaluate(state)``.

    ``state.scores()`` inside it gives the game's own evaluation. Logs are those of the plain game.
    As text, ``evaluate`` is ``MODULE_OR_FILE.function``; ``playouts`` with its keys; or the file of
    a fit that learned a mix.
    """
    base = make_game(game)
    if isinstance(evaluate, os.PathLike):
        return scored_by_file(base, os.fspath(evaluate))
    if not isinstance(evaluate, str):
        return EvaluatedGame(base, evaluate, constant_sum)
    if evaluate.partition(":")[0].strip().lower() == "playouts":
        return PlayoutGame(base, build(Playouts, Spec.parse(evaluate)))
    if evaluate.lower().endswith(".json") or (os.path.isfile(evaluate) and evaluate[-3:] != ".py"):  # noqa: PTH113
        return scored_by_file(base, evaluate)
    return EvaluatedGame(base, import_object(evaluate), constant_sum)


def game_named_by_file(spec: Spec) -> Game:
    """Make a game that a file names, which must not lead to an import or to another file."""
    factory = GAMES.load(spec.name)
    if getattr(factory, "opens_files", False):
        raise InputError(
            f"a log cannot ask for the game {quote(spec.name)}, which loads code or a file; "
            f"if you trust it, pass {argument('game', spec)}"
        )
    return _wrapped(build(factory, spec), spec)


def can_be_named_by_file(game: Game) -> bool:
    """Whether a log of ``game`` is enough to make it again."""
    return game.name in GAMES and not game.opens_files


def _from_spec(name: str, options: dict[str, Any]) -> Game:
    if evaluate := options.pop("evaluate", None):
        return with_evaluation(_from_spec(name, options), evaluate)
    spec = Spec(name, dict(options))
    if name != "python":
        return _wrapped(build(GAMES.load(name), spec), spec)
    if "class" not in options:
        raise SpecError("python needs class=MODULE_OR_FILE.Class")
    factory = import_object(str(options.pop("class")))
    if not callable(factory):
        raise SpecError(f"{quote(spec.options['class'])} is not a class")
    return _wrapped(build(factory, Spec(name, options)), spec)


def _wrapped(made: Any, spec: Spec) -> Game:
    return made if isinstance(made, Game) else PythonGame(made, spec)
