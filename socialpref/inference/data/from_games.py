"""Building Choices from games whose rules we have: from logs, or from one live move."""

import os
import sys
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.base.errors import InputError, quote
from socialpref.base.limits import MAX_BROKEN_RECORDS
from socialpref.base.parallel import batched, ordered_map
from socialpref.base.specs import convert
from socialpref.inference.data.decisions import By, Kind, LoggedGame, View
from socialpref.inference.data.names import one_name_a_seat
from socialpref.inference.data.options import Measure, measures_at, options_at, relisted
from socialpref.inference.data.renumbering import concatenate
from socialpref.logs import GameRecord, Logs, Skipped, read_logs
from socialpref.logs.replay import Replay, replay_all
from socialpref.rules.game import Game
from socialpref.rules.state import State

_RECORDS_PER_BATCH = 250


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
    work = partial(
        _from_batch,
        kind,
        by=by,
        view=view,
        game=game,
        strict=strict,
        measure=measures_at if measures else None,
    )
    batches = batched(_entries(logs), _RECORDS_PER_BATCH)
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
    return replace(concatenate(parts), skipped=tuple(skipped))


def from_move(
    kind: type[Kind], state: State, move: str, players: Sequence[str] | None, game_index: int
) -> Kind:
    if not isinstance(state, State):
        raise InputError(f"expected the State in which the move was made, not {quote(state)}")
    game = state.game
    names = game.seat_names if players is None else tuple(map(str, players))
    if len(names) != game.players:
        raise InputError(f"{len(names)} players are named, but {game} has {game.players} seats")
    states, codes, movers = state.words[None], np.array([state.code(move)]), np.array([state.mover])
    choices = _from_positions(kind, game, states, codes, movers, names, game_index)
    choices.positions[:], choices.move[:] = state, -1
    return choices


def _entries(logs: Any) -> Iterator[GameRecord | Skipped]:
    if isinstance(logs, Logs):
        yield from logs.entries()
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
    parts, skipped = [], []
    for outcome in replay_all(entries, game):
        if isinstance(outcome, Skipped):
            if strict:
                raise InputError(str(outcome))
            skipped.append(outcome)
        elif len(part := _from_replay(kind, outcome, by, measure if view == "full" else None)):
            parts.append(part)
        else:
            skipped.append(Skipped(outcome.record.place, "no move that a player chose"))
    if not parts:
        return None, skipped
    choices = concatenate(parts)
    return relisted(choices, view, measure) if view == "player" else choices, skipped


def _from_replay(kind: type[Kind], played: Replay, by: By, measure: Measure | None) -> Kind:
    game, record = played.game, played.record
    # One copy of each move's name; and neither the true rows nor other keys that might hold them.
    moves = tuple(sys.intern(str(move)) for move in record.moves)
    source = LoggedGame(game, replace(record, moves=moves, orientations=None, extra={}))
    names = game.seat_names if by == "seat" else played.players
    return _from_positions(
        kind, game, played.states[:-1], played.codes, played.movers, names, source, measure
    )


def _from_positions(
    kind: type[Kind],
    game: Game,
    states: Ints,
    codes: Ints,
    movers: Ints,
    names: Sequence[str],
    source: Hashable,
    measure: Measure | None = None,
) -> Kind:
    """The decisions among some consecutive moves of one game."""
    moves = np.flatnonzero((movers >= 0) & game.is_evidence(states))
    names, warnings = one_name_a_seat(names, game.seat_names)
    seats = movers[moves]
    return kind(
        **options_at(game, states[moves], codes[moves], measure=measure),
        player=seats,
        own=seats,
        parties=np.arange(game.players)[None].repeat(len(moves), axis=0),
        game=np.zeros_like(moves),
        move=moves,
        code=codes[moves],
        positions=np.empty(len(moves), dtype=object),
        players=names,
        columns=names,
        sources=(source,),
        scoring=game.scoring,
        constant_sum=game.constant_sum is not None,
        warnings=warnings,
    )
