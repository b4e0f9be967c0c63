"""How much a search may do."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from time import perf_counter

from socialpref.base.errors import InputError
from socialpref.rules.game import Game
from socialpref.rules.meter import Meter


@dataclass(frozen=True)
class Budget:
    """Limits for one move. The first that is reached ends the search."""

    depth: int | None = None
    nodes: int | None = None
    seconds: float | None = None

    @property
    def can_run_out(self) -> bool:
        """Whether a search may be stopped halfway, and so must deepen a ply at a time."""
        return self.nodes is not None or self.seconds is not None


@contextmanager
def within_memory() -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise InputError(
            "not enough memory for this search: lower depth, table or threads"
        ) from None


class Allowance:
    """What is left of a budget. The clock starts when it is made."""

    def __init__(self, game: Game, budget: Budget) -> None:
        self._game, self._budget = game, budget
        self._started = perf_counter()
        self.spent = 0

    def meters(self, count: int, reserve: int = 0) -> list[Meter]:
        """Share the rest among ``count`` threads, each of which may overrun by ``reserve``."""
        nodes, seconds = self._budget.nodes, self._budget.seconds
        if nodes is not None:
            nodes = max((nodes - self.spent) // count - reserve, 0)
        if seconds is not None:
            seconds -= perf_counter() - self._started
        return [Meter(self._game, nodes, seconds) for _ in range(count)]

    @property
    def exhausted(self) -> bool:
        nodes, seconds = self._budget.nodes, self._budget.seconds
        return (nodes is not None and self.spent >= nodes) or (
            seconds is not None and perf_counter() - self._started >= seconds
        )
