"""Matches between agents, comparisons of estimators, and experiments."""

from importlib import import_module
from typing import TYPE_CHECKING

from socialpref.arena.standings import Tournament
from socialpref.arena.tournament import play

if TYPE_CHECKING:
    from socialpref.arena.comparison import Comparison, compare

__all__ = ["Comparison", "Tournament", "compare", "play"]


def __getattr__(name: str) -> object:
    """Import comparisons on first use, so that a match loads no scikit-learn."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.comparison"), name)
