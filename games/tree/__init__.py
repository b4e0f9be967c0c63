"""Explicit game trees."""

from .game import Tree

__all__ = ["Tree"]
