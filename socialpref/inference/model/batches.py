"""Cutting the work of a fit into batches of whole players, which workers can take apart."""

from collections.abc import Iterable

import numpy as np

from socialpref.base.arrays import Ints

_OVERHEAD = 200  # A player costs about as much as so many decisions, before making any.


def player_batches(by_player: Iterable[tuple[object, Ints]], size: int) -> list[Ints]:
    """The decisions of each batch, in order of time. About ``size`` of them make a batch."""
    batches: list[list[Ints]] = []
    room = 0
    for _, decisions in by_player:
        if room <= 0:
            batches.append([])
            room = size
        batches[-1].append(decisions)
        room -= len(decisions) + _OVERHEAD
    return [np.sort(np.concatenate(batch)) for batch in batches]
