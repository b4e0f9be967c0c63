"""Listing the options of a game's positions: with all in view, or from what the mover could see."""

from collections.abc import Callable
from dataclasses import replace
from itertools import groupby
from typing import Any, TypeAlias

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.inference.data.context import Context, Measures
from socialpref.inference.data.decisions import Decisions, Kind, View, states_to_search
from socialpref.inference.data.option_kernels import Listing, Scratch, list_measures, list_options
from socialpref.inference.data.ragged import starts_of
from socialpref.rules.game import Game
from socialpref.rules.state import State

Measure: TypeAlias = Callable[[Game, Ints, int], Measures]
"""From some states and a number of samples, to their measures with a row for each legal move."""

SAMPLES = 16

_OPTIONS_PER_CALL = 2**15
_UNUSED = np.empty((0, 0, 0))


def options_at(
    game: Game, states: Ints, codes: Ints, samples: int = 0, measure: Measure | None = None
) -> dict[str, Any]:
    """The fields of ``Choices`` for some states, in which the moves ``codes`` were made.

    With ``samples``, a value is the mean over so many states that the mover cannot tell apart.
    """
    most, seats = game.max_branching, game.players
    controls = (*game.control_names, *(f"move {name}" for name in game.repertoire))
    repertoire = np.array([*game.repertoire.values()], dtype=np.int64)
    measures = (*game.measure_names[: game.cheap_measures], *game.pair_measure_names)
    outcomes = measure and measure(game, states, samples)
    further = np.empty((0, 0))
    if outcomes and outcomes.names:
        further = outcomes.after.reshape(-1, len(outcomes.names) * seats)
    width = 1 + len(controls) + further.shape[1]
    scratch = Scratch(
        np.empty((2, most), dtype=np.int64),
        np.empty((3 if samples else 1, most + 1, game.width)),
        game.new_states(2),
        np.empty((len(game.pair_measure_names), seats, seats)),
        np.empty(width),
    )
    step = max(1, _OPTIONS_PER_CALL // most)
    room = min(step, len(states)) * most
    lists: Any = [np.empty(shape) for shape in ((room, seats), room, (room, width), room)]
    sizes, chosen = np.zeros((2, len(states), 2), dtype=np.int64)
    before = np.empty((len(states), game.width))
    situations = np.empty((len(states), len(measures), seats))
    found = [[each[:0]] for each in lists]
    for first in range(0, len(states), step):
        some = slice(first, first + step)
        by_decision = sizes[some], chosen[some], before[some], situations[some]
        out = Listing._make([*lists, *by_decision])
        with game.running():
            moves = list_options(
                game.kernels, states[some], codes[some], samples, repertoire, further, scratch, out
            )
        further = further[moves:]
        for kept, listed, end in zip(found, lists, sizes[some].sum(axis=0).repeat(2), strict=True):
            kept.append(listed[:end].copy())
    values, counts, variants, variant_counts = map(np.concatenate, found)
    habits, after = np.split(variants[:, 1:], [len(controls)], axis=1)
    if outcomes:
        outcomes = outcomes._replace(
            after=after.reshape(len(after), len(outcomes.names), seats).copy()
        )
    context = Context(
        starts_of(sizes[:, 1]),
        variants[:, 0].astype(np.int32),
        variant_counts.astype(np.float32),
        chosen[:, 1].copy(),
        dict(zip(controls, habits.T.astype(np.float32, order="C"), strict=True)),
        dict(zip(measures, situations.swapaxes(0, 1).astype(np.float32, order="C"), strict=True)),
        outcomes,
    )
    return {
        "starts": starts_of(sizes[:, 0]),
        "values": values,
        "counts": counts,
        "chosen": chosen[:, 0].copy(),
        "before": before[:, :seats],
        "context": context,
    }


def measures_at(game: Game, states: Ints, samples: int) -> Measures:
    """A game's own measures. A sealed move changes none, so a simultaneous game has none here."""
    names = () if game.simultaneous else game.measure_names
    most, width = game.max_branching, len(names) * game.players
    scratch = Scratch(
        np.empty((2, most), dtype=np.int64), _UNUSED, game.new_states(2), _UNUSED, np.empty(width)
    )
    step, before = max(1, _OPTIONS_PER_CALL // most), np.zeros((len(states), width))
    found = [before[:0]]
    for first in range(0, len(states) if names else 0, step):
        some = slice(first, first + step)
        after = np.zeros((len(states[some]) * most, width))
        with game.running():
            moves = list_measures(game.kernels, states[some], samples, scratch, after, before[some])
        found.append(after[:moves].copy())
    shaped = [at.reshape(len(at), len(names), game.players) for at in (np.vstack(found), before)]
    return Measures(names, shaped[0], shaped[1], game.default_mix if names else None)


def as_seen(choices: Kind) -> Kind:
    """The same decisions, valued from what the mover saw, so bad luck is not read as spite."""
    return relisted(choices, "player", measures_at if is_measured(choices) else None)


def measured(choices: Kind, measure: Measure = measures_at) -> Kind:
    """The same decisions and options, with every measure after each move in their context."""
    if choices.context is None or is_measured(choices):
        return choices
    if choices.columns != choices.players:
        return choices
    return replace(choices, context=relisted(choices, choices.view, measure).context)


def is_measured(choices: Decisions) -> bool:
    return choices.context is not None and choices.context.outcomes is not None


def relisted(choices: Kind, view: View, measure: Measure | None) -> Kind:
    """With the options listed anew from the positions."""
    states = states_to_search(choices, range(len(choices)), f"view={view}")
    parts = []
    runs = groupby(zip(states, choices.code, choices.game, strict=True), _game_of)
    for (game, _), run in runs:
        positions, codes, _ = zip(*run, strict=True)
        words = np.array([state.words for state in positions])
        samples = SAMPLES if view == "player" and game.hidden else 0
        parts.append(options_at(game, words, np.array(codes), samples, measure))
    if not parts:
        return replace(choices, view=view)
    width = choices.values.shape[1]

    def widened(name: str) -> Any:
        each = (part[name] for part in parts)
        return np.concatenate([np.pad(at, [(0, 0), (0, width - at.shape[1])]) for at in each])

    return replace(
        choices,
        starts=starts_of(np.concatenate([np.diff(part["starts"]) for part in parts])),
        values=widened("values"),
        counts=np.concatenate([part["counts"] for part in parts]),
        chosen=np.concatenate([part["chosen"] for part in parts]),
        before=widened("before"),
        context=Context.concatenate([part["context"] for part in parts], width),
        view=view,
    )


def _game_of(decision: tuple[State, int, int]) -> tuple[Game, int]:
    return decision[0].game, decision[2]
