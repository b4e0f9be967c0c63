"""Estimators side by side, on a user's data or on simulated players."""

from socialpref.comparison.result import Comparison
from socialpref.comparison.run import compare

__all__ = ["Comparison", "compare"]
