"""Plain move lists: one game a line, with nothing to say which game it is."""

from collections.abc import Iterable, Iterator

from socialpref.files.places import Place
from socialpref.logs.notation import split_moves
from socialpref.logs.record import GameRecord, Reader


def _read(lines: Iterable[str], file: str) -> Iterator[GameRecord]:
    for number, line in enumerate(lines, 1):
        if moves := split_moves(line.partition("#")[0].partition("```")[0].replace("\x1a", "")):
            yield GameRecord("", moves, place=Place(file, number))


READER = Reader(recognises=lambda _: True, read=_read)
