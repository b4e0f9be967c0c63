"""What the players lately did to one another, before each decision of a game."""

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.inference.data.decisions import Decisions
from socialpref.rules.jit import kernel

_MEMORY = 0.75  # What is left of a move after its player's next one.
_NAMES = (
    "recent moves toward the mover",
    "recent moves toward the others",
    "recent progress",
    "recent mistakes",
    "the mover's recent moves toward them",
    "the others' recent moves toward them",
)


def recent_moves(choices: Decisions) -> dict[str, Floats]:
    """By name, a figure for each column's party: ``(D, m)``. Every game starts from nothing."""
    if not len(choices):
        return {}
    width, everyone = choices.parties.shape[1], np.arange(len(choices))
    gains = np.nan_to_num(choices.values[choices.taken] - choices.before)
    best = np.maximum.reduceat(choices.values, choices.starts[:-1])[everyone, choices.own]
    regrets = best - choices.values[choices.taken, choices.own]
    changes = (np.diff(choices.game) != 0) | np.diff(choices.parties, axis=0).any(axis=1)
    games = np.append(0, changes.cumsum())
    found = np.zeros((len(_NAMES), len(choices), width))
    _remember((games, choices.own, gains, regrets), np.zeros((width, width + 1)), found)
    return dict(zip(_NAMES, found, strict=True))


@kernel
def _remember(moves: tuple[Ints, Ints, Floats, Floats], deeds: Floats, found: Floats) -> None:
    """``deeds[i, j]`` is what i lately did to j's score. The last column holds i's regrets."""
    games, movers, gains, regrets = moves
    width = len(deeds)
    for decision in range(len(games)):
        mover, is_new = movers[decision], decision > 0 and games[decision] != games[decision - 1]
        for rival in range(width if is_new else 0):
            for column in range(width + 1):
                deeds[rival, column] = 0
        for rival in range(width):
            found[0, decision, rival] = deeds[rival, mover]
            found[2, decision, rival] = deeds[rival, rival]
            found[3, decision, rival] = deeds[rival, width]
            found[4, decision, rival] = deeds[mover, rival]
            for other in range(width):
                if other != rival and other != mover:
                    found[1, decision, rival] += deeds[rival, other]
                    found[5, decision, rival] += deeds[other, rival]
        for column in range(width):
            deeds[mover, column] = _MEMORY * deeds[mover, column] + gains[decision, column]
        deeds[mover, width] = _MEMORY * deeds[mover, width] + regrets[decision]
