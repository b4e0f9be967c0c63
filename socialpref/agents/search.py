"""The part of an agent that finds its moves."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from socialpref.agents.beliefs import Belief, Learned
from socialpref.agents.rows import Row
from socialpref.agents.seating import Seating
from socialpref.base.arrays import Floats
from socialpref.rules.game import Game
from socialpref.rules.state import State
from socialpref.search.result import SearchResult

if TYPE_CHECKING:
    from socialpref.inference import PlayerModels

SEEDS = 2**63


class Viewpoint:
    """What a search may know of its agent, for one game.

    Attributes:
        seating: The ``game``, the agent's ``seat`` and the ``players``' names.
        rng: The source of all chance, so that a match repeats from its seed.
        learns: Whether the agent's belief is learned during play, rather than given.
    """

    def __init__(self, seating: Seating, rng: np.random.Generator, row: Row, belief: Belief):
        self.seating, self.rng, self.learns = seating, rng, isinstance(belief, Learned)
        self._row, self._belief = row, belief

    @property
    def row(self) -> Floats:
        """The agent's weight on each score: ``(width,)``."""
        row = np.zeros(self.seating.game.width)
        row[: len(self._row.weights)] = self._row.weights
        return row

    def matrix(self) -> Floats:
        """Everyone's row as the agent now sees it, its own included: ``(players, width)``."""
        return self._belief.matrix(self.row)

    def models(self, count: int) -> "PlayerModels":
        """Draws from the belief of how everyone plays. Rows are ``(count, players, width)``."""
        return self._belief.models(self.row, count, self.rng)


@dataclass(kw_only=True, eq=False)
class Search(ABC):
    """A way to choose a move: a dataclass whose fields are its keys. A subclass defines ``run``.

    ``make_agent`` turns the class into an agent, adding the keys of a row and of a belief.
    """

    _UNCOPIED: ClassVar[tuple[str, ...]] = ()  # Buffers, which a copy allocates anew

    def prepare(self, game: Game) -> None:  # noqa: B027
        """Refuse a game that does not suit, and allocate for one that does."""

    def begin(self, view: Viewpoint) -> None:  # noqa: B027
        """Start one playing of the prepared game."""

    def observe(self, state: State, move: str) -> None:  # noqa: B027
        """See ``move`` made in ``state``, by anyone."""

    def finish(self) -> None:  # noqa: B027
        """See the game end."""

    @abstractmethod
    def run(self, state: State, view: Viewpoint) -> SearchResult:
        """Choose a move. Whatever the mover cannot see has been drawn afresh in ``state``."""

    def __getstate__(self) -> dict[str, Any]:
        return {name: kept for name, kept in vars(self).items() if name not in self._UNCOPIED}
