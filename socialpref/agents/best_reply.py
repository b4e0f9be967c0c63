"""The Best-Reply Search agent."""

from dataclasses import dataclass

from socialpref.agents.beliefs import Belief
from socialpref.agents.composed import ComposedAgent, composed_of
from socialpref.agents.depth_first import DepthFirst
from socialpref.agents.search import Viewpoint
from socialpref.base.errors import SpecError
from socialpref.rules.game import Game
from socialpref.rules.state import State
from socialpref.search.best_reply import BestReply
from socialpref.search.method import Method


@dataclass(kw_only=True, eq=False)
class BestReplySearch(DepthFirst):
    """Best-Reply Search.

    Attributes:
        plus: BRS+, in which the other opponents make a default move rather than pass.
    """

    plus: bool = False

    def prepare(self, game: Game) -> None:
        if not self.plus and not game.kernels.give_turn:
            raise SpecError(
                f"brs makes players pass, which breaks the turn order of {game}: "
                "use brs:plus=true, which keeps it"
            )
        super().prepare(game)

    def _method(self, state: State, view: Viewpoint) -> Method:
        row = view.row
        return self._keep(
            row.tobytes(), lambda: BestReply(state.game, state.mover, row, plus=self.plus)
        )


@composed_of(BestReplySearch, belief=Belief)
class BestReplyAgent(ComposedAgent):
    """Expects, between its moves, the one move of one opponent that harms it most."""
