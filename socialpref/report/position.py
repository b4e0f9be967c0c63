"""A position for a page: a picture where the game draws one, and otherwise its text."""

import re
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any, NamedTuple

from socialpref.base.errors import InputError, quote
from socialpref.base.specs import check_range
from socialpref.base.text import printable
from socialpref.display.labels import short
from socialpref.logs import GameRecord
from socialpref.logs.replay import Replay, replay
from socialpref.rules.state import State

_ROOM_FOR_A_NAME = re.compile(r'(data-name="([0-9]+)">)(?=</text>)')
_LONGEST_NAME = 12


class Drawing(NamedTuple):
    """``svg`` is the game's own markup. All that it holds from a file is names, escaped."""

    svg: str | None
    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_svg_(self) -> str | None:
        return self.svg


def draw_game(record: GameRecord, moves: int | None = None, *, game: Any = None) -> Drawing:
    """A logged game as a notebook shows it, with the players' names on a card table.

    Args:
        moves: How many of its moves have been made; by default, all.
        game: The game of a record that cannot name its own.
    """
    if not isinstance(record, GameRecord):
        raise InputError(f"expected one record of a log, not {quote(record)}")
    played = replay(record, game)
    at = len(played.codes) if moves is None else moves
    check_range("moves", at, 0, len(played.codes))
    return draw_replay(played, at, {}, played.players)


def draw_position(state: State, marks: Mapping[str, str], names: Sequence[str]) -> Drawing:
    """``marks`` point out moves, each as ``made``, ``instead`` or ``legal``."""
    return _drawing(state, state.game.picture(state, marks), names)


def draw_replay(played: Replay, at: int, marks: Mapping[str, str], names: Sequence[str]) -> Drawing:
    """The game after ``at`` moves, with what is left to see of the last, such as a whole trick."""
    if marks or not at:
        return draw_position(played.state(at), marks, names)
    move = played.game.move_name(int(played.codes[at - 1]))
    return _drawing(played.state(at), played.game._picture_after(played.state(at - 1), move), names)


def _drawing(state: State, svg: str | None, names: Sequence[str]) -> Drawing:
    given = {
        str(seat): escape(short(name, _LONGEST_NAME))
        for seat, (name, own) in enumerate(zip(names, state.game.seat_names, strict=False))
        if name != own
    }
    named = svg and _ROOM_FOR_A_NAME.sub(lambda room: room[1] + given.get(room[2], ""), svg)
    return Drawing(named, "\n".join(map(printable, str(state).split("\n"))))
