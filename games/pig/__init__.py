"""Pig, the dice game."""

from .game import Pig

__all__ = ["Pig"]
