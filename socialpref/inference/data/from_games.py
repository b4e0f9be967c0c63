"""Building Choices from games whose rules we have: from logs, or from one live move."""

import os
import sys
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.base.errors import InputError, quote
from socialpref.base.limits import MAX_BROKEN_RECORDS
from socialpref.base.parallel import batched, ordered_map
from socialpref.base.specs import convert
from socialpref.files.spelling import tidy
from socialpref.inference.data.decisions import By, Kind, LoggedGame, View
from socialpref.inference.data.names import one_name_a_seat
from socialpref.inference.data.options import Measure, measures_at, options_at, relisted
from socialpref.inference.data.packing import packed, unpacked
from socialpref.inference.data.renumbering import concatenate
from socialpref.logs import GameRecord, Logs, Skipped, read_logs
from socialpref.logs.replay import Replay, replay_all
from socialpref.rules.game import Game
from socialpref.rules.state import State

_RECORDS_PER_BATCH = 250
_STATES_PER_RUN = 4_000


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
    def of(game: Game, states: Ints, codes: Ints, movers: Ints, *seating: Any) -> "_Played":
        moves = np.flatnonzero((movers >= 0) & game.is_evidence(states))
        return _Played._make([game, states, codes, movers, *seating, moves])


def from_logs(
    kind: type[Kind],
    logs: Any,
    by: By,
    view: View,
    game: Any,
    jobs: int | None,
    scheduler: str | None,
    progress: Callable[[int], object] | None,
    measures: bool,
) -> Kind:
    by, view = convert(by, By, "by"), convert(view, View, "view")
    if isinstance(logs, str | os.PathLike):
        logs = read_logs(logs, game=game)
    strict = isinstance(logs, Logs) and logs.strict
    if isinstance(logs, Logs) and game is None:
        game = logs.game

    parts: list[Kind] = []
    skipped: list[Skipped] = []
    notes: list[str] = []
    work = partial(
        _from_batch,
        kind,
        by=by,
        view=view,
        game=game,
        strict=strict,
        measure=measures_at if measures else None,
    )
    batches = batched(_entries(logs, notes.append), _RECORDS_PER_BATCH)
    for part, left_out in ordered_map(work, batches, jobs=jobs, scheduler=scheduler):
        parts += [] if part is None else [part]
        skipped += left_out
        if len(skipped) > MAX_BROKEN_RECORDS:
            raise InputError(f"more than {MAX_BROKEN_RECORDS:,} broken records, from {skipped[0]}")
        if progress:
            progress(len(left_out) + (0 if part is None else len(part.sources)))
    if not parts:
        place = f"{', '.join(logs.paths[:3])}: " if isinstance(logs, Logs) else ""
        cause = f"; {len(skipped):,} skipped, the first being {skipped[0]}" if skipped else ""
        raise InputError(f"{place}no game to fit{cause}")
    whole = concatenate(parts)
    parts.clear()
    return replace(unpacked(whole), skipped=tuple(skipped), warnings=(*notes, *whole.warnings))


def from_move(
    kind: type[Kind], state: State, move: str, players: Sequence[str] | None, game_index: int
) -> Kind:
    if not isinstance(state, State):
        raise InputError(f"expected the State in which the move was made, not {quote(state)}")
    game = state.game
    names = game.seat_names if players is None else tuple(tidy(str(name)) for name in players)
    if len(names) != game.players:
        raise InputError(f"{len(names)} players are named, but {game} has {game.players} seats")
    states, codes, movers = state.words[None], np.array([state.code(move)]), np.array([state.mover])
    choices = _from_positions(kind, [_Played.of(game, states, codes, movers, names, game_index)])
    choices.positions[:], choices.move[:] = state, -1
    return choices


def _entries(logs: Any, note: Callable[[str], object]) -> Iterator[GameRecord | Skipped]:
    if isinstance(logs, Logs):
        yield from logs.entries(note)
        return
    for entry in logs if hasattr(logs, "__iter__") else [logs]:
        if not isinstance(entry, GameRecord | Skipped):
            raise InputError(f"expected Choices, logs, records or a path, not {quote(entry)}")
        yield entry


def _from_batch(
    kind: type[Kind],
    entries: list[GameRecord | Skipped],
    *,
    by: By,
    view: View,
    game: Any,
    strict: bool,
    measure: Measure | None,
) -> tuple[Kind | None, list[Skipped]]:
    skipped: list[Skipped] = []

    def sound_games() -> Iterator[_Played]:
        for outcome in replay_all(entries, game):
            if isinstance(outcome, Skipped):
                if strict:
                    raise InputError(str(outcome))
                skipped.append(outcome)
            elif len((played := _from_replay(outcome, by)).moves):
                yield played
            else:
                skipped.append(Skipped(outcome.record.place, "no move that a player chose"))

    at_once = measure if view == "full" else None
    parts = [_from_positions(kind, run, at_once) for run in _runs(sound_games())]
    if not parts:
        return None, skipped
    choices = concatenate(parts)
    return packed(relisted(choices, view, measure) if view == "player" else choices), skipped


def _from_replay(played: Replay, by: By) -> _Played:
    game, record = played.game, played.record
    # One copy of each move's name; and neither the true rows nor other keys that might hold them.
    moves = tuple(map(sys.intern, map(str, record.moves)))
    source = LoggedGame(game, replace(record, moves=moves, orientations=None, extra={}))
    names = game.seat_names if by == "seat" else played.players
    return _Played.of(game, played.states[:-1], played.codes, played.movers, names, source)


def _runs(games: Iterable[_Played]) -> Iterator[list[_Played]]:
    """Games under the same rules, to be listed together: one at a time costs as much again."""
    run: list[_Played] = []
    size = 0
    for played in games:
        if run and (played.game is not run[0].game or size > _STATES_PER_RUN):
            yield run
            run, size = [], 0
        run.append(played)
        size += len(played.states)
    if run:
        yield run


def _from_positions(kind: type[Kind], run: list[_Played], measure: Measure | None = None) -> Kind:
    game, numbers = run[0].game, dict[str, int]()
    named = [one_name_a_seat(played.names, game.seat_names) for played in run]
    tables = [[numbers.setdefault(name, len(numbers)) for name in names] for names, _ in named]
    states, codes, seats = (
        np.concatenate([getattr(played, name)[played.moves] for played in run])
        for name in ("states", "codes", "movers")
    )
    games = np.arange(len(run)).repeat([len(played.moves) for played in run])
    parties = np.array(tables)[games]
    return kind(
        **options_at(game, states, codes, measure=measure),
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
        warnings=tuple(dict.fromkeys(line for _, lines in named for line in lines)),
    )
