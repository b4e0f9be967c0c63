"""A fit's decisions, a shard of whole players at a time.

A player's fit needs only their own decisions and a few shared figures, which a sample gives. So
no step needs all of a league at once, and its decisions may as well be on disk.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from socialpref.base.arrays import Floats, Ints
from socialpref.base.parallel import shared_map
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.copies import repeat_a_name
from socialpref.inference.data.drawing import chances, name_keys
from socialpref.inference.data.history import standings_at
from socialpref.inference.data.meetings import shared_games
from socialpref.inference.data.memory import Shelf
from socialpref.inference.data.options import is_measured
from socialpref.inference.data.ragged import rows_of, starts_of

Rescore: TypeAlias = Callable[[Choices], Choices]

SHARD_SIZE = 30_000  # decisions
PIECE_SIZE = 30_000  # decisions
SAMPLE_SIZE = 80_000  # decisions

_OVERHEAD = 100  # A player costs about as much as so many decisions, before making any.
_ENOUGH_PLAYERS = 64  # The busiest leave room in a sample for this many.
_RESCORED_AT_ONCE = 10_000  # decisions


class Visits(NamedTuple):
    """The games in which some players moved, how often they did, and who sat there: ``(G, m)``."""

    games: Ints
    decisions: Ints
    parties: Ints


class Shards(ABC):
    """The decisions of P players. Any part of them keeps the whole's names and numbers.

    Attributes:
        shard_size: About how many decisions make a shard. No result depends on it.
        piece_size: Likewise for a piece of a giant. Its tests of names depend on it slightly.
        shelf: Where results are kept beside the decisions, if those are in a cache.
    """

    shard_size: int = SHARD_SIZE
    piece_size: int = PIECE_SIZE
    shelf: Shelf | None = None

    @property
    @abstractmethod
    def players(self) -> tuple[str, ...]: ...

    @property
    @abstractmethod
    def decisions(self) -> Ints:
        """How many each player made: ``(P,)``."""

    @property
    @abstractmethod
    def games(self) -> int: ...

    @property
    @abstractmethod
    def free(self) -> int:
        """How many of the decisions had more than one legal move."""

    @property
    @abstractmethod
    def marks(self) -> NDArray[np.integer]:
        """A number for each piece of the data, such as a game. Data that have grown keep theirs."""

    @property
    @abstractmethod
    def fingerprints(self) -> NDArray[np.integer]:
        """For each player, a number that changes with their decisions: ``(P,)``."""

    @abstractmethod
    def load(
        self,
        players: Ints,
        *,
        standings: bool = False,
        shares: Floats | None = None,
        games: Ints | None = None,
    ) -> Choices:
        """Return the decisions of some players, in order of time.

        Args:
            standings: Whether to fill in ``Choices.standings``.
            shares: For each of all P players, the share of their games to keep, by ``chances``.
            games: The only games to keep, in order.
        """

    @abstractmethod
    def loader(
        self, players: Ints, *, standings: bool = False, games: Ints | None = None
    ) -> Callable[[], Choices]:
        """As :meth:`load`, but for a worker to call. It needs none of the games' records."""

    @abstractmethod
    def visits(self, players: Ints) -> Visits:
        """List the games of some players, in order."""

    @abstractmethod
    def whole(self) -> Choices:
        """Return all the decisions, for a method that needs them at once."""

    @abstractmethod
    def in_runs(self) -> Iterator[Choices]:
        """Yield all the decisions in order, some whole games at a time."""

    @abstractmethod
    def span(self, decisions: range) -> "Shards":
        """Return a stretch of the decisions. A long one on disk is widened to whole games."""

    @abstractmethod
    def rescored(self, rescore: Rescore) -> "Shards":
        """Return the same decisions with other scores."""

    @abstractmethod
    def followed_by(self, later: Sequence["Shards"]) -> "Shards":
        """Return these decisions and then some more."""

    @abstractmethod
    def shared_games(self, first: Ints, second: Ints) -> Ints:
        """Count the games that each of some pairs shared. They must all have met."""

    @cached_property
    def has_copies(self) -> bool:
        """Whether a name fills several seats of some game."""
        whole = self.whole()
        return whole.among_players and repeat_a_name(whole.stored("parties"))

    def new_shelf(self) -> Shelf:
        """Make room for the results of one fit, which has no cache."""
        return {}

    def __len__(self) -> int:
        return int(self.decisions.sum())

    @cached_property
    def movers(self) -> Ints:
        """The players who made a decision."""
        return np.flatnonzero(self.decisions)

    @cached_property
    def sample(self) -> Choices:
        """Enough of the decisions to learn what all the players share; all, if they are few."""
        return self.drawn(SAMPLE_SIZE)

    def drawn(self, size: int, *, among: Ints | None = None, standings: bool = False) -> Choices:
        """Draw players, with about ``size`` decisions in all. More games change the draw little."""
        players = self.movers if among is None else np.intersect1d(among, self.movers)
        if self.decisions[players].sum() <= size:
            is_whole = len(players) == len(self.movers) and not standings
            return self.whole() if is_whole else self.load(players, standings=standings)
        quota = size / min(len(players), _ENOUGH_PLAYERS)
        shares = quota / self.decisions.clip(quota)
        players = self._shuffled(players)
        expected = np.cumsum((shares * self.decisions)[players])
        return self.load(
            players[: expected.searchsorted(size) + 1], standings=standings, shares=shares
        )

    def cut(self, players: Ints, effort: int = 1) -> list[Ints]:
        """Share some players out among shards. More ``effort`` a decision makes smaller ones."""
        players = self._shuffled(players)
        costs = effort * (self.decisions[players] + _OVERHEAD)
        shard = (costs.cumsum() - costs) // self.shard_size
        shards = np.split(players, np.flatnonzero(np.diff(shard)) + 1)
        return [np.sort(each) for each in shards if len(each)]

    def _shuffled(self, players: Ints) -> Ints:
        return players[np.argsort(self._keys[players])]

    @cached_property
    def _keys(self) -> NDArray[np.uint64]:
        return name_keys(self.players)


@dataclass(eq=False)
class InMemory(Shards):
    """Shards of some ``Choices``. They only ever grow at the end, so counting tells a change."""

    choices: Choices
    shard_size: int = SHARD_SIZE
    piece_size: int = PIECE_SIZE

    def __len__(self) -> int:
        return len(self.choices)

    @property
    def players(self) -> tuple[str, ...]:
        return self.choices.players

    @cached_property
    def decisions(self) -> Ints:
        return np.bincount(self.choices.stored("player"), minlength=len(self.players))

    @property
    def games(self) -> int:
        return self.choices.games

    @property
    def free(self) -> int:
        return int(self.choices.is_free.sum())

    @property
    def marks(self) -> Ints:
        return np.arange(len(self))

    @property
    def fingerprints(self) -> Ints:
        return self.decisions

    def load(
        self,
        players: Ints,
        *,
        standings: bool = False,
        shares: Floats | None = None,
        games: Ints | None = None,
    ) -> Choices:
        whole = self.choices
        at = self._made_by(players) if games is None else self._made_in(games, players)
        if shares is not None:
            at = at[chances(whole.groups[at]) < shares[whole.player[at]]]
        part = whole if len(at) == len(whole) else whole[at]
        if standings and not (whole.is_table or whole.standings):
            return part.replace(standings=standings_at(whole, at))
        return part

    def loader(
        self, players: Ints, *, standings: bool = False, games: Ints | None = None
    ) -> Callable[[], Choices]:
        part = self.load(players, standings=standings, games=games)
        if len(part) == len(self):  # One shard is worked on here, so it need not travel light.
            return partial(_itself, part)
        return partial(_itself, part.replace(sources=range(len(part.sources)), skipped=()))

    def visits(self, players: Ints) -> Visits:
        whole, at = self.choices, self._made_by(players)
        games, first, decisions = np.unique(whole.game[at], return_index=True, return_counts=True)
        return Visits(games, decisions, whole.stored("parties")[at[first]].astype(np.int64))

    def whole(self) -> Choices:
        return self.choices

    def in_runs(self) -> Iterator[Choices]:
        yield self.choices

    def span(self, decisions: range) -> "InMemory":
        if len(decisions) == len(self):
            return self
        return replace(self, choices=self.choices[decisions.start : decisions.stop])

    def rescored(self, rescore: Rescore) -> "InMemory":
        """Every measure after every move would fill the memory, so batches keep only scores."""
        whole, firsts = self.choices, range(0, len(self), _RESCORED_AT_ONCE)
        if is_measured(whole) or len(firsts) < 2:
            return replace(self, choices=rescore(whole))

        def batches() -> Iterator[Choices]:
            for first in firsts:
                part = whole[first : first + _RESCORED_AT_ONCE]
                games, numbers = np.unique(part.game, return_inverse=True)
                yield part.replace(game=numbers, sources=tuple(whole.sources[at] for at in games))

        joined = Choices.concatenate([*shared_map(rescore, batches(), len(firsts))])
        joined = joined.replace(game=whole.game, sources=whole.sources, skipped=whole.skipped)
        return replace(self, choices=joined)

    def followed_by(self, later: Sequence[Shards]) -> Shards:
        parts = [self.choices, *(each.whole() for each in later)]
        return replace(self, choices=Choices.concatenate(parts))

    def shared_games(self, first: Ints, second: Ints) -> Ints:
        return shared_games(self.choices, first, second)

    def _made_by(self, players: Ints) -> Ints:
        each = (self._of_player[player] for player in players)
        return np.sort(np.concatenate([np.empty(0, np.int64), *each]))

    def _made_in(self, games: Ints, players: Ints) -> Ints:
        starts, in_order = self._by_game
        at = np.sort(in_order[rows_of(starts, games)])
        return at[np.isin(self.choices.stored("player")[at], players)]

    @cached_property
    def _by_game(self) -> tuple[Ints, Ints]:
        game = self.choices.game
        return starts_of(np.bincount(game)), np.argsort(game, kind="stable")

    @cached_property
    def _of_player(self) -> dict[int, Ints]:
        return dict(self.choices.by_player())


def _itself(choices: Choices) -> Choices:
    return choices
