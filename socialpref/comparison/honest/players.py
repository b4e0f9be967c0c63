"""Drawing honest players of unlike style and skill."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from socialpref.agents import Agent, make_agent
from socialpref.comparison.honest.agent import StyledAgent
from socialpref.comparison.honest.held_out import HELD_OUT
from socialpref.comparison.honest.styles import STYLES
from socialpref.rules import Game

Pool: TypeAlias = Literal["usual", "held out"]

ALLY_WEIGHT = 0.7

_SLIPS = 0.0, 0.05, 0.1, 0.2, 0.35, 0.5
_AGGRESSION = 0.6, 1.6
_THRIFT = 0.25, 0.75  # of the typical spread of a decision's options
_SHARE_OF_TWO_PLIES = 1 / 3
_SEARCHES = "mcts", "paranoid", "planner"
_POOLS = {"usual": (*STYLES, *_SEARCHES, "random"), "held out": (*HELD_OUT,)}


@dataclass(frozen=True)
class Player:
    """The truth about one simulated player.

    Attributes:
        style: A name-blind style, or the name of one of the library's agents.
        depth, aggression, thrift: Those of a ``StyledAgent``; they mean nothing to the others.
        ally: Whose score it adds ``ALLY_WEIGHT`` on. An honest player has none.
    """

    name: str
    style: str
    slip: float
    depth: int
    aggression: float
    thrift: float
    ally: str | None = None

    @classmethod
    def draw(cls, name: str, pool: Pool, spread: float, rng: np.random.Generator) -> "Player":
        """``spread`` is how far a decision's options typically differ in the game."""
        style = str(rng.choice(_POOLS[pool]))
        return cls(
            name,
            style,
            slip=1.0 if style == "random" else float(rng.choice(_SLIPS)),
            depth=2 if rng.random() < _SHARE_OF_TWO_PLIES else 1,
            aggression=rng.uniform(*_AGGRESSION),
            thrift=spread * rng.uniform(*_THRIFT),
        )

    @property
    def can_ally(self) -> bool:
        return self.style != "random"

    def agent(self, game: Game) -> Agent:
        favours = {} if self.ally is None else {self.ally: ALLY_WEIGHT}
        if self.style == "random":
            return make_agent("random")
        if self.style in _SEARCHES:
            keys = _budgets(game)[self.style]
            return make_agent(self.style, row=favours or None, noise=self.slip, **keys)
        style = (STYLES | HELD_OUT)[self.style]
        return StyledAgent(
            style=style,
            aggression=self.aggression,
            thrift=self.thrift if style.is_thrifty else 0,
            slip=self.slip,
            depth=self.depth,
            favours=favours,
        )


def _budgets(game: Game) -> dict[str, dict[str, Any]]:
    """The searches' keys: small enough that a table plays hundreds of games in seconds."""
    nodes = max(round(3000 / game.node_cost), 200)
    return {
        "mcts": {"simulations": 60, "depth": 8, "table": 1},
        "paranoid": {"depth": 2, "merge": True, "table": 0, "deals": 2 if game.hidden else None},
        "planner": {"belief": "selfish", "nodes": nodes, "candidates": 4},
    }
