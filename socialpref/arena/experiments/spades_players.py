"""The lecture's Spades players. MT wants the most tricks; mOT its bid, with the fewest over."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from socialpref.agents import Agent
from socialpref.agents.oriented import OrientedAgent
from socialpref.agents.prob_maxn import ProbMaxnAgent
from socialpref.agents.soft_maxn import SoftMaxnAgent
from socialpref.agents.sos import MatrixAgent
from socialpref.base.arrays import Floats
from socialpref.base.limits import MAX_DEPTH
from socialpref.rules import Game, State

_WANTS = {"MT": "tricks", "mOT": "contract"}
_TABLE_MIB = 16


def make_player(name: str, game: Game) -> Agent:
    """From its type and its model of the others: ``MT``, ``mOT``, ``g`` (generic) or ``learns``."""
    kind, model = name.split("_")
    keys: dict[str, Any] = {"name": name, "kind": kind, "depth": MAX_DEPTH, "table": _TABLE_MIB}
    if model in _WANTS:
        return _Certain(assumed=model, **keys)
    types = [_matrix(game, each).tolist() for each in _WANTS]
    return (_Generic if model == "g" else _Learner)(types=types, **keys)


def _matrix(spades: Any, kind: str) -> Floats:
    """The rows of a table at which everyone is of one type."""
    return np.array([spades.row(_WANTS[kind], seat) for seat in range(spades.players)])


@dataclass(kw_only=True, eq=False)
class _OfAType(OrientedAgent):
    kind: str

    def _begin(self) -> None:
        super()._begin()
        self.orientation = _matrix(self.seating.game, self.kind)[self.seating.seat]


@dataclass(kw_only=True, eq=False)
class _Certain(_OfAType, MatrixAgent):
    assumed: str

    def _begin(self) -> None:
        super()._begin()
        self._assumed_rows = _matrix(self.seating.game, self.assumed)
        self._assumed_rows[self.seating.seat] = self.own_row

    def _rows(self, state: State) -> Floats:
        return self._assumed_rows


@dataclass(kw_only=True, eq=False)
class _Generic(_OfAType, SoftMaxnAgent):
    pass


@dataclass(kw_only=True, eq=False)
class _Learner(_OfAType, ProbMaxnAgent):
    pass
