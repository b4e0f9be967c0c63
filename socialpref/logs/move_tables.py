"""Game logs as a table with one row per move."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.base.errors import InputError, quote, warn
from socialpref.base.specs import Spec
from socialpref.files import parse_json
from socialpref.files.lines import Note
from socialpref.files.places import Skipped
from socialpref.logs.record import GameRecord
from socialpref.rules.registry import GAMES
from socialpref.tables.header import Wanted, key_of
from socialpref.tables.rectangle import find_rectangle

if TYPE_CHECKING:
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
WANTED = Wanted(KNOWN, KNOWN.difference(_ORDER))


def holds_moves(header: Iterable[object]) -> bool:
    keys = {*map(key_of, header)}
    return not keys.isdisjoint(_NAMES["move"]) and keys.isdisjoint(("chosen", "choice"))


def read_moves(table: "Table", note: Note = warn) -> Iterator[GameRecord | Skipped]:
    """One record for each game. Its rows may lie anywhere, if a column gives their order."""
    if table.find("chosen", "choice") is not None:
        raise InputError(f"{table.name}: a choice table, not a game log; read_choices reads it")
    if not holds_moves(table.header):
        table.require("move")
    for warning in table.warnings:
        note(warning)
    found = {role: table.find(*names) for role, names in _NAMES.items()}
    positions = {role: at for role, at in found.items() if at is not None}
    game = positions.get("game")
    if "id" not in positions and game is not None and not _names_a_game(table.text(0, game)):
        positions["id"] = positions.pop("game")
    ids = table.identifiers(positions.pop("id")) if "id" in positions else None
    names = {
        role: (table.codes if role == "move" else table.names)(at) for role, at in positions.items()
    }
    table.blame_cells(names["move"].codes < 0, positions["move"])
    texts = {
        role: np.array([*each.categories, ""], object)[each.codes] for role, each in names.items()
    }
    order = table.find(*_ORDER)
    is_numbered, numbers = False, np.arange(len(table), dtype=np.float64)
    if order is not None and (is_numbered := table.holds_numbers(order)):
        numbers = table.numbers(order)
        table.blame_cells(np.isnan(numbers), order)
    is_broken = np.isin(table.rows, list(table.faults))
    lowest = np.fmin.reduce(numbers)
    for rows in _games(ids, numbers):
        if (broken := rows[is_broken[rows]]).size:
            yield Skipped(table.place(broken[0]), table.faults[table.rows[broken[0]]])
            continue
        if is_numbered and (first := numbers[rows[0]]) > max(lowest, 1):
            yield Skipped(table.place(rows[0]), f"its game has no move before number {first:g}")
            continue
        cells = {role: column[rows].tolist() for role, column in texts.items()}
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


def _record(cells: dict[str, list[str]], table: "Table", row: int) -> GameRecord:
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


def header_in(start: list[str], wanted: Wanted) -> list[str] | None:
    """The header of a text that is a table, of moves or of choices, and not a list of moves."""
    header = find_rectangle(start, wanted).header
    keys = {*map(key_of, header)} - {""}
    known = keys & {*KNOWN, "chosen", "choice", "decision"}
    is_told = wanted.separator or wanted.header is not None
    return header if is_told or len(known) > 1 or len(known) == len(keys) == 1 else None
