"""The true rows in simulated logs. Nothing else in the library reads them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from socialpref.base.errors import InputError, warn
from socialpref.base.limits import MAX_SCORE
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.from_games import LoggedGame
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


def read_truth(entries: Iterable[GameRecord | Skipped], choices: Choices) -> list[GameTruth]:
    """The truth about each game that has it. ``choices`` were made from ``entries``."""
    games, faults = [], []
    for _, record, seats, decisions in with_sources(entries, choices):
        if record.orientations:
            try:
                games.append(_game_truth(record, seats, decisions, choices))
            except InputError as error:
                faults.append(Skipped(record.place, str(error)))
    if faults:
        warn(f"the true rows of {len(faults):,} games cannot be used, first {faults[0]}")
    return games


def with_sources(
    entries: Iterable[GameRecord | Skipped], choices: Choices
) -> Iterator[tuple[int, GameRecord, int, range]]:
    """For each game of ``choices``: its number, its record as logged, its seats and decisions."""
    bounds = np.searchsorted(choices.game, np.arange(len(choices.sources) + 1)).tolist()
    records = (entry for entry in entries if isinstance(entry, GameRecord))
    for number, source in enumerate(choices.sources):
        assert isinstance(source, LoggedGame)
        record = next((each for each in records if _is_same_game(each, source.record)), None)
        if record is not None:
            yield number, record, source.game.players, range(bounds[number], bounds[number + 1])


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


def _game_truth(record: GameRecord, seats: int, decisions: range, choices: Choices) -> GameTruth:
    names = [choices.columns[party] for party in choices.parties[decisions.start, :seats]]
    moves = choices.move[decisions.start : decisions.stop]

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
