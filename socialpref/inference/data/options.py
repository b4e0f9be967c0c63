"""Listing the options of a game's positions: with all in view, or from what the mover could see."""

from dataclasses import replace
from typing import Any

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.inference.data.context import Context
from socialpref.inference.data.decisions import Kind, states_to_search
from socialpref.inference.data.option_kernels import Listing, Scratch, list_options
from socialpref.inference.data.ragged import starts_of
from socialpref.rules.game import Game

SAMPLES = 16

_OPTIONS_PER_CALL = 2**15


def options_at(game: Game, states: Ints, codes: Ints, samples: int = 0) -> dict[str, Any]:
    """The fields of ``Choices`` for some states, in which the moves ``codes`` were made.

    With ``samples``, a value is the mean over so many states that the mover cannot tell apart.
    """
    most, seats, controls = game.max_branching, game.players, game.control_names
    measures = (*game.measure_names[: game.cheap_measures], *game.pair_measure_names)
    scratch = Scratch(
        np.empty((2, most), dtype=np.int64),
        np.empty((3 if samples else 1, most + 1, game.width)),
        game.new_states(2),
        np.empty((len(game.pair_measure_names), seats, seats)),
        np.empty(1 + len(controls)),
    )
    step = max(1, _OPTIONS_PER_CALL // most)
    room = min(step, len(states)) * most
    lists: Any = [
        np.empty(shape) for shape in ((room, seats), room, (room, 1 + len(controls)), room)
    ]
    sizes, chosen = np.zeros((2, len(states), 2), dtype=np.int64)
    before = np.empty((len(states), game.width))
    situations = np.empty((len(states), len(measures), seats))
    found = [[each[:0]] for each in lists]
    for first in range(0, len(states), step):
        some = slice(first, first + step)
        by_decision = sizes[some], chosen[some], before[some], situations[some]
        out = Listing._make([*lists, *by_decision])
        with game.running():
            list_options(game.kernels, states[some], codes[some], samples, scratch, out)
        for kept, listed, end in zip(found, lists, sizes[some].sum(axis=0).repeat(2), strict=True):
            kept.append(listed[:end].copy())
    values, counts, variants, variant_counts = map(np.concatenate, found)
    context = Context(
        starts_of(sizes[:, 1]),
        variants[:, 0].astype(np.int32),
        variant_counts.astype(np.float32),
        chosen[:, 1].copy(),
        dict(zip(controls, variants.T[1:].astype(np.float32, order="C"), strict=True)),
        dict(zip(measures, situations.swapaxes(0, 1).astype(np.float32, order="C"), strict=True)),
    )
    return {
        "starts": starts_of(sizes[:, 0]),
        "values": values,
        "counts": counts,
        "chosen": chosen[:, 0].copy(),
        "before": before[:, :seats],
        "context": context,
    }


def as_seen(choices: Kind) -> Kind:
    """The same decisions, valued from what the mover saw, so bad luck is not read as spite."""
    states = states_to_search(choices, range(len(choices)), "view=player")
    parts = [
        options_at(state.game, state.words[None], code[None], SAMPLES if state.game.hidden else 0)
        for state, code in zip(states, choices.code, strict=True)
    ]
    if not parts:
        return replace(choices, view="player")
    width = choices.values.shape[1]

    def widened(name: str) -> Any:
        each = (part[name] for part in parts)
        return np.concatenate([np.pad(at, [(0, 0), (0, width - at.shape[1])]) for at in each])

    return replace(
        choices,
        starts=starts_of([len(part["counts"]) for part in parts]),
        values=widened("values"),
        counts=np.concatenate([part["counts"] for part in parts]),
        chosen=np.concatenate([part["chosen"] for part in parts]),
        before=widened("before"),
        context=Context.concatenate([part["context"] for part in parts], width),
        view="player",
    )
