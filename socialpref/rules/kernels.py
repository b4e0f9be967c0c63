"""The kernel contract: the functions that make a game, and how they are linked.

Every kernel takes pointers to the game's constants (``rules``) and to a state, a flat run of
``int64``. A move is an ``int64`` code.

====================================  ==========================================================
``mover(rules, state)``               the seat to move, ``CHANCE`` or ``OVER``
``moves(rules, state, moves)``        writes the legal moves, at least one, and returns how many
``play(rules, state, move, child)``   writes the next state; ``child`` may be ``state`` itself
``evaluate(rules, state, scores)``    writes everyone's score
====================================  ==========================================================

The rest are optional.

``options(rules, state, moves, scores)``
    ``moves``, with the scores after each move in rows: the fast path.
``chance(rules, state, moves, probabilities)``
    ``moves`` at a chance state, with their probabilities.
``sample_hidden(rules, state, seat, seed, sample)``
    A state that ``seat`` cannot tell from this one. It depends only on the seed and on what
    ``seat`` has seen.
``bounds(rules, state, low, high)``
    Limits on each score, in this state and in every state that can follow it.
``key(rules, state)``
    A hash, equal for states with the same future. The default hashes every word.
``wins(rules, state, wins)``
    At the end, 1 for each winner and 0 for the others. The default is the highest score, and a
    draw if all tie.
``give_turn(rules, state, seat, child)``
    The same position with ``seat`` to move, for games that survive a broken turn order.
``nearest_move(rules, state, move)``
    For a game with more legal moves than it can list, such as bets of any size: the listed move
    that ``move`` counts as. It returns any other move as it is. ``play`` gets the move as logged.

Three more describe play to a fit. The ``Game`` names what each writes, and a kernel is linked only
if it has names. None may know who the partners are, nor single out the seat opposite.

``measures(rules, state, count, out)``
    How each seat is doing, in any state, as ``(count, players)``; more should be better. They are
    a rival's situation before a move and, after each option, the columns whose mix can be learned.
    ``count`` is either all of ``Game.measure_names`` or the first ``Game.cheap_measures``, so
    costly ones, such as play-outs, go last.
``pair_measures(rules, state, out)``
    How the seats stand to each other while a seat is to move, as ``(measures, players, players)``.
    ``out[m, i, j]`` describes ``j`` as seen from ``i``; the diagonal means nothing.
``controls(rules, state, move, out)``
    What kind of move a seat's legal ``move`` is, as ``(controls,)``: what a habit could go by.
    A fit asks for every legal move, so keep it cheap. Few distinct values keep the fit small.
"""

import ctypes
from collections.abc import Callable, Collection
from types import ModuleType
from typing import Any, NamedTuple

from numba import types

from socialpref.rules.jit import c_function

CHANCE = -1
OVER = -2

_WORD, _WORDS, _FLOATS = types.int64, types.CPointer(types.int64), types.CPointer(types.float64)
SIGNATURES = {
    "mover": _WORD(_WORDS, _WORDS),
    "moves": _WORD(_WORDS, _WORDS, _WORDS),
    "play": types.void(_WORDS, _WORDS, _WORD, _WORDS),
    "evaluate": types.void(_WORDS, _WORDS, _FLOATS),
    "options": _WORD(_WORDS, _WORDS, _WORDS, _FLOATS),
    "chance": _WORD(_WORDS, _WORDS, _WORDS, _FLOATS),
    "sample_hidden": types.void(_WORDS, _WORDS, _WORD, _WORD, _WORDS),
    "bounds": types.void(_WORDS, _WORDS, _FLOATS, _FLOATS),
    "key": _WORD(_WORDS, _WORDS),
    "wins": types.void(_WORDS, _WORDS, _FLOATS),
    "give_turn": types.void(_WORDS, _WORDS, _WORD, _WORDS),
    "nearest_move": _WORD(_WORDS, _WORDS, _WORD),
    "measures": types.void(_WORDS, _WORDS, _WORD, _FLOATS),
    "pair_measures": types.void(_WORDS, _WORDS, _FLOATS),
    "controls": types.void(_WORDS, _WORDS, _WORD, _FLOATS),
}
REQUIRED = ("mover", "moves", "play", "evaluate")


class Kernels(NamedTuple):
    """A game as compiled code sees it: sizes and addresses, 0 for a kernel that it lacks.

    Every game has this one type, so N games and M searches compile N + M times.
    The addresses are good in this process only. An ``evaluate`` that is not the game's own may
    bring constants of its own, ``evaluate_rules``, which it is then given in place of ``rules``.
    """

    players: int
    width: int
    state_size: int
    max_branching: int
    rules: int
    mover: int
    moves: int
    play: int
    evaluate: int
    options: int = 0
    chance: int = 0
    sample_hidden: int = 0
    bounds: int = 0
    key: int = 0
    wins: int = 0
    give_turn: int = 0
    nearest_move: int = 0
    measures: int = 0
    pair_measures: int = 0
    controls: int = 0
    measure_count: int = 0
    pair_measure_count: int = 0
    control_count: int = 0
    evaluate_rules: int = 0


def compile_kernels(module: ModuleType, without: Collection[str] = ()) -> dict[str, int]:
    """Compile the functions of ``module`` that the contract names, and return their addresses."""
    return {
        name: c_function(getattr(module, name), signature).address
        for name, signature in SIGNATURES.items()
        if name in REQUIRED or (hasattr(module, name) and name not in without)
    }


def c_prototype(name: str) -> Any:
    """A kernel's ``ctypes`` type, with pointers as plain addresses."""
    signature = SIGNATURES[name]
    return ctypes.CFUNCTYPE(
        None if signature.return_type == types.void else ctypes.c_int64,
        *(ctypes.c_int64 if kind == _WORD else ctypes.c_void_p for kind in signature.args),
    )


def bind(kernels: Kernels) -> dict[str, Callable[..., Any]]:
    """Make a game's kernels callable from Python."""
    addresses = {name: getattr(kernels, name) for name in SIGNATURES}
    return {name: c_prototype(name)(address) for name, address in addresses.items() if address}
