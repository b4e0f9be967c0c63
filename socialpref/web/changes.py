"""What single moves did to the scores: plain facts, which claim nothing of why."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from socialpref.base.arrays import Bools, Floats
from socialpref.base.text import printable
from socialpref.display.wording import some
from socialpref.logs.replay import Replay
from socialpref.rules.state import State

_DECIMALS = 2


def of_last_round(played: Replay, at: int, names: Sequence[str]) -> Iterator[str]:
    """For those of the latest moves that changed someone else's score."""
    for state, move, changes in _made(played, range(max(at - len(names), 0), at)):
        if changes.keys() - {state.mover}:
            chooser = played.game._chooser(state)
            whose = "" if chooser == state.mover else f" from {names[state.mover]}'s hand"
            yield _in_words(f"{names[chooser]} played {move}{whose}", changes, names)


class Tally(NamedTuple):
    """What each seat's moves have given to each other seat's score, and taken from it."""

    given: Floats
    taken: Floats

    @classmethod
    def of(cls, played: Replay, at: int) -> Self:
        given, taken = np.zeros((2, played.game.players, played.game.players))
        for state, _, changes in _made(played, range(at)):
            for seat in changes.keys() - {state.mover}:
                (given if changes[seat] > 0 else taken)[state.mover, seat] += abs(changes[seat])
        return cls(given, taken)

    @property
    def setbacks(self) -> Floats:
        return (self.taken - self.given).round(_DECIMALS).clip(0)

    @property
    def is_singled_out(self) -> Bools:
        """Whether a seat has borne at least two thirds of the setbacks that a player dealt."""
        setbacks, in_all = self.setbacks, self.setbacks.sum(axis=1, keepdims=True)
        return np.asarray((setbacks > 0) & (3 * setbacks >= 2 * in_all))

    def in_words(self, names: Sequence[str], unit: str) -> Iterator[str]:
        for mover, row in zip(names, self.setbacks.tolist(), strict=True):
            losses = sorted(zip(row, names, strict=True), key=lambda each: -each[0])
            if parts := [f"{name} by {loss:g}" for loss, name in losses if loss]:
                parts[0] += f" {unit.removesuffix('s') if losses[0][0] == 1 else unit}"
                yield printable(f"{mover} has set back {some(parts)}.")


def of_alternatives(state: State, made: str, instead: str, names: Sequence[str]) -> Iterator[str]:
    if not state.is_chance:
        leads = f"With {made}", f"With {instead} instead"
        for lead, changes in zip(leads, _changes(state, [made, instead]), strict=True):
            yield _in_words(lead, changes, names)


def _made(played: Replay, indices: range) -> Iterator[tuple[State, str, dict[int, float]]]:
    """The position, the move and its changes, for those of these moves that are not chance's."""
    for index in indices:
        if not (state := played.state(index)).is_chance:
            move = played.game.move_name(int(played.codes[index]))
            yield state, move, next(_changes(state, [move]))


def _changes(state: State, moves: Iterable[str]) -> Iterator[dict[int, float]]:
    """By seat, for those whose score changes."""
    (legal, after), before = state.options(), state.scores()
    for move in moves:
        scores = after[legal.index(move)] if move in legal else state.play(move).scores()
        changes = (scores - before)[: state.game.players].round(_DECIMALS)
        yield {seat: change for seat, change in enumerate(changes.tolist()) if change}


def _in_words(lead: str, changes: dict[int, float], names: Sequence[str]) -> str:
    parts = [f"{names[seat]} {change:+g}" for seat, change in changes.items()]
    return printable(f"{lead}: {', '.join(parts) or 'no change'}")
