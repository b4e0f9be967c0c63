"""The planner: it predicts the others' moves instead of branching on them, and sees to the end."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from socialpref.agents.composed import ComposedAgent, composed_of
from socialpref.agents.search import Search, Viewpoint
from socialpref.agents.witness import Witness
from socialpref.base.limits import MAX_GAME_LENGTH, MAX_OPTIONS
from socialpref.base.specs import check_range
from socialpref.orientation import unit
from socialpref.rules.game import Game
from socialpref.rules.meter import Meter
from socialpref.rules.state import State
from socialpref.search.halving import Plan, successive_halving
from socialpref.search.playouts import PLY_COST, Models, new_scratch
from socialpref.search.reactions import RATES
from socialpref.search.result import SearchResult
from socialpref.search.sure_win import quickest_win

if TYPE_CHECKING:
    from socialpref.agents.reactions import ReactionFilter

_DEFAULT_WORK = 2_000_000
_WORK_PER_SECOND = 20_000_000
_FEWEST_PLAYOUTS = 64
_LONGEST_HORIZON = 160
_MODELS = 128
_SURE_ROUNDS = 4  # How far it looks for a sure win
_PLANNED_SHARE = 0.9  # The last round overruns its share a little, and must not be cut short.


@dataclass(kw_only=True, eq=False)
class PlayoutSearch(Search):
    """Successive halving over play-outs.

    Attributes:
        nodes: Work for a move, counted in options scored. Without this or ``seconds``, it is
            about a tenth of a second's worth, by the game's ``node_cost``.
        seconds: Time for a move.
        goal: Play to ``win``, or only for its row times the final ``score``.
        candidates: How many moves enter the first round.
        horizon: Plies after which a play-out is scored where it stands. By default it is as far
            as leaves the budget enough play-outs.
        model_depth: The plies that the others are taken to look ahead. By default the belief says.
        reactions: Where the belief is learned, learn also who pays back favours and harms.
        remember: Keep that from game to game, for as long as the same players meet.
    """

    nodes: int | None = None
    seconds: float | None = None
    goal: Literal["win", "score"] = "win"
    candidates: int = 24
    horizon: int | None = None
    model_depth: Literal[1, 2] | None = None
    reactions: bool = True
    remember: bool = False

    _UNCOPIED = ("_scratch",)

    def __post_init__(self) -> None:
        check_range("nodes", self.nodes, 1)
        check_range("seconds", self.seconds, 0)
        check_range("candidates", self.candidates, 1, MAX_OPTIONS)
        check_range("horizon", self.horizon, 1, MAX_GAME_LENGTH)
        self._filter: ReactionFilter | None = None

    def prepare(self, game: Game) -> None:
        self._scratch = new_scratch(game)

    def begin(self, view: Viewpoint) -> None:
        self._witness, players = Witness(view.seating.seat), view.seating.players
        if not (self.reactions and view.learns):
            self._filter = None
            return
        from socialpref.agents.reactions import ReactionFilter

        if not (self.remember and self._filter and self._filter.players == sorted(players)):
            self._filter = ReactionFilter(players)
        self._filter.begin(players)

    def observe(self, state: State, move: str) -> None:
        if self._filter is not None:
            self._witness.observe(state, move)
            for known in self._witness.known():
                self._filter.learn(*known)

    def run(self, state: State, view: Viewpoint) -> SearchResult:
        game, seat = state.game, state.mover
        nodes = self.nodes
        if nodes is None and self.seconds is None:
            nodes = round(_DEFAULT_WORK / game.node_cost)
        meter = Meter(game, self.nodes, self.seconds)
        own = unit(view.row)
        # To win, it must pass the best of those whom it does not wish well.
        rivalry = (own[: game.players] <= 0) * max(own[seat], 0) * (self.goal == "win")
        plan = Plan(
            models=self._models(view),
            rivalry=rivalry,
            for_wins=self.goal == "win",
            candidates=self.candidates,
            horizon=self.horizon or self._affordable_horizon(state, nodes),
            work=_PLANNED_SHARE * (nodes or math.inf),
        )
        seen = game.horizon(state.sample_hidden(seat, int(view.rng.integers(2**62))))
        found = successive_halving(seen, plan, self._scratch, meter, view.rng)
        plies, for_scores = min(plan.horizon, _SURE_ROUNDS * game.players + 1), self.goal == "score"
        return quickest_win(state, found, view.row, plies, self.seconds, for_scores=for_scores)

    def _affordable_horizon(self, state: State, nodes: int | None) -> int:
        """Whole rounds of the table, so that no seat has had an extra turn."""
        game: Game = state.game
        work = nodes or _WORK_PER_SECOND * (self.seconds or 0) / game.node_cost
        plies = work / _FEWEST_PLAYOUTS / (len(state.moves()) + PLY_COST)
        return game.players * max(1, int(min(plies, _LONGEST_HORIZON)) // game.players)

    def _models(self, view: Viewpoint) -> Models:
        drawn = view.models(_MODELS)
        depth = np.full_like(drawn.depth, self.model_depth) if self.model_depth else drawn.depth
        shape = depth.shape
        models = Models(
            unit(drawn.rows),
            np.array(drawn.precision, dtype=np.float64),
            np.array(drawn.slip, dtype=np.float64),
            np.array(depth, dtype=np.int64),
            strength=np.zeros(shape),
            rates=np.zeros((*shape, len(RATES))),
            standings=np.zeros((*shape, shape[1])),
        )
        if self._filter is not None:
            deeper = ((drawn.depth > 1).sum(axis=0) + 0.01) / (_MODELS + 0.02)
            found = self._filter.sample(_MODELS, view.rng, view.seating.seat, deeper)
            chosen = found.chosen
            models.rows[chosen, : shape[1]] = found.rows[chosen]
            models.depth[chosen] = self.model_depth or 1
            for name in ("precision", "slip", "strength", "rates", "standings"):
                getattr(models, name)[chosen] = getattr(found, name)[chosen]
        if view.learns and view.seating.game.hidden:
            # Much that looked like slips or depth was ignorance of the cards. Playing it out again
            # would add only noise and work, where play-outs are few.
            models.precision[:], models.slip[:] = np.inf, 0
            models.depth[:] = self.model_depth or 1
        return models


@composed_of(PlayoutSearch)
class Planner(ComposedAgent):
    """Plays its promising moves out, the others following models drawn from its belief."""

    belief = "bayes"
