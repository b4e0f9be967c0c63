"""Quoridor for two or four."""

from .game import Quoridor

__all__ = ["Quoridor"]
