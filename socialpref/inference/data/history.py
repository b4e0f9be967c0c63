"""How each party stood before a game's decisions, and what they had lately done to one another."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from socialpref.base.arrays import Floats, Ints
from socialpref.inference.data.choices import Choices
from socialpref.rules.jit import helper, kernel

_Moves: TypeAlias = tuple[Ints, Floats, Ints, Ints, Floats]  # starts, values, chosen, own, before

_MEMORY = 0.75  # What is left of a move after its player's next one.
_NAMES = (
    "recent moves toward the mover",
    "recent moves toward the others",
    "recent progress",
    "recent mistakes",
    "the mover's recent moves toward them",
    "the others' recent moves toward them",
)


def standings_at(choices: Choices, decisions: Ints) -> dict[str, NDArray[Any]]:
    """Return the game's measures and the recent moves, as ``Choices.standings`` of some decisions.

    The recent moves depend on the other players' decisions, so ``choices`` must hold whole games.
    """
    measures = choices.context.measures if choices.context else {}
    recent = recent_moves(choices, decisions)
    return {name: each[decisions] for name, each in measures.items()} | {
        name: each.astype(np.float32) for name, each in recent.items()
    }


def recent_moves(choices: Choices, decisions: Ints) -> dict[str, Floats]:
    """By name, a figure for each column's party at some decisions in order: ``(D, m)``.

    Every game starts from nothing.
    """
    width = choices.parties.shape[1]
    found = np.zeros((len(_NAMES), len(decisions), width))
    tables = choices.game, np.ascontiguousarray(choices.parties)
    # The kernel looks back over the whole log, so it widens each score as it reads it.
    values, before = (np.ascontiguousarray(choices.stored(name)) for name in ("values", "before"))
    moves = choices.starts, values, choices.chosen, choices.own, before
    _remember(tables, moves, decisions, np.zeros((width, width + 1)), found)
    return dict(zip(_NAMES, found, strict=True))


@kernel
def _remember(
    tables: tuple[Ints, Ints], moves: _Moves, decisions: Ints, deeds: Floats, found: Floats
) -> None:
    """``deeds[i, j]`` is what i lately did to j's score. The last column holds i's regrets."""
    width, remembered = len(deeds), 0
    for index in range(len(decisions)):
        decision = first = decisions[index]
        while first > remembered and not _starts_a_game(tables, first):
            first -= 1
        for rival in range(width if _starts_a_game(tables, first) else 0):
            for column in range(width + 1):
                deeds[rival, column] = 0
        for earlier in range(first, decision):
            _add_move(moves, earlier, deeds)
        remembered, mover = decision, moves[3][decision]
        for rival in range(width):
            found[0, index, rival] = deeds[rival, mover]
            found[2, index, rival] = deeds[rival, rival]
            found[3, index, rival] = deeds[rival, width]
            found[4, index, rival] = deeds[mover, rival]
            for other in range(width):
                if other != rival and other != mover:
                    found[1, index, rival] += deeds[rival, other]
                    found[5, index, rival] += deeds[other, rival]


@helper
def _starts_a_game(tables: tuple[Ints, Ints], decision: int) -> bool:
    games, parties = tables
    is_new: bool = decision == 0 or games[decision] != games[decision - 1]
    for seat in range(parties.shape[1]):
        is_new |= parties[decision, seat] != parties[decision - 1, seat]
    return is_new


@helper
def _add_move(moves: _Moves, decision: int, deeds: Floats) -> None:
    starts, values, chosen, movers, before = moves
    mover, taken, width = movers[decision], starts[decision] + chosen[decision], len(deeds)
    for column in range(width):
        gain = np.float64(values[taken, column]) - before[decision, column]
        deeds[mover, column] = _MEMORY * deeds[mover, column] + (0 if math.isnan(gain) else gain)
    best = np.float64(values[taken, mover])
    for option in range(starts[decision], starts[decision + 1]):
        best = max(best, values[option, mover])
    deeds[mover, width] = _MEMORY * deeds[mover, width] + (best - values[taken, mover])
