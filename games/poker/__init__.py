"""No-limit Texas hold'em, and readers for its hand histories."""

from .game import Poker

__all__ = ["Poker"]
