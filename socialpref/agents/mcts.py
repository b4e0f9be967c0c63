"""The Monte Carlo tree search agent."""

from dataclasses import dataclass

import numpy as np

from socialpref.agents.composed import ComposedAgent, composed_of
from socialpref.agents.depth_first import LimitedSearch
from socialpref.agents.search import SEEDS, Viewpoint
from socialpref.base.specs import check_range
from socialpref.rules.game import Game
from socialpref.rules.state import State
from socialpref.search.budget import Budget, within_memory
from socialpref.search.mcts import Mcts, Policy
from socialpref.search.result import SearchResult
from socialpref.search.sure_win import quickest_win

_DEFAULT_SIMULATIONS = 1_000
_DEFAULT_GUIDED_NODES = 2_000_000  # Where an option costs what Quoridor's does
_LONGEST_RANDOM_PLAYOUT = 80  # A hand of cards, with its passes or bids, is within this.
_GUIDED_GREED, _GUIDED_ROUNDS, _GUIDED_WIDENING = 0.9, 2, 0.5


@dataclass(kw_only=True, eq=False)
class MctsSearch(LimitedSearch):
    """Multi-player UCT: plain near the end of a game, and guided by the evaluation before that.

    ``depth`` cuts a simulation short, and ``table`` caps the memory of the tree.

    Attributes:
        simulations: Simulations for a move. Without this, ``nodes`` or ``seconds``, 1,000.
        exploration: UCB's constant, for utilities scaled to [0, 1].
        greed: The share of play-out moves that are the best a ply ahead, rather than random.
        widening: A node of n visits has 1 + widening × √n children; at 0, all its moves.
    """

    simulations: int | None = None
    exploration: float = 0.7
    greed: float | None = None
    widening: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("simulations", self.simulations, 1)
        check_range("exploration", self.exploration, 0)
        check_range("greed", self.greed, 0, 1)
        check_range("widening", self.widening, 0)

    def prepare(self, game: Game) -> None:
        simulations = self.simulations if self._is_limited else _DEFAULT_SIMULATIONS
        with within_memory():
            self._searcher = Mcts(game, simulations, self.nodes, self._table_bytes)

    def run(self, state: State, view: Viewpoint) -> SearchResult:
        game, nodes = state.game, self.nodes
        greed, plies, widening = 0.0, game.max_length, 0.0
        if _needs_guidance(state):
            greed, plies, widening = _GUIDED_GREED, _GUIDED_ROUNDS * game.players, _GUIDED_WIDENING
            nodes = nodes if self._is_limited else round(_DEFAULT_GUIDED_NODES / game.node_cost)
        policy = Policy(
            exploration=self.exploration,
            greed=greed if self.greed is None else self.greed,
            horizon=self.depth or plies,
            widening=widening if self.widening is None else self.widening,
        )
        budget = Budget(nodes=nodes, seconds=self.seconds)
        seed = int(view.rng.integers(SEEDS))
        found = self._searcher.run(state, view.matrix(), policy, budget, seed)
        return quickest_win(state, found, view.row, max(found.depth, 1), self.seconds)

    @property
    def _is_limited(self) -> bool:
        return (self.simulations, self.nodes, self.seconds) != (None, None, None)


def _needs_guidance(state: State) -> bool:
    """Random moves tell little about a long game, so its evaluation must, if that says anything."""
    left = state.game.moves_left(state.game.horizon(state))
    is_long = left is None or left > _LONGEST_RANDOM_PLAYOUT
    return is_long and bool(np.ptp(state.options()[1], axis=0).any())


@composed_of(MctsSearch)
class MctsAgent(ComposedAgent):
    """Simulates games in which each player goes by the row that the belief gives it."""
