"""A position for a page: a picture where the game draws one, and otherwise its text."""

from collections.abc import Mapping
from typing import NamedTuple

from socialpref.base.text import printable
from socialpref.rules.state import State


class Drawing(NamedTuple):
    """``svg`` is the game's own markup, and holds nothing that came from a file."""

    svg: str | None
    text: str


def draw_position(state: State, marks: Mapping[str, str]) -> Drawing:
    """``marks`` point out moves, each as ``made``, ``instead`` or ``legal``."""
    text = "\n".join(map(printable, str(state).split("\n")))
    return Drawing(state.game.picture(state, marks), text)
