"""Socially Oriented Search, and the agents that are that search under a certain belief."""

from dataclasses import dataclass
from typing import Literal

from socialpref.agents.beliefs import Belief, Paranoid
from socialpref.agents.composed import ComposedAgent, composed_of
from socialpref.agents.depth_first import DepthFirst
from socialpref.agents.search import Viewpoint
from socialpref.base.arrays import Floats
from socialpref.base.errors import SpecError
from socialpref.base.specs import check_range
from socialpref.rules.state import State
from socialpref.search.bounds import Bounds
from socialpref.search.method import Method
from socialpref.search.sos import Order, Rule, Shortcuts, Sos
from socialpref.search.ties import Players


@dataclass(kw_only=True, eq=False)
class SosSearch(DepthFirst):
    """Maxⁿ, in which each player goes by one row.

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

    def _matrix(self, state: State, view: Viewpoint) -> Floats:
        return view.matrix()

    @property
    def _table_bytes(self) -> int:
        return 0 if self.pruning == "none" else super()._table_bytes

    def _method(self, state: State, view: Viewpoint) -> Method:
        matrix = self._matrix(state, view)

        def make() -> Sos:
            against_root = self.ties == "against-root" or self.epsilon > 0
            players = Players(matrix, state.mover, against_root, float(self.epsilon))
            return Sos(state.game, players, Shortcuts(self.pruning, self.bounds, self.ordering))

        return self._keep(matrix.tobytes(), make)


@composed_of(SosSearch, belief=Belief)
class MaxnAgent(ComposedAgent):
    """Takes everyone else to be selfish."""


@composed_of(SosSearch, belief=Paranoid)
class ParanoidAgent(ComposedAgent):
    """Takes everyone else to want the opposite of what it wants."""


@composed_of(SosSearch)
class SosAgent(ComposedAgent):
    """Takes everyone else to play by the rows that its belief gives them."""


@composed_of(SosSearch)
class SocialAgent(ComposedAgent):
    """The paper's random-preference player: it draws its row, and knows the others'."""

    row = "random"
    belief = "true"
