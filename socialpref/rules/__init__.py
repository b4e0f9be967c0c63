"""The Game contract, and the bridge between games and compiled searches."""

from socialpref.rules.game import Game
from socialpref.rules.kernels import CHANCE, OVER
from socialpref.rules.registry import make_game
from socialpref.rules.state import State

__all__ = ["CHANCE", "OVER", "Game", "State", "make_game"]
