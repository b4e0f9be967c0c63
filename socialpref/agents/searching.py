"""What the agents that search depth first have in common."""

from abc import abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from socialpref.agents.oriented import OrientedAgent
from socialpref.arrays import Floats
from socialpref.errors import SpecError
from socialpref.limits import MAX_DEPTH, MIB
from socialpref.rules.game import Game
from socialpref.rules.state import State
from socialpref.search.budget import Budget
from socialpref.search.method import Method
from socialpref.search.result import SearchResult
from socialpref.search.searcher import GAME_ORDER, Analysis, Searcher
from socialpref.specs import check_range

_DEFAULT_NODES = 20_000
_MAX_TABLE_MIB = 65_536
_MAX_THREADS = 256
_MAX_DEALS = 10_000
_SEEDS = 2**63


@dataclass(kw_only=True, eq=False)
class SearchingAgent(OrientedAgent):
    """An agent that looks ahead. A subclass defines ``_method``.

    Attributes:
        depth: Plies to look ahead, chance's included.
        nodes: Positions to look at for a move. With no limit at all, 20,000.
        seconds: Time for a move.
        table: The most memory for the transposition table, in MiB; 0 for no table.
        threads: Threads to share the root's moves among.
        deals: Where something is hidden, how many states to sample and search as if open.
    """

    depth: int | None = None
    nodes: int | None = None
    seconds: float | None = None
    table: float = 64
    threads: int = 1
    deals: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("depth", self.depth, 1, MAX_DEPTH)
        check_range("nodes", self.nodes, 1)
        check_range("seconds", self.seconds, 0)
        check_range("table", self.table, 0, _MAX_TABLE_MIB)
        check_range("threads", self.threads, 1, _MAX_THREADS)
        check_range("deals", self.deals, 1, _MAX_DEALS)

    @abstractmethod
    def _method(self, state: State) -> Method:
        """How to search ``state``, in which nothing is hidden any longer."""

    @property
    def _table_bytes(self) -> int:
        return int(self.table * MIB)

    def _prepare(self, game: Game) -> None:
        super()._prepare(game)
        if game.hidden and self.deals is None:
            raise SpecError(
                f"an exact search would see what {game} hides from the player: "
                "add deals=20 to search sampled deals instead, or use mcts"
            )
        budget = Budget(self.depth, self.nodes, self.seconds)
        if budget == Budget():
            budget = Budget(nodes=_DEFAULT_NODES)
        self._searcher = Searcher(game, budget, self._table_bytes, self.threads)

    def _begin(self) -> None:
        super()._begin()
        self._searcher.forget()
        self._kept: tuple[Hashable, Method] | None = None

    def _keep(self, assumptions: Hashable, make: Callable[[], Method]) -> Method:
        """The last method, and so its table, for as long as the assumptions stay the same."""
        if self._kept is None or self._kept[0] != assumptions:
            self._kept = assumptions, make()
        return self._kept[1]

    def _search(self, state: State) -> SearchResult:
        return self._analysis(state, every_move=False).result()

    def _move_values(self, state: State) -> tuple[list[str], Floats]:
        analysis = self._analysis(state, every_move=True)
        return analysis.moves(), analysis.values

    def _analysis(self, state: State, *, every_move: bool) -> Analysis:
        states = [state]
        if state.game.hidden:
            seeds = self.rng.integers(_SEEDS, size=self.deals or 1).tolist()
            states = [state.sample_hidden(state.mover, seed) for seed in seeds]
        order = int(self.rng.random() * _SEEDS) if self.seating.seeded else GAME_ORDER
        return self._searcher.run(states, self._method(states[0]), order, every_move=every_move)

    def __getstate__(self) -> dict[str, Any]:
        buffers = ("_searcher", "_kept")
        return {name: kept for name, kept in super().__getstate__().items() if name not in buffers}
