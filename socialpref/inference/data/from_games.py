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
from socialpref.inference.data.choices import By, Choices, LoggedGame, View, starts_of
from socialpref.inference.data.names import one_name_a_seat
from socialpref.inference.data.option_kernels import list_options
from socialpref.inference.data.views import as_seen
from socialpref.logs import GameRecord, Logs, Skipped, read_logs
from socialpref.logs.replay import Replay, replay_all
from socialpref.rules.game import Game
from socialpref.rules.state import State

_RECORDS_PER_BATCH = 250
_OPTIONS_PER_CALL = 2**15


def from_logs(
    logs: Any,
    by: By,
    view: View,
    game: Any,
    jobs: int | None,
    scheduler: str | None,
    progress: Callable[[int], object] | None,
) -> Choices:
    by, view = convert(by, By, "by"), convert(view, View, "view")
    if isinstance(logs, str | os.PathLike):
        logs = read_logs(logs, game=game)
    strict = isinstance(logs, Logs) and logs.strict
    if isinstance(logs, Logs) and game is None:
        game = logs.game

    parts: list[Choices] = []
    skipped: list[Skipped] = []
    work = partial(_from_batch, by=by, view=view, game=game, strict=strict)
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
    return replace(Choices.concatenate(parts), skipped=tuple(skipped))


def from_move(state: State, move: str, players: Sequence[str] | None, game_index: int) -> Choices:
    if not isinstance(state, State):
        raise InputError(f"expected the State in which the move was made, not {quote(state)}")
    game = state.game
    names = game.seat_names if players is None else tuple(map(str, players))
    if len(names) != game.players:
        raise InputError(f"{len(names)} players are named, but {game} has {game.players} seats")
    states, codes, movers = state.words[None], np.array([state.code(move)]), np.array([state.mover])
    choices = _from_positions(game, states, codes, movers, names, game_index)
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
    entries: list[GameRecord | Skipped], *, by: By, view: View, game: Any, strict: bool
) -> tuple[Choices | None, list[Skipped]]:
    parts, skipped = [], []
    for outcome in replay_all(entries, game):
        if isinstance(outcome, Skipped):
            if strict:
                raise InputError(str(outcome))
            skipped.append(outcome)
        elif len(part := _from_replay(outcome, by)):
            parts.append(part)
        else:
            skipped.append(Skipped(outcome.record.place, "no move that a player chose"))
    if not parts:
        return None, skipped
    choices = Choices.concatenate(parts)
    return as_seen(choices) if view == "player" else choices, skipped


def _from_replay(played: Replay, by: By) -> Choices:
    game, record = played.game, played.record
    # One copy of each move's name; and neither the true rows nor other keys that might hold them.
    moves = tuple(sys.intern(str(move)) for move in record.moves)
    source = LoggedGame(game, replace(record, moves=moves, orientations=None, extra={}))
    names = game.seat_names if by == "seat" else played.players
    return _from_positions(game, played.states[:-1], played.codes, played.movers, names, source)


def _from_positions(
    game: Game, states: Ints, codes: Ints, movers: Ints, names: Sequence[str], source: Hashable
) -> Choices:
    """The decisions among some consecutive moves of one game."""
    moves = np.flatnonzero((movers >= 0) & game.is_evidence(states))
    names, warnings = one_name_a_seat(names, game.seat_names)
    seats = movers[moves]
    return Choices(
        **_options(game, states[moves], codes[moves]),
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


def _options(game: Game, states: Ints, codes: Ints) -> dict[str, Any]:
    count, most = len(states), game.max_branching
    sizes, chosen = np.zeros((2, count), dtype=np.int64)
    before = np.empty((count, game.width))
    room = np.empty(most, dtype=np.int64), np.empty((most, game.width)), game.new_states(1)
    step = max(1, _OPTIONS_PER_CALL // most)
    new_values = np.empty((min(step, count) * most, game.players))
    new_counts = np.empty(len(new_values))
    values, counts = [new_values[:0]], [new_counts[:0]]
    for first in range(0, count, step):
        some = slice(first, first + step)
        out = new_values, new_counts, sizes[some], chosen[some], before[some]
        with game.running():
            end = list_options(
                game.kernels, states[some], codes[some], (*room[:2], room[2][0]), out
            )
        values.append(new_values[:end].copy())
        counts.append(new_counts[:end].copy())
    return {
        "starts": starts_of(sizes),
        "values": np.concatenate(values),
        "counts": np.concatenate(counts),
        "chosen": chosen,
        "before": before[:, : game.players],
    }
