"""Work out how much each player cares about the others' scores, and play better for it."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from socialpref.agents import Agent, make_agent
    from socialpref.arena import compare, play
    from socialpref.errors import InputError, SocialprefWarning
    from socialpref.inference import Choices, make_estimator
    from socialpref.logs import GameRecord, read_logs, write_logs
    from socialpref.rules import Game, State, check_game, make_game, with_evaluation

__all__ = [
    "Agent",
    "Choices",
    "Game",
    "GameRecord",
    "InputError",
    "SocialprefWarning",
    "State",
    "check_game",
    "compare",
    "make_agent",
    "make_estimator",
    "make_game",
    "play",
    "read_logs",
    "with_evaluation",
    "write_logs",
]

_HOMES = {
    "agents": ("Agent", "make_agent"),
    "arena": ("compare", "play"),
    "errors": ("InputError", "SocialprefWarning"),
    "inference": ("Choices", "make_estimator"),
    "logs": ("GameRecord", "read_logs", "write_logs"),
    "rules": ("Game", "State", "check_game", "make_game", "with_evaluation"),
}


def __getattr__(name: str) -> object:
    """Import on first use, so that ``socialpref --help`` loads no numba or scikit-learn."""
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
