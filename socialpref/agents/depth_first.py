"""The keys that searches share: limits, and those of all the depth-first ones."""

from abc import abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TypeVar, cast

from socialpref.agents.search import SEEDS, Search, Viewpoint
from socialpref.base.errors import SpecError
from socialpref.base.limits import MAX_DEPTH, MIB
from socialpref.base.specs import check_range
from socialpref.rules.game import Game
from socialpref.rules.state import State
from socialpref.search.budget import Budget
from socialpref.search.method import Method
from socialpref.search.result import SearchResult
from socialpref.search.searcher import GAME_ORDER, Analysis, Searcher
from socialpref.search.sure_win import quickest_win

M = TypeVar("M", bound=Method)

_DEFAULT_NODES, _FEWEST_DEFAULT_NODES = 20_000, 2_000
_MAX_TABLE_MIB = 16_384
_MAX_THREADS = 256
_MAX_DEALS = 10_000
_STAGE_SAMPLES = 16


@dataclass(kw_only=True, eq=False)
class LimitedSearch(Search):
    """A search with limits on its work for a move. The first that is reached ends it.

    Attributes:
        depth: Plies to look ahead, chance's included.
        nodes: Positions to look at.
        seconds: Time to take.
        table: The most memory for the transposition table, in MiB; 0 for no table.
    """

    depth: int | None = None
    nodes: int | None = None
    seconds: float | None = None
    table: float = 64

    _UNCOPIED = ("_searcher", "_kept", "_view")

    def __post_init__(self) -> None:
        check_range("depth", self.depth, 1, MAX_DEPTH)
        check_range("nodes", self.nodes, 1)
        check_range("seconds", self.seconds, 0)
        check_range("table", self.table, 0, _MAX_TABLE_MIB)

    @property
    def _table_bytes(self) -> int:
        return int(self.table * MIB)


@dataclass(kw_only=True, eq=False)
class DepthFirst(LimitedSearch):
    """A depth-first search, by default to 20,000 nodes, or fewer of costly ones.

    A subclass defines ``_method``.

    Attributes:
        threads: Threads to share the root's moves among.
        deals: Where something is hidden, how many states to sample and search as if open.
        merge: Search only the first of the moves that give the same scores. It is not exact.
    """

    threads: int = 1
    deals: int | None = None
    merge: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("threads", self.threads, 1, _MAX_THREADS)
        check_range("deals", self.deals, 1, _MAX_DEALS)

    def prepare(self, game: Game) -> None:
        if game.hidden and self.deals is None:
            raise SpecError(
                f"an exact search would see what {game} hides from the player: "
                "add deals=20 to search sampled deals instead, or use mcts"
            )
        budget = Budget(self.depth, self.nodes, self.seconds)
        if budget == Budget():
            budget = Budget(nodes=max(int(_DEFAULT_NODES / game.node_cost), _FEWEST_DEFAULT_NODES))
        self._searcher = Searcher(game, budget, self._table_bytes, self.threads, self.merge)

    def begin(self, view: Viewpoint) -> None:
        self._searcher.forget()
        self._kept: tuple[Hashable, Method] | None = None

    def run(self, state: State, view: Viewpoint) -> SearchResult:
        found = self.analyse(state, view, every_move=False).result()
        return quickest_win(state, found, view.row, found.depth - 1, self.seconds)

    def analyse(self, state: State, view: Viewpoint, *, every_move: bool) -> Analysis:
        """The root's values. Unless ``every_move``, only that of the best need be exact."""
        states = [state]
        # At one ply, a game's options are means over the moves made at the same time already.
        if state.game.hidden or (state.game.simultaneous and self.depth != 1):
            seeds = view.rng.integers(SEEDS, size=self.deals or _STAGE_SAMPLES).tolist()
            states = [state.sample_hidden(state.mover, seed) for seed in seeds]
        order = int(view.rng.random() * SEEDS) if view.seating.seeded else GAME_ORDER
        method = self._method(states[0], view)
        return self._searcher.run(states, method, order, every_move=every_move)

    @abstractmethod
    def _method(self, state: State, view: Viewpoint) -> Method:
        """How to search ``state``, in which nothing is hidden any longer."""

    def _keep(self, assumptions: Hashable, make: Callable[[], M]) -> M:
        """The last method, and so its table, for as long as the assumptions stay the same."""
        if self._kept is None or self._kept[0] != assumptions:
            self._kept = assumptions, make()
        return cast(M, self._kept[1])
