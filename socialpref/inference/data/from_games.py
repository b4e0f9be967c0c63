"""The fields of ``Choices`` for games whose rules we have: from logs, or from one live move."""

import os
import sys
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.base.errors import InputError, quote
from socialpref.base.limits import MAX_BROKEN_RECORDS
from socialpref.base.parallel import batched, ordered_map
from socialpref.base.specs import convert
from socialpref.files.places import Skipped
from socialpref.files.spelling import tidy
from socialpref.inference.data.listing import STATES_PER_RUN, Measure, View, measures_at, options_at
from socialpref.inference.data.storage import narrowest
from socialpref.logs import GameRecord, Logs, read_logs
from socialpref.logs.replay import Replay, replay_again, replay_all
from socialpref.rules.game import Game
from socialpref.rules.state import State

By: TypeAlias = Literal["name", "seat"]
Fields: TypeAlias = dict[str, Any]

RECORDS_PER_BATCH = 250

NO_CHOICE = "no move that a player chose"
_STORED = (
    *("values", "counts", "before"),
    *("chosen", "player", "own", "parties", "game", "move", "code"),
)


@dataclass(frozen=True, slots=True, weakref_slot=True, eq=False)
class LoggedGame:
    """The way back to a game's positions. Its record holds nothing but the play."""

    game: Game
    record: GameRecord

    def replay(self) -> Replay:
        return replay_again(self.record, self.game)


class _Played(NamedTuple):
    """Consecutive positions of one game, of which those at ``moves`` are decisions."""

    game: Game
    states: Ints
    codes: Ints
    movers: Ints
    names: Sequence[str]
    source: Hashable
    moves: Ints

    @staticmethod
    def of(
        game: Game, states: Ints, codes: Ints, movers: Ints, names: Sequence[str], source: Hashable
    ) -> "_Played":
        moves = np.flatnonzero((movers >= 0) & game.is_evidence(states))
        return _Played(game, states, codes, movers, names, source, moves)


@dataclass(frozen=True)
class Replayer:
    """Turns a batch of records into the fields of each run of games, and the skipped records."""

    by: By
    view: View
    game: Any
    strict: bool
    measures: bool

    def __call__(self, entries: list[GameRecord | Skipped]) -> tuple[list[Fields], list[Skipped]]:
        skipped: list[Skipped] = []

        def sound_games() -> Iterator[_Played]:
            for outcome in replay_all(entries, self.game):
                if isinstance(outcome, Skipped):
                    check_skipped([outcome], strict=self.strict)
                    skipped.append(outcome)
                elif len((played := _from_replay(outcome, self.by)).moves):
                    yield played
                else:
                    skipped.append(Skipped(outcome.record.place, NO_CHOICE))

        measure = measures_at if self.measures else None
        runs = [_fields_of_run(run, self.view, measure) for run in _runs(sound_games())]
        return [_narrowed(run) for run in runs], skipped


class Reading(NamedTuple):
    """Logs that are about to be replayed. ``notes`` fills as the ``entries`` are read."""

    logs: Any
    replayer: Replayer
    entries: Iterator[GameRecord | Skipped]
    notes: list[str]

    @staticmethod
    def of(logs: Any, by: By, view: View, game: Any, measures: bool) -> "Reading":
        by, view = convert(by, By, "by"), convert(view, View, "view")
        if isinstance(logs, str | os.PathLike):
            logs = read_logs(logs, game=game)
        strict = isinstance(logs, Logs) and logs.strict
        if isinstance(logs, Logs) and game is None:
            game = logs.game
        notes: list[str] = []
        replayer = Replayer(by, view, game, strict, measures)
        return Reading(logs, replayer, _entries(logs, notes.append), notes)

    def fields(
        self, jobs: int | None, scheduler: str | None, progress: Callable[[int], object] | None
    ) -> list[Fields]:
        """Return the fields for each run of games. The first has the skipped records and notes."""
        runs: list[Fields] = []
        skipped: list[Skipped] = []
        batches = batched(self.entries, RECORDS_PER_BATCH)
        for listed, left_out in ordered_map(self.replayer, batches, jobs=jobs, scheduler=scheduler):
            runs += listed
            skipped += left_out
            check_skipped(skipped)
            if progress:
                progress(len(left_out) + sum(len(run["sources"]) for run in listed))
        if not runs:
            raise self.no_game(skipped)
        runs[0] |= {"skipped": tuple(skipped), "warnings": tuple(self.notes)}
        return runs

    def no_game(self, skipped: Sequence[Skipped]) -> InputError:
        place = f"{', '.join(self.logs.paths[:3])}: " if isinstance(self.logs, Logs) else ""
        cause = f"; {len(skipped):,} skipped, the first being {skipped[0]}" if skipped else ""
        return InputError(f"{place}no game to fit{cause}")


def check_skipped(skipped: Collection[Skipped], *, strict: bool = False) -> None:
    """Raise ``InputError`` if too many records are broken, which with ``strict`` is any."""
    for entry in skipped if strict else ():
        if entry.reason != NO_CHOICE:
            raise InputError(str(entry))
    if len(skipped) > MAX_BROKEN_RECORDS:
        first = next(iter(skipped))
        raise InputError(f"more than {MAX_BROKEN_RECORDS:,} broken records, from {first}")


def fields_of_move(
    state: State, move: str, players: Sequence[str] | None, game_index: int, view: View
) -> Fields:
    if not isinstance(state, State):
        raise InputError(f"expected the State in which the move was made, not {quote(state)}")
    game = state.game
    names = game.seat_names if players is None else tuple(tidy(str(name)) for name in players)
    if len(names) != game.players:
        raise InputError(f"{len(names)} players are named, but {game} has {game.players} seats")
    code = state.code(state.nearest_move(move))
    states, codes, movers = state.words[None], np.array([code]), np.array([state.mover])
    played = _Played.of(game, states, codes, movers, names, game_index)
    fields = _fields_of_run([played], convert(view, View, "view"))
    fields["positions"][:], fields["move"][:] = state, -1
    return fields


def _entries(logs: Any, note: Callable[[str], object]) -> Iterator[GameRecord | Skipped]:
    if isinstance(logs, Logs):
        yield from logs.entries(note)
        return
    for entry in logs if hasattr(logs, "__iter__") else [logs]:
        if not isinstance(entry, GameRecord | Skipped):
            raise InputError(f"expected Choices, logs, records or a path, not {quote(entry)}")
        yield entry


def _narrowed(fields: Fields) -> Fields:
    narrow = {name: narrowest(fields[name]) for name in _STORED}
    return fields | narrow | {"context": fields["context"].in_narrow_types()}


def _from_replay(played: Replay, by: By) -> _Played:
    game, record = played.game, played.record
    # One copy of each move's name; and neither the true rows nor other keys that might hold them.
    moves = tuple(map(sys.intern, map(str, record.moves)))
    source = LoggedGame(game, replace(record, moves=moves, orientations=None, extra={}))
    names = game.seat_names if by == "seat" else played.players
    return _Played.of(game, played.states[:-1], played.nearest, played.movers, names, source)


def _runs(games: Iterable[_Played]) -> Iterator[list[_Played]]:
    """Group games under the same rules, since listing one at a time takes twice as long."""
    run: list[_Played] = []
    size = 0
    for played in games:
        if run and (played.game is not run[0].game or size > STATES_PER_RUN):
            yield run
            run, size = [], 0
        run.append(played)
        size += len(played.states)
    if run:
        yield run


def _fields_of_run(run: list[_Played], view: View, measure: Measure | None = None) -> Fields:
    game, numbers = run[0].game, dict[str, int]()
    tables = [[numbers.setdefault(name, len(numbers)) for name in each.names] for each in run]
    states, codes, seats = (
        np.concatenate([getattr(played, name)[played.moves] for played in run])
        for name in ("states", "codes", "movers")
    )
    games = np.arange(len(run)).repeat([len(played.moves) for played in run])
    parties = np.array(tables)[games]
    return dict(
        **options_at(game, states, codes, view, measure),
        player=parties[np.arange(len(seats)), seats],
        own=seats,
        parties=parties,
        game=games,
        move=np.concatenate([played.moves for played in run]),
        code=codes,
        positions=np.empty(len(codes), dtype=object),
        players=tuple(numbers),
        columns=tuple(numbers),
        sources=tuple(played.source for played in run),
        scoring=game.scoring,
        constant_sum=game.constant_sum is not None,
    )
