"""The lecture's Spades players. MT wants the most tricks; mOT its bid, with the fewest over."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from socialpref.agents import Agent
from socialpref.agents.beliefs import Belief
from socialpref.agents.composed import ComposedAgent, composed_of
from socialpref.agents.prob_maxn import ProbMaxnAgent, ProbMaxnSearch
from socialpref.agents.rows import Row
from socialpref.agents.seating import Seating
from socialpref.agents.soft_maxn import SoftMaxnSearch
from socialpref.agents.sos import SosSearch
from socialpref.base.arrays import Floats
from socialpref.base.limits import MAX_DEPTH
from socialpref.rules import Game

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
class _RowOfType(Row):
    kind: str

    def begin(self, seating: Seating, rng: np.random.Generator, given: Floats | None) -> None:
        super().begin(seating, rng, _matrix(seating.game, self.kind)[seating.seat])


class _AllOfType(Belief):
    def __init__(self, assumed: str) -> None:
        self._assumed = assumed

    def _rows(self) -> Floats:
        return _matrix(self._seating.game, self._assumed)


@composed_of(SosSearch, _RowOfType, _AllOfType)
class _Certain(ComposedAgent):
    pass


@composed_of(SoftMaxnSearch, _RowOfType)
class _Generic(ComposedAgent):
    pass


@composed_of(ProbMaxnSearch, _RowOfType)
class _Learner(ProbMaxnAgent):
    pass
