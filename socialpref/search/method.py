"""What a depth-first search must supply. ``Searcher`` does the rest."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.rules.game import Game
from socialpref.rules.state import State
from socialpref.search.stack import Stack
from socialpref.search.transpositions import TranspositionTable

T = TypeVar("T")


@dataclass
class Workspace:
    """One thread's buffers."""

    game: Game
    stack: Stack
    _extras: dict[Any, Any] = field(default_factory=dict)

    @property
    def root_values(self) -> Floats:
        return np.asarray(self.stack.values[0])

    def extra(self, allocate: Callable[[Game, Stack], T]) -> T:
        """A method's own buffers, allocated when they are first asked for."""
        if allocate not in self._extras:
            self._extras[allocate] = allocate(self.game, self.stack)
        buffers: T = self._extras[allocate]
        return buffers

    def forget(self) -> None:
        """Drop those buffers, with whatever they have learned."""
        self._extras.clear()


class Job(NamedTuple):
    """One search to one depth. The root and its moves are already on the workspace's stack."""

    state: State
    workspace: Workspace
    table: TranspositionTable
    meter: Ints
    depth: int
    every_move: bool


class Method(ABC):
    """A way to value the moves of ``seat``, who then takes the first that ``row`` likes best.

    A method never changes, and what a table holds is good for that one method only.
    """

    def __init__(self, game: Game, seat: int, row: Floats) -> None:
        self.game, self.seat, self.row = game, seat, row
        self.value_size = game.width
        self.branching = game.max_branching

    @abstractmethod
    def fill(self, job: Job) -> Floats:
        """Search, and return the value of each of the root's moves, which begins with the scores.

        Unless ``job.every_move``, a move that is shown not to be the choice may get NaN.
        """
