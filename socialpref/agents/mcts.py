"""The Monte Carlo tree search agent."""

from dataclasses import dataclass

from socialpref.agents.composed import ComposedAgent, composed_of
from socialpref.agents.depth_first import LimitedSearch
from socialpref.agents.search import SEEDS, Viewpoint
from socialpref.base.specs import check_range
from socialpref.rules.game import Game
from socialpref.rules.state import State
from socialpref.search.budget import Budget, within_memory
from socialpref.search.mcts import Mcts, Policy
from socialpref.search.result import SearchResult

_DEFAULT_SIMULATIONS = 1_000


@dataclass(kw_only=True, eq=False)
class MctsSearch(LimitedSearch):
    """Multi-player UCT.

    ``depth`` cuts a simulation short, ``nodes`` counts the moves of all simulations, and ``table``
    caps the memory of the tree.

    Attributes:
        simulations: Simulations for a move. Without this, ``nodes`` or ``seconds``, 1,000.
        exploration: UCB's constant, for utilities scaled to [0, 1].
        greed: The share of play-out moves that are the best a ply ahead, rather than random.
    """

    simulations: int | None = None
    exploration: float = 0.7
    greed: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("simulations", self.simulations, 1)
        check_range("exploration", self.exploration, 0)
        check_range("greed", self.greed, 0, 1)

    def prepare(self, game: Game) -> None:
        budget = Budget(self.depth, self.nodes, self.seconds)
        simulations = self.simulations or (None if budget.can_run_out else _DEFAULT_SIMULATIONS)
        policy = Policy(self.exploration, self.greed)
        with within_memory():
            self._searcher = Mcts(game, budget, simulations, policy, self._table_bytes)

    def run(self, state: State, view: Viewpoint) -> SearchResult:
        return self._searcher.run(state, view.matrix(), int(view.rng.integers(SEEDS)))


@composed_of(MctsSearch)
class MctsAgent(ComposedAgent):
    """Simulates games in which each player goes by the row that the belief gives it."""
