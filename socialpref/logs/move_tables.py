"""Game logs as a table with one row per move."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.base.errors import InputError, quote
from socialpref.base.specs import Spec
from socialpref.files import parse_json
from socialpref.logs.record import GameRecord, Reader, Skipped
from socialpref.rules.registry import GAMES
from socialpref.tables.cells import Column, Labels
from socialpref.tables.delimited import read_delimited, sniff
from socialpref.tables.numbers import Numbers, share_of_numbers
from socialpref.tables.table import Table

# What each column is for, and the names that it goes by.
_NAMES = {
    "move": ("move", "action"),
    "id": ("game_id", "gameid", "game_number", "game_no", "match", "match_id"),
    "game": ("game",),
    "player": ("player", "player_name", "name", "player_id"),
    "options": ("options",),
    "setup": ("setup",),
}
_ORDER = ("ply", "move_number", "move_no", "move_num", "move_index", "turn", "step")
KNOWN = frozenset(_ORDER).union(*_NAMES.values())


def holds_moves(table: Table) -> bool:
    return table.find(*_NAMES["move"]) is not None and table.find("chosen", "choice") is None


def read_moves(table: Table) -> Iterator[GameRecord | Skipped]:
    """One record for each game. Its rows may lie anywhere, if a column gives their order."""
    if table.find("chosen", "choice") is not None:
        raise InputError(f"{table.name}: a choice table, not a game log; read_choices reads it")
    if not holds_moves(table):
        table.require("move")
    positions = {role: table.find(*names) for role, names in _NAMES.items()}
    labels = {
        role: (position, Labels(required=role in ("move", "id")))
        for role, position in positions.items()
        if position is not None
    }
    order_at = table.find(*_ORDER)
    is_numbered = order_at is not None and share_of_numbers(table.sample[order_at]) > 0.5
    order: list[tuple[int, Column]] = [(order_at or 0, Numbers())] if is_numbered else []
    table.read([*labels.values(), *order])

    codes = {role: column.take() for role, (_, column) in labels.items()}
    names = {role: np.array([*column.names, ""], object) for role, (_, column) in labels.items()}
    if "id" not in codes and "game" in codes and not _names_a_game(names["game"][0]):
        codes["id"] = codes.pop("game")
    ids = codes.pop("id", None)
    numbers = order[0][1].take() if order else np.arange(len(table.lines))
    lowest = np.fmin.reduce(numbers)
    for rows in _games(ids, numbers):
        broken = [row for row in rows.tolist() if row in table.faults] if table.faults else []
        if broken:
            yield Skipped(table.place(broken[0]), table.faults[broken[0]])
            continue
        if order and (first := numbers[rows[0]]) > max(lowest, 1):
            yield Skipped(table.place(rows[0]), f"its game has no move before number {first:g}")
            continue
        cells = {role: names[role][column[rows]].tolist() for role, column in codes.items()}
        try:
            yield _record(cells, table, rows.min())
        except InputError as error:
            yield Skipped(table.place(rows.min()), str(error))


def _games(ids: Ints | None, numbers: Any) -> list[Ints]:
    """Each game's rows, in order. Without ids, a game ends where the numbers start again."""
    if ids is None:
        ids = np.cumsum(np.diff(numbers, prepend=numbers[0]) < 0)
    rows = np.lexsort((numbers, ids))
    return np.split(rows, np.flatnonzero(np.diff(ids[rows])) + 1)


def _record(cells: dict[str, list[str]], table: Table, row: int) -> GameRecord:
    game, options, setup = (
        next(filter(None, cells.get(role, ())), "") for role in ("game", "options", "setup")
    )
    moved_by = cells.get("player")
    # The order of first moves is the order of seats, unless a deal says who starts.
    players = None if setup or not moved_by else [*filter(None, dict.fromkeys(moved_by))]
    return GameRecord(
        game,
        cells["move"],
        options=_mapping(options),
        players=players,
        setup=_mapping(setup) or None,
        place=table.place(row),
        moved_by=moved_by,
    )


def _mapping(cell: str) -> dict[str, Any]:
    """A JSON object, or ``key=value,key=value``."""
    if cell.startswith("{"):
        return dict(parse_json(cell))
    if cell and "=" not in cell:
        raise InputError(f"expected a JSON object or key=value, not {quote(cell)}")
    return dict(Spec.parse(f":{cell}").options)


def _names_a_game(cell: str) -> bool:
    return cell.partition(":")[0].strip().lower() in GAMES


def _recognises(start: str) -> bool:
    header, _ = sniff(start.split("\n"), KNOWN | {"chosen", "choice", "decision"})
    return header.known > 1 or header.known == header.filled == 1


def _read(lines: Iterable[str], file: str) -> Iterator[GameRecord | Skipped]:
    return read_moves(read_delimited(lines, file, KNOWN))


READER = Reader(_recognises, _read)
