"""The true rows in simulated logs. Nothing else in the library reads them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.base.errors import InputError, warn
from socialpref.base.limits import MAX_SCORE
from socialpref.inference.data.from_games import LoggedGame
from socialpref.inference.data.ragged import indices_by_label
from socialpref.inference.data.shards import Shards
from socialpref.logs import GameRecord, Skipped

Rows: TypeAlias = dict[str, dict[str, float]]


class Change(NamedTuple):
    """From the ``decision`` with this index on, ``player`` plays by ``row``."""

    decision: int
    player: str
    row: dict[str, float]


class GameTruth(NamedTuple):
    """A game's decisions, the rows that it began with, and how they changed."""

    decisions: range
    first: list[Change]
    later: list[Change]


class Matched(NamedTuple):
    """A game's record as it was logged, with its decisions.

    Attributes:
        names: Who had each seat.
        moves: For each of its decisions, how many moves came before.
    """

    number: int
    record: GameRecord
    names: list[str]
    decisions: range
    moves: Ints


def read_truth(entries: Iterable[GameRecord | Skipped], data: Shards) -> list[GameTruth]:
    """The truth about each game that has it. The ``data`` were made from ``entries``."""
    games, faults = [], []
    for game in matched(entries, data):
        if game.record.orientations:
            try:
                games.append(_game_truth(game))
            except InputError as error:
                faults.append(Skipped(game.record.place, str(error)))
    if faults:
        warn(f"the true rows of {len(faults):,} games cannot be used, first {faults[0]}")
    return games


def matched(entries: Iterable[GameRecord | Skipped], data: Shards) -> Iterator[Matched]:
    """Find the record of each game of the data."""
    records, before = (entry for entry in entries if isinstance(entry, GameRecord)), 0
    for run in data.in_runs():
        parties, moves = run.parties, run.move
        for number, own in indices_by_label(run.game):
            source = run.sources[number]
            assert isinstance(source, LoggedGame)
            record = next((each for each in records if _is_same_game(each, source.record)), None)
            if record is not None:
                names = [run.columns[party] for party in parties[own[0], : source.game.players]]
                decisions = range(before + own[0], before + own[-1] + 1)
                yield Matched(number, record, names, decisions, moves[own])
        before += len(run)


def rows_at(games: Sequence[GameTruth], decision: int) -> Rows:
    """Everyone's row when a decision was made, over all whom they had met by then."""
    rows: Rows = defaultdict(dict)
    for game in games:
        for change in (*game.first, *game.later):
            if change.decision <= decision:
                rows[change.player].update(change.row)
    return {player: row for player, row in rows.items() if any(row.values())}


def rows_last(games: Sequence[GameTruth]) -> bool:
    """Whether most games begin with the rows that their players last had, or else with new ones."""
    rows: Rows = defaultdict(dict)
    renewed = 0
    for game in games:
        renewed += any(
            rows[player].get(name, weight) != weight
            for _, player, row in game.first
            for name, weight in row.items()
        )
        for _, player, row in (*game.first, *game.later):
            rows[player].update(row)
    return 2 * renewed < len(games)


def _is_same_game(logged: GameRecord, replayed: GameRecord) -> bool:
    is_same_start = (logged.place, logged.setup) == (replayed.place, replayed.setup)
    return is_same_start and tuple(map(str, logged.moves)) == replayed.moves


def _game_truth(game: Matched) -> GameTruth:
    _, record, names, decisions, moves = game
    seats = len(names)

    def changes(listed: Iterable[Sequence[Any]]) -> Iterator[Change]:
        for made, seat, row in listed:
            if row is not None:
                decision = decisions.start + int(moves.searchsorted(int(made)))
                yield Change(
                    decision, names[seat], dict(zip(names, _weights(row, seats), strict=True))
                )

    try:
        first = zip([0] * seats, range(seats), record.orientations or (), strict=True)
        later = record.extra.get("orientation_changes", ())
        return GameTruth(decisions, list(changes(first)), list(changes(later)))
    except (TypeError, ValueError, LookupError, OverflowError):
        raise InputError(
            f"orientations must be {seats} rows of {seats} finite numbers, "
            "and each of orientation_changes [moves made, seat, row]"
        ) from None


def _weights(row: Any, seats: int) -> list[float]:
    weights = np.array(row, dtype=np.float64)
    if weights.ndim != 1 or not (np.abs(weights) <= MAX_SCORE).all():
        raise ValueError(row)
    return list(weights[:seats].tolist())
