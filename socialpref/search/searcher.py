"""What the depth-first searches share: buffers, limits, deepening, sampled deals and threads."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.base.errors import InputError
from socialpref.base.limits import MAX_DEPTH
from socialpref.rules.game import Game
from socialpref.rules.meter import Meter
from socialpref.rules.state import State
from socialpref.search.budget import Allowance, Budget, within_memory
from socialpref.search.method import Job, Method, Workspace
from socialpref.search.result import SearchResult
from socialpref.search.stack import (
    CHILD,
    COUNT,
    MOVER,
    REACH,
    STATISTICS,
    best_root,
    new_stack,
    root_options,
)
from socialpref.search.transpositions import NO_TABLE, TranspositionTable, new_table

GAME_ORDER = -1
_FIRST_TRANSPOSITION = 3  # A shallower search has no inner position that two lines can reach.
_FEWEST_PLIES = 8


@dataclass(frozen=True)
class Analysis:
    """The root's moves as codes, the value of each, and the index of the best."""

    game: Game
    codes: Ints
    values: Floats
    best: int
    nodes: int
    depth: int
    statistics: dict[str, int]

    def result(self) -> SearchResult:
        move = self.game.move_name(int(self.codes[self.best]))
        value = self.values[self.best, : self.game.width]
        return SearchResult(move, value, self.nodes, self.depth, self.statistics)

    def moves(self) -> list[str]:
        return [self.game.move_name(code) for code in self.codes.tolist()]


class Searcher:
    """Runs methods on the positions of one game, in buffers that it keeps."""

    def __init__(
        self,
        game: Game,
        budget: Budget,
        table_bytes: int = 0,
        threads: int = 1,
        merge: bool = False,
    ) -> None:
        self._game, self._budget, self._merge = game, budget, merge
        self._table_bytes, self._threads = table_bytes, threads
        self._deepest = min(budget.depth or MAX_DEPTH, game.max_length)
        self._root = game.new_states(2)
        self._codes = np.zeros(game.max_branching, dtype=np.int64)
        self._scores = np.zeros((game.max_branching, game.width))
        self._workspaces: list[Workspace] = []
        self._table = NO_TABLE
        self._table_method: Method | None = None

    def forget(self) -> None:
        """Let nothing from earlier searches bear on the work that later ones take."""
        self._table_method = None
        for workspace in self._workspaces:
            workspace.forget()

    def run(
        self,
        states: Sequence[State],
        method: Method,
        seed: int = GAME_ORDER,
        *,
        every_move: bool = False,
    ) -> Analysis:
        """Analyse one position, or average over several that its mover cannot tell apart.

        ``seed`` shuffles the root's moves, and so decides its ties. The first ply is always
        finished, whatever the budget, so that there is always a move.
        """
        if states[0].game is not self._game and states[0].game != self._game:
            raise InputError(f"that position belongs to another game than {self._game}")
        allowance = Allowance(self._game, self._budget)
        states = [self._game.horizon(state) for state in states]
        self._root[0] = states[0].words
        with self._game.running():
            scratch = self._root, self._codes, self._scores
            count = root_options(self._game.kernels, *scratch, seed, self._merge)
        codes, values, reached = self._codes[:count].copy(), self._scores[:count].copy(), 1

        deepest = min(self._deepest, self._game.moves_left(states[0]) or self._deepest)
        depths = range(1 if len(states) > 1 and self._game.hidden else 2, deepest + 1)
        if self._budget.can_run_out or not depths:
            allowance.spent = count
        else:
            depths = depths[-1:]
        statistics: dict[str, int] = {}
        for depth in depths:
            try:
                found = self._average(states, method, codes, depth, every_move, allowance)
            except BaseException:
                self.forget()  # A Python game that has failed fills the table with nonsense.
                raise
            self._collect(statistics)
            if found is None:
                break
            values, reached = found
            if reached < depth:  # Every line came to the end of the game.
                break
        best = best_root(method.row, values, count)
        return Analysis(self._game, codes, values, best, allowance.spent, reached, statistics)

    def _average(
        self,
        states: Sequence[State],
        method: Method,
        codes: Ints,
        depth: int,
        every_move: bool,
        allowance: Allowance,
    ) -> tuple[Floats, int] | None:
        """Each move's mean value and the deepest ply reached, or None if the budget ran out."""
        self._allocate(method, depth)
        table = self._table_for(method) if depth >= _FIRST_TRANSPOSITION else NO_TABLE
        workspaces = self._workspaces[: len(codes)]
        total, reached = np.zeros((len(codes), method.value_size)), 0
        every_move = every_move or len(states) > 1

        def search_share(state: State, thread: int, meter: Meter) -> None:
            share, stack = slice(thread, None, len(workspaces)), workspaces[thread].stack
            count = len(codes[share])
            stack.states[0], stack.moves[0, :count] = state.words, codes[share]
            root = stack.frames[0]
            root[MOVER], root[COUNT], root[CHILD], root[REACH] = state.mover, count, 0, 0
            with meter.running() as words:
                job = Job(state, workspaces[thread], table, words, depth, every_move)
                total[share] += method.fill(job)[:count]

        for state in states:
            if allowance.exhausted:
                return None
            meters = allowance.meters(len(workspaces), reserve=len(codes))
            _on_threads(partial(search_share, state), meters)
            allowance.spent += sum(meter.nodes for meter in meters)
            if any(meter.stopped for meter in meters):
                return None
            reached = max(reached, *(int(space.stack.frames[0, REACH]) for space in workspaces))
        return total / len(states), reached

    def _allocate(self, method: Method, depth: int) -> None:
        shape = method.branching, method.value_size
        if self._workspaces:
            plies, *present = self._workspaces[0].stack.values.shape
            if depth <= plies and tuple(present) == shape:
                return
        plies = min(max(2 * depth, _FEWEST_PLIES), self._deepest)
        stacks = (
            new_stack(self._game, plies, *shape, merges=self._merge) for _ in range(self._threads)
        )
        with within_memory():
            self._workspaces = [Workspace(self._game, stack) for stack in stacks]

    def _table_for(self, method: Method) -> TranspositionTable:
        """The table, which stays filled from move to move for as long as the method is the same."""
        if self._table_bytes and method is not self._table_method:
            if self._table.value_size != method.value_size:
                inner_nodes = float(method.branching) ** min(self._deepest - 1, 32)
                positions = min(inner_nodes, self._budget.nodes or inner_nodes)
                with within_memory():
                    self._table = new_table(method.value_size, positions, self._table_bytes)
            self._table, self._table_method = self._table.cleared(), method
        return self._table

    def _collect(self, statistics: dict[str, int]) -> None:
        for workspace in self._workspaces:
            for name, count in zip(STATISTICS, workspace.stack.counters.tolist(), strict=True):
                if count:
                    statistics[name] = statistics.get(name, 0) + count
            workspace.stack.counters.fill(0)


def _on_threads(work: Callable[[int, Meter], None], meters: Sequence[Meter]) -> None:
    """Run ``work(index, meter)`` for each meter. An exception or Ctrl-C stops them all."""
    if len(meters) == 1:
        work(0, meters[0])
        return
    with ThreadPoolExecutor(len(meters)) as pool:
        try:
            list(pool.map(work, range(len(meters)), meters))
        except BaseException:
            for meter in meters:
                meter.stop()
            raise
