"""One name in several seats of a game. It is one player, and the seats are its *copies*."""

from collections.abc import Sequence

import numpy as np

from socialpref.base.arrays import Bools, Ints
from socialpref.base.errors import InputError, quote
from socialpref.inference.data.choices import Choices, Kind
from socialpref.inference.data.from_games import LoggedGame
from socialpref.inference.data.names import one_name_a_seat
from socialpref.inference.data.roles import COPY


def is_copy(choices: Choices) -> Bools:
    """Whether each column is the score of another seat that has the chooser's name: ``(D, m)``."""
    parties, own = choices.stored("parties"), choices.stored("own")[:, None]
    is_namesake = parties == choices.stored("player")[:, None]
    return np.asarray(is_namesake & (np.arange(parties.shape[1]) != own))


def has_copies(choices: Choices) -> bool:
    return bool(is_copy(choices).any())


def repeat_a_name(seats: Ints) -> bool:
    """Whether any row of a table of seats has a player twice."""
    ordered = np.sort(seats, axis=1)
    return bool(((ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] >= 0)).any())


def with_copy_column(choices: Kind) -> Kind:
    """Give the chooser's copies a party of their own, so that they get a weight of their own."""
    if COPY in choices.players:
        raise InputError(f"no player may be called {quote(COPY)}, which names a column")
    names = (*choices.players, COPY)
    parties = np.where(is_copy(choices), len(choices.players), choices.parties)
    return choices.replace(players=names, columns=names, parties=parties)


def as_seen_from(seat: int, names: Sequence[str]) -> list[str]:
    """Name the column that holds one seat's weight on each seat."""
    return [COPY if name == names[seat] and at != seat else name for at, name in enumerate(names)]


def with_seats_apart(choices: Kind) -> Kind:
    """Make a player of each copy, for a method that splits the seats of a game into sides."""
    tables, table = np.unique(choices.parties, axis=0, return_inverse=True)
    numbers: dict[str, int] = {}
    for row, first in zip(tables, np.unique(table, return_index=True)[1], strict=True):
        names = [choices.players[party] for party in row[row >= 0]]
        source = choices.sources[choices.game[first]] if choices.game[first] >= 0 else None
        seats = [f"seat {seat}" for seat in range(len(names))]
        apart = one_name_a_seat(
            names, source.game.seat_names if isinstance(source, LoggedGame) else seats
        )
        row[: len(names)] = [numbers.setdefault(name, len(numbers)) for name in apart]
    parties, players = tables[table], (*numbers,)
    player = parties[np.arange(len(parties)), choices.own]
    return choices.replace(players=players, columns=players, parties=parties, player=player)
