"""An agent as a search, a row and a belief, each of which has its own keys."""

import copy
import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self, TypeVar

import numpy as np

from socialpref.agents.base import Agent, synchronised
from socialpref.agents.beliefs import Belief, make_belief
from socialpref.agents.depth_first import DepthFirst
from socialpref.agents.rows import Row
from socialpref.agents.search import Search, Viewpoint
from socialpref.base.arrays import Floats
from socialpref.base.errors import SpecError
from socialpref.orientation import unit
from socialpref.rules.game import Game
from socialpref.rules.sealed import SealedMoves
from socialpref.rules.state import State
from socialpref.search.result import SearchResult

Composed = TypeVar("Composed", bound="ComposedAgent")


class _Factories(NamedTuple):
    search: Callable[..., Search]
    row: Callable[..., Row]
    belief: Callable[..., Belief]


class ComposedAgent(Agent):
    """Runs its search for its row, under its belief. :func:`composed_of` names the three."""

    _factories: ClassVar[_Factories]

    if TYPE_CHECKING:

        def __init__(self, **keys: Any) -> None: ...

    def __post_init__(self) -> None:
        if getattr(self, "matrix", None) is not None and any(map(self._is_set, ("belief", "row"))):
            raise SpecError("matrix gives every row, so it goes with neither belief nor row")
        self._engine: Search = self._make(self._factories.search)
        self._row: Row = self._make(self._factories.row)
        self._belief: Belief = self._make(self._factories.belief)
        super().__post_init__()

    @property
    def orientation(self) -> Floats | None:
        return self._row.weights if len(self._row.weights) else None

    @orientation.setter
    def orientation(self, weights: Floats | None) -> None:
        self._row.weights = np.zeros(0) if weights is None else weights

    @property
    def own_row(self) -> Floats:
        """``orientation``, with zeros for any further score columns: ``(width,)``."""
        return self._viewpoint.row

    @property
    def carries_over(self) -> bool:
        return self._row.carries_over or getattr(self, "remember", False)

    def choose(self, state: State) -> str:
        self._take_turn(state)
        if len(state._legal_codes()) == 1:
            return state.moves()[0]
        noise, precision = self._row.noise, self._row.precision
        if noise and self.rng.random() < noise:
            return state.random_move(self.rng)
        if precision is None:
            return self._search(state).move
        moves, values = self._move_values(state)
        utilities = precision * values @ unit(self.own_row)
        return moves[np.argmax(utilities + self.rng.gumbel(size=len(moves)))]

    def observe(self, state: State, move: str) -> None:
        if self._seating is None:
            self.begin(state.game, max(state.mover, 0))
        for revealed in self._sealed.reveal(state, move):
            for part in (self._belief, self._row, self._engine):
                part.observe(*revealed)

    def finish(self, state: State) -> None:
        if self._seating is not None:
            for part in (self._belief, self._row, self._engine):
                part.finish()

    @synchronised
    def assumed_matrix(self) -> Floats:
        """Everyone's row as the agent now sees it, its own included: ``(players, width)``."""
        return self._viewpoint.matrix()

    @property
    def _viewpoint(self) -> Viewpoint:
        seating = replace(self.seating, game=self._modelled)
        return Viewpoint(seating, self.rng, self._row, self._belief)

    def _prepare(self, game: Game) -> None:
        self._modelled = self._belief.modelled(game)
        self._engine.prepare(self._modelled)

    def _begin(self) -> None:
        self._sealed = SealedMoves()
        self._belief.begin(self._viewpoint.seating)
        self._row.begin(self.seating, self.rng, given=self._belief.own_row)
        self._engine.begin(self._viewpoint)

    def _search(self, state: State) -> SearchResult:
        found = self._engine.run(self._as_seen(state), self._viewpoint)
        if self._modelled is state.game:
            return found
        return replace(found, value=found.value[: state.game.width])

    def _move_values(self, state: State) -> tuple[list[str], Floats]:
        """Each move with the scores that it should lead to, for a soft choice."""
        if not isinstance(self._engine, DepthFirst):
            raise SpecError("precision needs a value for every move: use it with sos, or use noise")
        analysis = self._engine.analyse(self._as_seen(state), self._viewpoint, every_move=True)
        return analysis.moves(), analysis.values[:, : self._modelled.width]

    def _as_seen(self, state: State) -> State:
        """No search can peek, since none is handed what the mover cannot see."""
        return State._wrap(self._modelled, state.sample_hidden(state.mover, 0)._words)

    def _make(self, factory: Callable[..., Any]) -> Any:
        return factory(**{key: getattr(self, key) for key in _keys(factory)})

    def _is_set(self, key: str) -> bool:
        return not np.array_equal(getattr(self, key), getattr(type(self), key))

    def __setattr__(self, name: str, value: object) -> None:
        """A key is the agent's and its part's alike."""
        super().__setattr__(name, value)
        for part in (vars(self).get("_engine"), vars(self).get("_row")):
            if name in getattr(part, "__dataclass_fields__", ()):
                setattr(part, name, value)

    def __copy__(self) -> Self:
        return copy.deepcopy(self)  # Two agents must never share a part.


def composed_of(
    search: Callable[..., Search],
    row: Callable[..., Row] = Row,
    belief: Callable[..., Belief] = make_belief,
) -> Callable[[type[Composed]], type[Composed]]:
    """Make a dataclass whose fields are the keys of all three. Its body may change defaults."""

    def compose(agent: type[Composed]) -> type[Composed]:
        agent._factories = _Factories(search, row, belief)  # noqa: SLF001 (its own class)
        keys = {**_keys(row), **_keys(belief), **_keys(search)}
        agent.__annotations__ = {name: key.annotation for name, key in keys.items()}
        for name, key in keys.items():
            if name not in vars(agent) and key.default is not key.empty:
                setattr(agent, name, key.default)
        return dataclass(kw_only=True, eq=False)(agent)

    return compose


@cache
def agent_for(search: type[Search]) -> type[ComposedAgent]:
    """The agent that runs a user's search, with the usual row and belief."""

    def reduce(agent: ComposedAgent) -> tuple[Any, ...]:
        return _blank_agent, (search,), agent.__getstate__()  # This class has no name to import.

    members = {"__doc__": search.__doc__, "__reduce__": reduce}
    return composed_of(search)(type(search.__name__, (ComposedAgent,), members))


def _blank_agent(search: type[Search]) -> ComposedAgent:
    return object.__new__(agent_for(search))


@cache
def _keys(factory: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    return dict(inspect.signature(factory, eval_str=True).parameters)
