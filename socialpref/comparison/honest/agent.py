"""The agent that plays by a style."""

from dataclasses import dataclass

import numpy as np

from socialpref.agents import Agent
from socialpref.base.arrays import Floats, Ints
from socialpref.comparison.honest.situation import Situation
from socialpref.comparison.honest.styles import Style
from socialpref.rules import State
from socialpref.search.result import SearchResult

_DEALS = 2  # that it samples, where something is hidden
_CANDIDATES = 3  # moves that it weighs further, beside the best that picks on nobody
_DECIMALS = 9  # Rounding errors must not break ties.


@dataclass(kw_only=True, eq=False)
class StyledAgent(Agent):
    """Maximises its own score less those of the rivals that its style picks. Ties go by chance.

    Attributes:
        aggression: What lowering a target's score is worth, where raising its own is worth 1.
        thrift: What spending costs it, in units of score.
        slip: The share of its moves that it makes at random.
        depth: At 2, it tries its best few moves against the next player's selfish reply.
        favours: Weights that it adds on other players, by name. An honest player has none.
    """

    style: Style
    aggression: float
    thrift: float
    slip: float
    depth: int
    favours: dict[str, float]

    def observe(self, state: State, move: str) -> None:
        self._past.append(state)

    def finish(self, state: State) -> None:
        self._past.clear()

    def choose(self, state: State) -> str:
        if self.rng.random() < self.slip:
            return state.random_move(self.rng)
        return self.analyse(state).move

    def _begin(self) -> None:
        self._past: list[State] = []
        self._peaceful_row = np.array(
            [self.favours.get(name, 0.0) for name in self.seating.players]
        )
        self._peaceful_row[self.seating.seat] = 1

    def _search(self, state: State) -> SearchResult:
        now = Situation(state, self._guesses(state), self._past)
        row = self._peaceful_row - self.aggression * self.style.hostility(now)
        moves, after = _mean_options(now)
        shuffled = self.rng.permutation(len(moves))
        peaceful = _best_first(after[shuffled] @ self._peaceful_row)[0]
        shortlist = dict.fromkeys([*_best_first(after[shuffled] @ row)[:_CANDIDATES], peaceful])
        options = shuffled[[*shortlist]]
        candidates, values = [moves[option] for option in options], after[options]
        costs = self.thrift * now.spending(candidates, values) if self.thrift else 0
        if self.depth > 1 and len(candidates) > 1:
            values = np.array([self._after_reply(now, move) for move in candidates])
        best = _best_first(values @ row - costs)[0]
        return SearchResult(candidates[best], values[best], nodes=len(moves), depth=self.depth)

    def _guesses(self, state: State) -> list[State]:
        if not state.game.hidden:
            return [state]
        seeds = self.rng.integers(2**62, size=_DEALS).tolist()
        return [state.sample_hidden(state.mover, seed) for seed in seeds]

    def _after_reply(self, now: Situation, move: str) -> Floats:
        """The mean scores after ``move`` and a selfish reply, over the guesses and any ties."""
        total = np.zeros(now.players)
        for guess in now.guesses:
            child = guess.play(move)
            if child.mover < 0:
                total += child.scores()[: now.players]
            else:
                replies = child.options()[1][:, : now.players]
                gains = replies[:, child.mover]
                total += replies[gains == gains.max()].mean(axis=0)
        return total / len(now.guesses)


def _mean_options(now: Situation) -> tuple[list[str], Floats]:
    """Every move and the scores after it. A player's legal moves are the same in every guess."""
    listed = [guess.options() for guess in now.guesses]
    total = np.sum([scores[:, : now.players] for _, scores in listed], axis=0)
    return listed[0][0], total / len(listed)


def _best_first(utilities: Floats) -> Ints:
    return np.argsort(-utilities.round(_DECIMALS), kind="stable")
