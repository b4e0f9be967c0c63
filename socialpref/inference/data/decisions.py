"""Where these names were."""

from socialpref.inference.data.choices import PLAIN_FIELDS, Choices as Decisions, Kind, check_sound
from socialpref.inference.data.from_games import By, LoggedGame
from socialpref.inference.data.listing import View
from socialpref.inference.data.options import split_by_controls, states_to_search
from socialpref.inference.data.renumbering import NOBODY

__all__ = [
    "NOBODY",
    "PLAIN_FIELDS",
    "By",
    "Decisions",
    "Kind",
    "LoggedGame",
    "View",
    "check_sound",
    "split_by_controls",
    "states_to_search",
]
