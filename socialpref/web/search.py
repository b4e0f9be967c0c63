"""Finding players and games by what a reviewer types, and saying why nothing was found."""

import difflib
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from socialpref.base.arrays import Bools, Ints
from socialpref.files.spelling import tidy
from socialpref.web.catalogue import Catalogue, labels_of

_YEAR_LAST = re.compile(r"([0-9]{1,2}) ([0-9]{1,2}) ([0-9]{4}) ")
_MONTHS = 12


@dataclass(frozen=True)
class Search:
    """What games must match. An empty field matches any.

    Attributes:
        player: A name as it is; failing that, in another case; failing that, part of one.
        other: A second player, likewise.
        board: The whole of it, so that 7 does not find 17.
        event: Part of the event or of the file's name; an id; or a game as a page cites it.
        date: Its start, such as ``2004-06``, with any separators.
    """

    player: str = ""
    other: str = ""
    board: str = ""
    event: str = ""
    date: str = ""

    @property
    def names(self) -> list[str]:
        return [*filter(None, (self.player.strip(), self.other.strip()))]


class _Column(NamedTuple):
    """A text for each game, as an index into the distinct ones."""

    texts: Collection[str]
    codes: NDArray[np.int32]

    def where(self, matches: Callable[[str], bool]) -> Bools:
        return np.fromiter(map(matches, self.texts), np.bool_, len(self.texts))[self.codes]


class Finder:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._files = _Column([*map(str.casefold, catalogue.file_names)], catalogue.games.file)

    def players(self, text: str) -> list[str]:
        """List the players with this in their names."""
        wanted = tidy(text).casefold()
        return [name for name in self._catalogue.players if wanted in name.casefold()]

    def games(self, search: Search) -> Ints:
        """List the numbers of the games that match."""
        is_found = np.ones(len(self._catalogue), np.bool_)
        for text in search.names:
            is_found &= self._played_by(text)
        if board := _board(search.board):
            is_found &= self._on_board(board)
        if event := search.event.strip().casefold():
            parts = (self._described_by(part.strip()) for part in event.split(",") if part.strip())
            is_found &= self._described_by(event) | np.all([*parts], axis=0)
        if _date(search.date):
            is_found &= self._dated(search.date)
        return np.flatnonzero(is_found) + 1

    def faults(self, search: Search) -> Iterator[str]:
        """Say what is wrong with each field that matches no game even by itself."""
        for text in search.names:
            if not self.players(text):
                yield self.no_player(text)
        if search.board.strip() and not len(self.games(Search(board=search.board))):
            yield f"No game has the board “{search.board}”."
        if search.event.strip() and not len(self.games(Search(event=search.event))):
            yield f"No event, file, line or id matches “{search.event}”."
        if _date(search.date) and not self._dated(search.date).any():
            yield self._no_date(search.date)

    def no_player(self, text: str) -> str:
        folded = {name.casefold(): name for name in self._catalogue.players}
        close = [folded[it] for it in difflib.get_close_matches(tidy(text).casefold(), folded)]
        advice = f" Did you mean {' or '.join(close)}?" if close else ""
        return f"No player has “{text}” in their name.{advice}"

    def _played_by(self, text: str) -> Bools:
        alike, wanted = self.players(text), tidy(text)
        exact = [name for name in alike if name == wanted]
        is_theirs = np.zeros(len(self._catalogue), np.bool_)
        for name in exact or [it for it in alike if it.casefold() == wanted.casefold()] or alike:
            is_theirs[self._catalogue.games_of(name) - 1] = True
        return is_theirs

    def _on_board(self, board: str) -> Bools:
        """LIN puts the room, ``o`` or ``c``, before a match's boards."""
        return self._labels["board"].where(lambda it: board in (it, it.lstrip("oc")))

    def _described_by(self, text: str) -> Bools:
        """Match one part of a citation, such as "line 53" in "games.jsonl, line 53, move 7"."""
        kind, _, value = text.partition(" ")
        if kind in ("line", "move") and re.fullmatch("[0-9]{1,15}", value):
            return np.asarray((self._catalogue.games.line == int(value)) | (kind == "move"))
        is_match = self._labels["id"].where(lambda it: text in (it, f"id {it}"))
        is_match |= self._labels["room"].where(lambda it: it == text)
        is_match |= self._labels["date"].where(lambda it: it == _date(text) != "")
        for column in (self._files, self._labels["event"]):
            is_match |= column.where(lambda it: text in it)
        return is_match | self._on_board(_board(value)) if kind == "board" else is_match

    def _dated(self, text: str) -> Bools:
        """Match a date as it was typed; or with its year put first, if it reads only one way."""
        readings = _year_first(text)
        starts = (_date(text), *(map(_date, readings) if len(readings) == 1 else ()))
        return self._labels["date"].where(lambda it: it.startswith(starts))

    def _no_date(self, text: str) -> str:
        if not any(self._labels["date"].texts):
            return "These logs give no dates."
        if len(readings := _year_first(text)) > 1:
            return f"“{text}” could be two dates. Write {' or '.join(readings)}."
        return f"No game has the date “{text}”. Write it as the list does, or only its start."

    @cached_property
    def _labels(self) -> dict[str, _Column]:
        """Each in the form in which it is compared. They are read for the first search by one."""
        forms: dict[str, Callable[[str], str]] = {"board": _board, "date": _date}
        forms |= dict.fromkeys(("event", "room", "id"), str.casefold)
        texts = {key: {"": 0} for key in forms}
        codes = {key: np.zeros(len(self._catalogue), np.int32) for key in forms}
        for game in range(len(self._catalogue)):
            if extra := self._catalogue.games.labels(game):
                labels = labels_of(extra)
                for key, form in forms.items():
                    codes[key][game] = texts[key].setdefault(form(labels[key]), len(texts[key]))
        return {key: _Column(texts[key], codes[key]) for key in forms}


def _board(text: str) -> str:
    return text.strip().casefold().lstrip("0") or text.strip()


def _date(text: str) -> str:
    """Each part ends in a space, so that one date starts another only by whole parts."""
    parts = re.findall(r"[0-9]+|[^\W0-9]+", text.casefold())
    return "".join(f"{part.lstrip('0')} " for part in parts)


def _year_first(text: str) -> list[str]:
    """List the dates that one with its year last could be."""
    if not (found := _YEAR_LAST.fullmatch(_date(text))):
        return []
    first, second, year = map(int, found.groups())
    orders = dict.fromkeys([(second, first), (first, second)])
    return [f"{year}-{month:02}-{day:02}" for month, day in orders if month <= _MONTHS]
