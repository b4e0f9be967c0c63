"""Socially Oriented Search, and the agents that are that search with a certain matrix."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from socialpref.agents.oriented import BelievingAgent
from socialpref.agents.searching import SearchingAgent
from socialpref.base.arrays import Floats
from socialpref.base.errors import SpecError
from socialpref.base.specs import check_range
from socialpref.rules.state import State
from socialpref.search.knowledge import Bounds
from socialpref.search.method import Method
from socialpref.search.sides import paranoid_rows
from socialpref.search.sos import Order, Rule, Shortcuts, Sos
from socialpref.search.ties import Players


@dataclass(kw_only=True, eq=False)
class MatrixAgent(SearchingAgent):
    """An agent that searches with one row for each player. A subclass defines ``_rows``.

    Attributes:
        pruning: The rule. ``none`` also turns the table off. All find the same move and vector.
        bounds: What the rule knows of the scores: the root's bounds, which stay ``fixed``; each
            node's, from what is ``banked``; or the game's list of ``outcomes`` too.
        ordering: Try moves in the ``game``'s order, or by the ``history`` heuristic.
        ties: Opponents give ties to the ``first`` move, or settle them ``against-root``.
        epsilon: Opponents take what is this near their best as a tie, settled against the root.
    """

    pruning: Rule = "auto"
    bounds: Bounds = "auto"
    ordering: Order = "auto"
    ties: Literal["first", "against-root"] = "first"
    epsilon: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("epsilon", self.epsilon, 0)
        if self.epsilon and self.pruning not in ("auto", "none"):
            raise SpecError(f"pruning={self.pruning} is unsound with epsilon; use pruning=auto")

    @abstractmethod
    def _rows(self, state: State) -> Floats:
        """The matrix to search ``state`` with: ``(players, width)``."""

    @property
    def _table_bytes(self) -> int:
        return 0 if self.pruning == "none" else super()._table_bytes

    def _method(self, state: State) -> Method:
        matrix = self._rows(state)

        def make() -> Sos:
            against_root = self.ties == "against-root" or self.epsilon > 0
            players = Players(matrix, state.mover, against_root, float(self.epsilon))
            return Sos(state.game, players, Shortcuts(self.pruning, self.bounds, self.ordering))

        return self._keep(matrix.tobytes(), make)


@dataclass(kw_only=True, eq=False)
class MaxnAgent(MatrixAgent):
    """Takes everyone else to be selfish."""

    def _rows(self, state: State) -> Floats:
        matrix = np.eye(state.game.players, state.game.width)
        matrix[state.mover] = self.own_row
        return matrix


@dataclass(kw_only=True, eq=False)
class ParanoidAgent(MatrixAgent):
    """Takes everyone else to want the opposite of what it wants."""

    def _rows(self, state: State) -> Floats:
        return paranoid_rows(self.own_row, state.game.players, state.mover)


@dataclass(kw_only=True, eq=False)
class SosAgent(MatrixAgent, BelievingAgent):
    """Takes everyone else to play by the rows that its belief gives them."""

    def _rows(self, state: State) -> Floats:
        return self.assumed_matrix()


@dataclass(kw_only=True, eq=False)
class SocialAgent(SosAgent):
    """The paper's random-preference player: it draws its row, and knows the others'."""

    row: str | Mapping[str, float] | Sequence[float] | None = "random"
    belief: str | object = "true"
