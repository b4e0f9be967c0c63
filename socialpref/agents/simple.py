"""Agents that do not search: one that moves at random, and the user's own."""

from dataclasses import dataclass
from typing import Any

from socialpref.agents.base import Agent
from socialpref.base.errors import InputError
from socialpref.rules.state import State
from socialpref.search.result import SearchResult


@dataclass(kw_only=True, eq=False)
class RandomAgent(Agent):
    """Makes any legal move, all alike."""

    def _search(self, state: State) -> SearchResult:
        return _result_of(state, state.random_move(self.rng))

    def choose(self, state: State) -> str:
        self._take_turn(state)
        return state.random_move(self.rng)


class PlainAgent(Agent):
    """An :class:`Agent` around any object that has ``choose(state)``.

    If the object also has ``begin(game, seat, players, rng)``, ``observe(state, move)`` or
    ``finish(state)``, they are called too.
    """

    def __init__(self, player: Any, name: str | None = None) -> None:
        if not callable(getattr(player, "choose", None)):
            raise InputError(f"{type(player).__name__} is no agent: it has no choose(state)")
        super().__init__(name=name or getattr(player, "name", None) or type(player).__name__)
        self.player = player

    def choose(self, state: State) -> str:
        self._take_turn(state)
        return str(self.player.choose(state))

    def observe(self, state: State, move: str) -> None:
        self._tell("observe", state, move)

    def finish(self, state: State) -> None:
        self._tell("finish", state)

    def _begin(self) -> None:
        self._tell("begin", self.seating.game, self.seating.seat, self.seating.players, self.rng)

    def _search(self, state: State) -> SearchResult:
        return _result_of(state, self.choose(state))

    def _tell(self, method: str, *arguments: object) -> None:
        if hasattr(self.player, method):
            getattr(self.player, method)(*arguments)


def _result_of(state: State, move: str) -> SearchResult:
    return SearchResult(move, state.play(move).scores(), nodes=1, depth=1)
