"""Estimators side by side, on a user's data or on simulated players."""

from socialpref.arena.comparison.result import Comparison
from socialpref.arena.comparison.run import compare

__all__ = ["Comparison", "compare"]
