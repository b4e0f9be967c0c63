"""Games among honest players, with or without a few allies: at one table, or in a league."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from socialpref.base.errors import SpecError
from socialpref.comparison.honest.players import Player, Pool
from socialpref.comparison.playing import play_game, typical_spread
from socialpref.logs import GameRecord
from socialpref.rules import Game, make_game

_FEWEST_SEATS = 3
_MATCHMAKING_NOISE = 0.1  # in slip rate
_PLAYERS, _SEATING, _GAMES = range(3)  # Separate streams from the one seed


class Simulated(NamedTuple):
    """Games, and apart from them the truth about their players."""

    records: list[GameRecord]
    players: list[Player]

    @property
    def allies(self) -> set[frozenset[str]]:
        return {frozenset((each.name, each.ally)) for each in self.players if each.ally}


def simulate_table(
    game: Any, games: int, seed: int | Sequence[int], *, allied: bool = False, pool: Pool = "usual"
) -> Simulated:
    """The same players for so many ``games``, in seats that are drawn for each.

    A seed gives the same players whether ``allied`` or not, and the same first games however many
    follow.

    Args:
        game: A game or its spec.
        allied: Two of the players, neither of them ``random``, add 0.7 on each other's score.
        pool: With ``held out``, every second player has a style of that pool.
    """
    game, seeds = make_game(game), np.atleast_1d(seed).tolist()
    players = _draw_players(game, game.players, 1, pool, seeds)
    if allied:
        players[:2] = _ally(*players[:2])
    return _play(game, players, [range(game.players)] * games, seeds)


def simulate_league(
    game: Any,
    rounds: int,
    seed: int,
    *,
    size: int = 200,
    pairs: int = 5,
    shared: int | None = None,
    pool: Pool = "usual",
) -> Simulated:
    """Each round, players sit with others who slip about as often. Any left over sit it out.

    As many honest pairs as allied ones seek each other out, so meeting often gives nobody away.

    Args:
        size: Players in all.
        pairs: How many pairs are allied.
        shared: In how many of the ``rounds`` such pairs sit together on purpose; by default all.
    """
    game = make_game(game)
    if size < max(4 * pairs, game.players):
        raise SpecError(f"{size} players are too few for a league with {pairs} allied pairs")
    players = _draw_players(game, size, pairs, pool, [seed])
    for first in range(0, 2 * pairs, 2):
        players[first : first + 2] = _ally(*players[first : first + 2])
    rng = np.random.default_rng([seed, _SEATING, 1])
    slips = np.array([player.slip for player in players])
    tables: list[list[int]] = []
    for is_shared in rng.permutation(rounds) < (rounds if shared is None else shared):
        coupled = 4 * pairs if is_shared else 0
        parties = [[first, first + 1] for first in range(0, coupled, 2)]
        parties += [[single] for single in range(coupled, size)]
        skills = [rng.normal(slips[party].mean(), _MATCHMAKING_NOISE) for party in parties]
        tables += _fill_tables((parties[at] for at in np.argsort(skills)), game.players)
    return _play(game, players, tables, [seed])


def _draw_players(game: Game, count: int, pairs: int, pool: Pool, seeds: list[int]) -> list[Player]:
    """The first ``pairs`` pairs are able to ally. Names say nothing of a place in the list."""
    if game.players < _FEWEST_SEATS:
        raise SpecError(f"favouring one rival over another takes three seats, and {game} has fewer")
    rng = np.random.default_rng([*seeds, _PLAYERS])
    spread = typical_spread(game, rng)
    names = [f"player {number + 1}" for number in rng.permutation(count)]
    players: list[Player] = []
    while (place := len(players)) < count:
        player = Player.draw(names[place], "usual" if place % 2 else pool, spread, rng)
        if player.can_ally or place >= 2 * pairs:
            players.append(player)
    return players


def _ally(first: Player, second: Player) -> tuple[Player, Player]:
    return replace(first, ally=second.name), replace(second, ally=first.name)


def _fill_tables(parties: Iterable[list[int]], seats: int) -> Iterator[list[int]]:
    """Each party takes the first table that has room for it."""
    waiting: list[list[int]] = []
    for party in parties:
        table = next((each for each in waiting if len(each) + len(party) <= seats), None)
        if table is None:
            waiting.append(table := [])
        table += party
        if len(table) == seats:
            waiting.remove(table)
            yield table


def _play(
    game: Game, players: list[Player], tables: Iterable[Sequence[int]], seeds: list[int]
) -> Simulated:
    rng = np.random.default_rng([*seeds, _SEATING])
    agents = [player.agent(game) for player in players]
    records = []
    for number, table in enumerate(tables):
        seated = {players[at].name: agents[at] for at in rng.permutation(table)}
        streams = ([*seeds, _GAMES, number, stream] for stream in (1, 2))
        # A style has no fixed row, so the rows of the other agents would be half a truth.
        records.append(replace(play_game(game, seated, *streams), orientations=None))
    return Simulated(records, players)
