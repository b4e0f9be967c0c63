"""Keeping a move from the other players until all who move at the same time have done so."""

import random

from socialpref.rules.state import State


class SealedMoves:
    """The moves of a stage that is not over yet."""

    def __init__(self) -> None:
        self._held: list[tuple[State, str]] = []

    def reveal(self, state: State, move: str) -> list[tuple[State, str]]:
        """Note ``move``, and return the moves that become known by it, each with its position."""
        self._held.append((state, move))
        if state.game.simultaneous and state.game.is_mid_stage(state.play(move)):
            return []
        revealed, self._held = self._held, []
        return revealed


def without_sealed_moves(state: State, seed: int) -> State:
    """``state``, with guesses for the others' moves in this stage. Any other secret stays."""
    if not state.game.simultaneous:
        return state
    weights, guesses = zip(*state.game.forecast(state), strict=True)
    guess: State = random.Random(seed).choices(guesses, weights)[0]
    return guess
