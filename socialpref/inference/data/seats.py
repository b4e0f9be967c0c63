"""Who sat in each game, whether a log or a table says so."""

from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.base.errors import InputError, quote
from socialpref.display.wording import some
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.from_games import LoggedGame
from socialpref.inference.data.ragged import indices_by_label
from socialpref.inference.data.renumbering import NOBODY


class Seats(NamedTuple):
    """G games of n seats each, and their D decisions.

    Attributes:
        games: Each an index into ``sources``: ``(G,)``.
        players: Who sat where, as indices into ``players``: ``(G, n)``.
        decisions: Each game's, in order.
        of_columns: For each decision, the seat whose score each column is, or -1: ``(D, m)``.
    """

    games: Ints
    players: Ints
    decisions: list[Ints]
    of_columns: Ints


def seats_of(choices: Choices, purpose: str) -> Seats:
    """A table may have a column for everyone in it. A game's players then are those who chose in
    it or whose payoff was at stake.
    """
    if not choices.among_players:
        raise InputError(f"{purpose} needs a payoff column for each player, named after them")
    if (choices.game < 0).any():
        raise InputError(f"{purpose} needs a game log, or a table with a game column")
    games = dict(indices_by_label(choices.game))
    of_columns, seated = np.full(choices.parties.shape, NOBODY), []
    for game, decisions in games.items():
        parties = choices.parties[decisions]
        if choices.is_table:
            players = np.union1d(parties[choices.spreads[decisions] > 0], choices.player[decisions])
        else:
            players = parties[0][parties[0] >= 0]
        seated.append(players)
        if len(players) != len(seated[0]):
            first, names = next(iter(games)), some([choices.players[at] for at in players])
            raise InputError(
                f"{purpose} needs games of one size, but {game_label(choices, first)} has "
                f"{len(seated[0])} players and {game_label(choices, game)} has {names}"
            )
        is_seat = parties[..., None] == players
        of_columns[decisions] = np.where(is_seat.any(axis=2), is_seat.argmax(axis=2), NOBODY)
    return Seats(
        np.array([*games], dtype=np.int64), np.array(seated), [*games.values()], of_columns
    )


def game_label(choices: Choices, game: int) -> str:
    """Where a game is in its file, or its label in a table."""
    source = choices.sources[game]
    if isinstance(source, LoggedGame):
        return str(source.record.place or f"game {game + 1}")
    return f"game {quote(source[-1] if isinstance(source, tuple) else source)}"
