"""The prob-maxⁿ agent."""

from dataclasses import dataclass

import numpy as np

from socialpref.agents.base import synchronised
from socialpref.agents.composed import ComposedAgent, composed_of
from socialpref.agents.search import Viewpoint
from socialpref.agents.typed import TypedSearch
from socialpref.base.arrays import Floats
from socialpref.base.specs import check_range
from socialpref.rules.state import State
from socialpref.search.prob import ProbMaxn, Types

_LEAST_PROBABILITY = 1e-12  # So that no run of moves rules a type out for good.


@dataclass(kw_only=True, eq=False)
class ProbMaxnSearch(TypedSearch):
    """Prob-maxⁿ.

    Types that are drawn from a belief are all as likely, since the belief does the learning.

    Attributes:
        slip: The share of its moves that an opponent is taken to make at random.
        learn: Weigh types that were listed by Bayes's rule, from the moves that each would make.
            A move's options show its player's hand, so nothing is learned where cards are hidden.
        remember: Keep those weights from game to game.
    """

    slip: float = 0.1
    learn: bool = True
    remember: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("slip", self.slip, 0, 1)
        self._posteriors: dict[str, Floats] = {}

    def observe(self, state: State, move: str) -> None:
        is_opponent = state.mover >= 0 and state.mover != self._view.seating.seat
        if is_opponent and self.learn and self._listed is not None and not state.game.hidden:
            self._unlearned.append((state, move))

    def finish(self) -> None:
        if self.remember:
            self._learn()

    def type_probabilities(self) -> Floats:
        self._learn()
        return self._probabilities(len(self._matrices))

    def begin(self, view: Viewpoint) -> None:
        super().begin(view)
        self._view = view
        self._unlearned: list[tuple[State, str]] = []
        if not self.remember:
            self._posteriors = {}

    def _method(self, state: State, view: Viewpoint) -> ProbMaxn:
        self._learn()
        return self._present_method()

    def _present_method(self) -> ProbMaxn:
        rows, seating = self._type_rows(self._view), self._view.seating
        types = Types(rows, self._probabilities(rows.shape[1]), float(self.slip), seating.seat)
        assumptions = rows.tobytes(), types.probabilities.tobytes()
        return self._keep(assumptions, lambda: ProbMaxn(seating.game, types))

    def _probabilities(self, count: int) -> Floats:
        uniform = np.full(count, 1 / count)
        players = self._view.seating.players
        return np.array([self._posteriors.get(name, uniform) for name in players])

    def _learn(self) -> None:
        """Judge the moves since its last turn by that turn's search, whose table still has them."""
        moves, self._unlearned = self._unlearned, []
        if not moves:
            return
        method = self._present_method()
        for state, move in moves:
            analysis = self._searcher.run([state], method, every_move=True)
            made = analysis.codes.tolist().index(state.code(state.nearest_move(move)))
            likelihoods = method.likelihoods(state.mover, analysis.values, made)
            if np.ptp(likelihoods) > 0:
                posterior = self._probabilities(len(likelihoods))[state.mover] * likelihoods
                posterior = np.maximum(posterior / posterior.sum(), _LEAST_PROBABILITY)
                self._posteriors[self._view.seating.players[state.mover]] = posterior


@composed_of(ProbMaxnSearch)
class ProbMaxnAgent(ComposedAgent):
    """Plays for the best expectation over its opponents' types."""

    _engine: ProbMaxnSearch

    @synchronised
    def type_probabilities(self) -> Floats:
        """How likely each listed type now is, for each seat: ``(players, types)``."""
        return self._engine.type_probabilities()
