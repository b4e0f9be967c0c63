"""Socially Oriented Search, and the agents that are that search with a certain matrix."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from socialpref.agents.oriented import BelievingAgent
from socialpref.agents.searching import SearchingAgent
from socialpref.arrays import Floats
from socialpref.rules.state import State
from socialpref.search.method import Method
from socialpref.search.plain import Plain
from socialpref.search.ties import Players


@dataclass(kw_only=True, eq=False)
class MatrixAgent(SearchingAgent):
    """An agent that searches with one row for each player. A subclass defines ``_rows``."""

    pruning: Literal["auto", "none"] = "auto"

    @abstractmethod
    def _rows(self, state: State) -> Floats:
        """The matrix to search ``state`` with: ``(players, width)``."""

    @property
    def _table_bytes(self) -> int:
        return 0 if self.pruning == "none" else super()._table_bytes

    def _method(self, state: State) -> Method:
        players = Players(self._rows(state), state.mover)
        return self._keep(players.matrix.tobytes(), lambda: Plain(state.game, players))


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
        matrix = np.tile(-self.own_row, (state.game.players, 1))
        matrix[state.mover] = self.own_row
        return matrix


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
