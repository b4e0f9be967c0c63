"""Chinese Checkers for two, three, four or six."""

from .game import ChineseCheckers

__all__ = ["ChineseCheckers"]
