"""What kernels rely on in ``Choices``, whose arrays a user can replace or edit."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from socialpref.base.errors import InputError
from socialpref.rules.state import State

if TYPE_CHECKING:
    from socialpref.inference.data.choices import Choices


def check_sound(choices: "Choices") -> None:
    for fault in _faults(choices):
        raise InputError(
            f"these Choices are damaged: {fault}; Choices.from_arrays makes sound ones"
        )


def states_to_search(choices: "Choices", decisions: Iterable[int], purpose: str) -> Iterator[State]:
    """The positions of some decisions, for a kernel that writes every player's score anew."""
    if choices.is_table:
        raise InputError(f"{purpose} needs a game's rules, which a choice table lacks")
    are_scores = choices.columns == choices.players
    for state in choices.states(decisions):
        if not are_scores or state.game.players > choices.values.shape[1]:
            raise InputError(f"{purpose} needs every player's score, not other features")
        yield state


def _faults(choices: "Choices") -> Iterator[str]:
    if not isinstance(choices.values, np.ndarray) or choices.values.ndim != 2:
        yield "values must be an array of options by columns"
    (options, width), count = choices.values.shape, len(choices.chosen)
    for name, shape, kinds in (
        ("starts", (count + 1,), "i"),
        ("counts", (options,), "if"),
        ("before", (count, width), "f"),
        ("parties", (count, width), "i"),
        *((name, (count,), "i") for name in ("chosen", "own", "player", "game")),
    ):
        array = getattr(choices, name)
        if (
            not isinstance(array, np.ndarray)
            or array.shape != shape
            or array.dtype.kind not in kinds
        ):
            yield f"{name} must be {'whole ' * (kinds == 'i')}numbers of shape {shape}"
    starts, chosen, own = choices.starts, choices.chosen, choices.own
    sizes = starts[1:] - starts[:-1]
    if starts[0] != 0 or starts[-1] != options or (sizes != choices.sizes).any():
        yield f"starts must run from 0 to {options:,}"
    if ((chosen < 0) | (chosen >= sizes)).any():
        yield "chosen must be one of each decision's options"
    if ((own < -1) | (own >= width)).any():
        yield "own must be a column, or -1"
