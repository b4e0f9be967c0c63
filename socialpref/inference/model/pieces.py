"""A *giant* is a group with too many decisions to hold, such as a bot, or everyone pooled.

It is worked on in *pieces*: runs of whole games, whose results add up.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from typing import Any, Self, TypeVar

import numpy as np

from socialpref.base.arrays import Bools, Ints
from socialpref.base.parallel import shared_map
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.drawing import chances
from socialpref.inference.data.shards import Shards, Visits
from socialpref.inference.model.matrix import ModelMatrix

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Pieces:
    """The decisions of some players in some of their games.

    Attributes:
        build: Makes the matrix of any of those decisions.
        standings: Whether the matrices have ``Choices.standings``.
    """

    shards: Shards
    players: Ints
    visits: Visits
    build: Callable[[Choices], ModelMatrix]
    standings: bool

    @cached_property
    def cut(self) -> list[Ints]:
        """Each piece's games. Later games change only the last piece."""
        games, decisions, _ = self.visits
        piece = (decisions.cumsum() - decisions) // self.shards.piece_size
        return np.split(games, np.flatnonzero(np.diff(piece)) + 1)

    def among(self, is_kept: Bools) -> Self:
        """Return the pieces of only some of the ``visits``."""
        return replace(self, visits=Visits._make(each[is_kept] for each in self.visits))

    def drawn(self, among: Bools | bool = True) -> Bools:
        """Mark about a piece's worth of the ``visits``, spread evenly over some or all of them."""
        games, decisions, _ = self.visits
        share = self.shards.piece_size / decisions.sum(where=among)
        return np.asarray(among & (chances(games) < share))

    def choices(self) -> Choices:
        """Load all these decisions at once."""
        return self.shards.load(self.players, standings=self.standings, games=self.visits.games)

    def matrix(self) -> ModelMatrix:
        """Build the matrix of all these decisions at once."""
        return self.build(self.choices())

    def map(
        self, work: Callable[..., Result], *given: Iterable[Any], only: list[int] | None = None
    ) -> Iterator[Result]:
        """Run ``work`` on the workers, with each piece's matrix and its item of all ``given``."""
        cut = self.cut if only is None else [self.cut[piece] for piece in only]
        return self.map_games(work, cut, *given)

    def map_games(
        self, work: Callable[..., Result], cut: list[Ints], *given: Iterable[Any]
    ) -> Iterator[Result]:
        """As :meth:`map`, over any sets of games."""
        loader = partial(self.shards.loader, self.players, standings=self.standings)
        tasks = zip((loader(games=games) for games in cut), *given, strict=True)
        return shared_map(partial(_on_piece, self.build, work), tasks, len(cut))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Giant(ModelMatrix):
    """The matrix of a sample of one group's decisions, with the ``pieces`` that hold them all."""

    pieces: Pieces

    @classmethod
    def of(cls, pieces: Pieces) -> Self:
        sample = pieces.among(pieces.drawn()).matrix()
        giant = cls(**{at.name: sample.stored(at.name) for at in fields(sample)}, pieces=pieces)
        vars(giant)["twin_seats"] = sample.twin_seats
        return giant.in_units(sample.units)


def _on_piece(
    build: Callable[[Choices], ModelMatrix], work: Callable[..., Result], task: tuple[Any, ...]
) -> Result:
    load, *given = task
    return work(build(load()), *given)
