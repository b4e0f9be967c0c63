"""What a player can expect of the seats that move at the same time."""

import itertools
import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

MOST_JOINT_MOVES = 32


def joint_moves(weights: Sequence[Sequence[int]], seed: int) -> list[tuple[int, tuple[int, ...]]]:
    """Ways for some seats to move independently, each as a weight and an index for every seat.

    ``weights`` has each seat's weight for each of its moves. If the ways are many, a Latin
    hypercube of them stands for all. Weights stay whole, so that moves that should tie do.
    """
    if math.prod(map(len, weights)) <= MOST_JOINT_MOVES:
        ways = itertools.product(*(range(len(each)) for each in weights))
        return [(math.prod(map(lambda w, at: w[at], weights, way)), way) for way in ways]
    rng = np.random.RandomState(seed % 2**32)  # The one generator whose stream will never change.
    drawn = []
    for each in weights:
        draws = (rng.permutation(MOST_JOINT_MOVES) + rng.random_sample()) / MOST_JOINT_MOVES
        drawn.append(np.searchsorted(np.cumsum(each), draws * sum(each), side="right").tolist())
    return [(count, way) for way, count in Counter(zip(*drawn, strict=True)).items()]
