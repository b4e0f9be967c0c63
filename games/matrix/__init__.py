"""Repeated matrix games: the prisoner's dilemma, public goods and the like."""

from .game import Matrix

__all__ = ["Matrix"]
