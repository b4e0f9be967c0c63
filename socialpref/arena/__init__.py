"""Matches between agents, and experiments."""

from socialpref.arena.standings import Tournament
from socialpref.arena.tournament import play

__all__ = ["Tournament", "play"]
