"""The Game contract, and the bridge between games and compiled searches."""

from socialpref.rules.checker import check_game
from socialpref.rules.game import Game
from socialpref.rules.kernels import CHANCE, OVER
from socialpref.rules.registry import make_game, with_evaluation
from socialpref.rules.state import State

__all__ = ["CHANCE", "OVER", "Game", "State", "check_game", "make_game", "with_evaluation"]
