"""What a name-blind player goes by: seats, scores and the game so far, never who sits where."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.rules import State
from socialpref.rules.measures import controls_of, measures_of, pair_measures_of

_ARMS = "walls_left", "top_cards"


@dataclass(frozen=True)
class Situation:
    """A position from its mover's side. Every array is by seat.

    Attributes:
        guesses: The states that the mover takes it for: itself, unless something is hidden.
        past: The earlier states of this game, in order.
    """

    state: State
    guesses: Sequence[State]
    past: Sequence[State]

    @property
    def seat(self) -> int:
        return self.state.mover

    @property
    def players(self) -> int:
        return int(self.state.game.players)

    @cached_property
    def scores(self) -> Floats:
        total: Floats = np.sum([guess.scores() for guess in self.guesses], axis=0)
        return total[: self.players] / len(self.guesses)

    @property
    def turns_away(self) -> Floats:
        return np.roll(np.arange(float(self.players)), self.seat)

    @property
    def nearness(self) -> Floats:
        """Minus the game's ``distance``; or its first measure of a pair; or nearness in score."""
        names = self.state.game.pair_measure_names
        if not names:
            return np.asarray(-np.abs(self.scores - self.scores[self.seat]))
        measures = dict(zip(names, pair_measures_of(self.guesses[0])[:, self.seat], strict=True))
        return np.asarray(-measures["distance"] if "distance" in names else measures[names[0]])

    @property
    def arms(self) -> Floats:
        """A measure of what each has in hand; or the game's first; or the moves each last had."""
        names = self.state.game.measure_names
        if names:
            row = next((names.index(name) for name in _ARMS if name in names), 0)
            cheap = row < self.state.game.cheap_measures
            return np.asarray(measures_of(self.guesses[0], cheap=cheap)[row])
        last_turns = {state.mover: state for state in self.past[-2 * self.players :]}
        counts = [len(last_turns[s].moves()) if s in last_turns else 0 for s in range(self.players)]
        return np.array(counts, dtype=np.float64)

    def spending(self, moves: Sequence[str], after: Floats) -> Floats:
        """For each move, the game's first control; or whether the scores ``after`` harm a rival."""
        if self.state.game.control_names:
            return np.array([controls_of(self.guesses[0], move)[0] for move in moves])
        harms = np.delete(after < self.scores, self.seat, axis=1)
        return np.asarray(harms.any(axis=1), dtype=np.float64)

    def rival_with_most(self, measure: Floats) -> Floats:
        """1 for the rival who has the most of ``measure``, shared equally in a tie; 0 elsewhere."""
        rivals = np.where(self.turns_away > 0, measure, -np.inf)
        tied = rivals == rivals.max()
        return np.asarray(tied / tied.sum())
