"""Replaying records under the rules. No logged move is used before it has passed here."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.base.errors import IllegalMoveError, InputError, quote
from socialpref.base.limits import MAX_GAME_LENGTH
from socialpref.files.places import Skipped
from socialpref.files.spelling import tidy
from socialpref.logs.reading import Logs
from socialpref.logs.record import GameRecord
from socialpref.logs.rulebook import Rulebook
from socialpref.rules import calls
from socialpref.rules.game import Game
from socialpref.rules.jit import kernel
from socialpref.rules.kernels import OVER, Kernels
from socialpref.rules.state import State

_UNREADABLE = -(2**63)  # No game has this code.


@dataclass(frozen=True, slots=True, eq=False)
class Replay:
    """A record whose every move is legal.

    Attributes:
        states: The position before each move, and the last: ``(moves + 1, state_size)``.
        codes: Each move's code.
        movers: Who made each move: a seat, or ``CHANCE``.
        nearest: The code of the listed move that each counts as.
    """

    record: GameRecord
    game: Game
    states: Ints
    codes: Ints
    movers: Ints
    nearest: Ints

    @property
    def players(self) -> tuple[str, ...]:
        """Names by seat. A seat without one goes by its own."""
        given = self.record.players or [""] * self.game.players
        return tuple(
            tidy(name) or seat for name, seat in zip(given, self.game.seat_names, strict=True)
        )

    def state(self, moves_made: int) -> State:
        return State._wrap(self.game, self.states[moves_made])


def replay_all(
    logs: Iterable[GameRecord | Skipped], game: Any = None
) -> Iterator[Replay | Skipped]:
    """Replay each record. One that breaks the rules is skipped, unless ``logs`` is strict."""
    strict = False
    if isinstance(logs, Logs):
        game, strict, logs = logs.game if game is None else game, logs.strict, logs.entries()
    game_of = Rulebook(game).game_of
    for entry in logs:
        outcome = entry if isinstance(entry, Skipped) else _replay_or_skip(entry, game_of)
        if strict and isinstance(outcome, Skipped):
            raise InputError(str(outcome))
        yield outcome


def replay(record: GameRecord, game: Any = None) -> Replay:
    """Replay one record, or raise ``InputError``."""
    return _sound(_replay_or_skip(record, Rulebook(game).game_of))


def replay_again(record: GameRecord, game: Game) -> Replay:
    """As :func:`replay`, under the very game of an earlier replay, which need not be made anew."""
    return _sound(_replay_or_skip(record, lambda _: game))


def _sound(outcome: Replay | Skipped) -> Replay:
    if isinstance(outcome, Skipped):
        raise InputError(str(outcome))
    return outcome


def _replay_or_skip(record: GameRecord, game_of: Callable[[GameRecord], Game]) -> Replay | Skipped:
    try:
        game = game_of(record)
        states = _room_with_start(record, game)
    except InputError as error:
        return Skipped(record.place, str(error))

    read = map(game.move_code, map(str, record.moves))
    codes = np.array([_UNREADABLE if code is None else code for code in read], dtype=np.int64)
    movers, nearest = np.empty((2, len(codes)), dtype=np.int64)
    legal = np.empty(game.max_branching, dtype=np.int64)
    played = 0
    while True:
        with game.running():
            played = _play_while_legal(game.kernels, states, codes, played, movers, nearest, legal)
        if played == len(codes):
            seated = _seat_players(record, game, movers) if record.moved_by else record
            if isinstance(seated, Skipped):
                return seated
            return Replay(seated, game, states, codes, movers, nearest)
        try:  # The move may only be spelled oddly. If not, this says what is wrong with it.
            codes[played] = State._wrap(game, states[played]).code(record.moves[played])
        except IllegalMoveError as error:
            return Skipped(record.place, str(error), move=played + 1)


def _seat_players(record: GameRecord, game: Game, movers: Ints) -> GameRecord | Skipped:
    """Work out who sits where from who made each move."""
    is_seated = len(record.players or ()) == game.players
    players = [*(record.players or ())] if is_seated else [""] * game.players
    for move, (seat, name) in enumerate(zip(movers.tolist(), record.moved_by or (), strict=False)):
        if seat >= 0 and name:
            players[seat] = players[seat] or name
            if name != players[seat] and _loosely(name) != _loosely(players[seat]):
                cause = f"{quote(name)} moves, but it is the turn of {quote(players[seat])}"
                return Skipped(record.place, cause, move=move + 1)
    return replace(record, players=players)


def _loosely(name: str) -> list[str]:
    return tidy(name).casefold().split()


def _room_with_start(record: GameRecord, game: Game) -> Ints:
    if len(record.moves) > MAX_GAME_LENGTH:
        raise InputError(f"more than {MAX_GAME_LENGTH:,} moves")
    if record.players and not record.moved_by and len(record.players) != game.players:
        raise InputError(
            f"{len(record.players)} players are named, but {game} has {game.players} seats; "
            'a record sets that in "options"'
        )
    states = game.new_states(len(record.moves) + 1)
    game.write_start({} if record.setup is None else record.setup, states[0])
    return states


@kernel
def _play_while_legal(
    game: Kernels, states: Ints, codes: Ints, played: int, movers: Ints, nearest: Ints, legal: Ints
) -> int:
    """Go on from move ``played``, filling in the arrays. Returns how many moves are now made."""
    for index in range(played, len(codes)):
        movers[index] = calls.mover(game, states[index])
        found = False
        if movers[index] != OVER:
            nearest[index] = calls.nearest_move(game, states[index], codes[index])
            for option in range(calls.moves(game, states[index], legal)):
                found |= legal[option] == nearest[index]
        if not found:
            return index
        calls.play(game, states[index], codes[index], states[index + 1])
    return len(codes)
