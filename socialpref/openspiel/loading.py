"""Loading an OpenSpiel game from text that may have come from a log.

Some of its parameters name files, and it does not check every number that it is given.
"""

import re
import subprocess
import sys
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

import pyspiel

from socialpref.base.errors import SpecError, quote
from socialpref.base.limits import MAX_NESTING, MIB
from socialpref.openspiel.rules import TURN_BASED

_LONGEST_TEXT = 2_000
_TRIAL_SECONDS = 30
_FILE_WORDS = re.compile("file|path|root|dir|folder")
# Where a text parameter has no default, only these are known not to name a file.
_PLAIN_TEXT = {"fen", "subgame", "observation_type", "boardCards", "maxRaises", "blind_schedule"}
_TRIAL = f"""
import contextlib, random, sys
import pyspiel
with contextlib.suppress(ImportError, ValueError):
    import resource
    resource.setrlimit(resource.RLIMIT_DATA, ({2048 * MIB},) * 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
random.seed(0)
game = pyspiel.load_game(sys.argv[1])
if game.get_type().dynamics == pyspiel.GameType.Dynamics.SIMULTANEOUS:
    game = pyspiel.convert_to_turn_based(game)
for _ in range(3 * (game.get_type().dynamics == pyspiel.GameType.Dynamics.SEQUENTIAL)):
    state = game.new_initial_state()
    while not state.is_terminal() and state.move_number() < 2000:
        state.apply_action(random.choice(state.legal_actions()))
    str(state), state.returns()
"""


def load_game(text: str, players: int | None = None) -> Any:
    """The game written as ``name`` or ``name(key=value,…)``, unless that could open a file."""
    text = ",".join(part.strip() for part in text.split(","))
    _check_brackets(text)
    try:
        parameters = pyspiel.game_parameters_from_string(text)
    except (RuntimeError, ValueError, IndexError) as error:
        raise SpecError(f"openspiel: cannot read {quote(text)}: {_last_line(error)}") from None
    if players is not None:
        parameters["players"] = players
    _check_parameters(parameters)
    parameters = _turns_outermost(parameters)
    # What is loaded is written from what was checked, so the two cannot be read differently.
    checked = _write(parameters)
    if pyspiel.game_parameters_from_string(checked) != parameters:
        raise SpecError(f"openspiel: {quote(text)} must read name(key=value,key=value)")
    if len(parameters) > 1 or not _game_types()[parameters["name"]].default_loadable:
        _try_elsewhere(checked)
    return pyspiel.load_game(checked)


def _check_brackets(text: str) -> None:
    """OpenSpiel's own parser recurses without limit."""
    opened = text.count("(")
    if len(text) > _LONGEST_TEXT or opened > MAX_NESTING // 10 or not text.isprintable():
        raise SpecError(f"openspiel: {quote(text)} is too long, too deep or not printable")
    if opened != text.count(")"):
        raise SpecError(f"openspiel: in {quote(text)}, the parentheses do not match")


def _check_parameters(parameters: Mapping[str, Any]) -> None:
    name = str(parameters.get("name", ""))
    if name not in _game_types():
        raise SpecError(f"OpenSpiel has no game {quote(name)}; valid: {', '.join(_game_types())}")
    defaults = _game_types()[name].parameter_specification
    for key, value in parameters.items():
        if key == "name":
            continue
        if key not in defaults:
            valid = ", ".join(defaults) or "none"
            raise SpecError(f"OpenSpiel's {name} has no parameter {quote(key)}; valid: {valid}")
        if isinstance(value, Mapping):
            _check_parameters(value)
        elif isinstance(value, str) and value and _may_name_a_file(key, defaults[key]):
            raise SpecError(
                f"openspiel: {key} could make OpenSpiel open a file, so no spec or log may set "
                "it; in Python, pass game=pyspiel.load_game(…)"
            )


def _turns_outermost(parameters: dict[str, Any]) -> dict[str, Any]:
    """Move the turn-based form outside any game that wraps it, where its stages can be seen."""
    name, inner = parameters["name"], parameters.get("game")
    if not isinstance(inner, dict) or name in (TURN_BASED, "normal_form_extensive_game"):
        return parameters
    inner = _turns_outermost(inner)
    if inner["name"] != TURN_BASED or "game" not in inner:
        return parameters
    return {"name": TURN_BASED, "game": {**parameters, "game": inner["game"]}}


def _may_name_a_file(key: str, default: object) -> bool:
    return bool(_FILE_WORDS.search(key.lower())) or (default == "" and key not in _PLAIN_TEXT)


def _write(parameters: Mapping[str, Any]) -> str:
    items = [
        f"{key}={_write(value) if isinstance(value, Mapping) else value}"
        for key, value in parameters.items()
        if key != "name"
    ]
    return f"{parameters['name']}({','.join(items)})"


@lru_cache(maxsize=256)
def _try_elsewhere(text: str) -> None:
    """Play a little in another process, which bad parameters can crash without harm."""
    command = [sys.executable, "-P", "-c", _TRIAL, text]
    try:
        trial = subprocess.run(
            command, capture_output=True, stdin=subprocess.DEVNULL, timeout=_TRIAL_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise SpecError(f"OpenSpiel takes too long to play {quote(text)}") from None
    if trial.returncode:
        said = trial.stderr.decode(errors="replace").rpartition("SpielError: ")[2]
        cause = _last_line(said) if trial.returncode > 0 else "it crashes"
        raise SpecError(f"OpenSpiel cannot play {quote(text)}: {cause}")


def _last_line(message: object) -> str:
    return (str(message).strip().splitlines() or ["no reason given"])[-1][:200]


@cache
def _game_types() -> dict[str, Any]:
    return {kind.short_name: kind for kind in pyspiel.registered_games()}
