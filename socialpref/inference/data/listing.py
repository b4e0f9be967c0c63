"""Listing the options of a game's positions: with all in view, or from what the mover could see.

From the mover's view, an outcome is the mean over some sampled deals: states that the mover cannot
tell from the true one. A card game shares its play-outs among them. Its scores are a mix of its
measures, so one pass gives both, and the measures are kept.
"""

from collections.abc import Callable, Iterator
from typing import Any, Literal, TypeAlias

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.inference.data.context import Context, Measures
from socialpref.inference.data.option_kernels import (
    TRUE_STATE,
    Listing,
    Scratch,
    Sums,
    add_outcomes,
    list_options,
)
from socialpref.inference.data.ragged import starts_of
from socialpref.rules.game import Game
from socialpref.rules.kernels import Kernels

View: TypeAlias = Literal["auto", "full", "player"]
Measure: TypeAlias = Callable[[Game, Ints, bool], Measures]
"""From some states, and whether to sample deals, to their measures with a row for each move."""

STATES_PER_RUN = 4_000

_DEALS = 16  # for a game that does not say how many
_OPTIONS_PER_CALL = 2**15


def options_at(
    game: Game, states: Ints, codes: Ints, view: View, measure: Measure | None = None
) -> dict[str, Any]:
    """Return the fields of ``Choices`` for some states, in which the moves ``codes`` were made."""
    is_sampled = game.hidden and (game.shares_playouts if view == "auto" else view == "player")
    scores, before, outcomes = _known_outcomes(game, states, is_sampled, measure)
    further, seats = np.empty((0, 0)), game.players
    if outcomes and outcomes.names:
        further = outcomes.after.reshape(-1, len(outcomes.names) * seats)
    stakes = game.stakes(states)
    listing = _listing(game, (states, codes, stakes), scores, before, further)
    values, counts, variants, variant_counts, sizes, chosen, _, situations = listing
    controls, measures = control_names(game), _cheap_measure_names(game)
    habits, after = np.split(variants[:, 1:], [len(controls)], axis=1)
    if outcomes:
        outcomes = outcomes._replace(
            after=after.reshape(len(after), len(outcomes.names), seats).copy(),
            before=outcomes.before / stakes[:, None, None],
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
        "stakes_vary": bool((stakes != 1).any()),
        "hidden": game.hidden,
        "view": "player" if is_sampled else "full",
    }


def control_names(game: Game) -> tuple[str, ...]:
    """Name a game's own controls, and then one for each move of its repertoire."""
    return (*game.control_names, *(f"move {name}" for name in game.repertoire))


def measures_at(game: Game, states: Ints, is_sampled: bool) -> Measures:
    """A game's own measures. A sealed move changes none, so a simultaneous game has none here."""
    names = () if game.simultaneous else game.measure_names
    after: Floats = np.empty((0, 0))
    before: Floats = np.empty((len(states), 0))
    if names:
        after, before = _mean_outcomes(game, states, len(names), is_sampled)
    after, before = (each.reshape(len(each), len(names), game.players) for each in (after, before))
    return Measures(names, after, before, game.default_mix if names else None)


def _known_outcomes(
    game: Game, states: Ints, is_sampled: bool, measure: Measure | None
) -> tuple[Floats, Floats, Measures | None]:
    """Return the scores after each move and before, and any measures, ahead of the listing.

    Play-outs are too costly to run twice, so they give the measures, and those give the scores.
    Sampled deals give scores in any case. Otherwise the listing works them out.
    """
    is_shared = game.shares_playouts and (is_sampled or game.default_mix is not None)
    measure = measure or (measures_at if is_shared else None)
    outcomes = measure(game, states, is_sampled) if measure else None
    if is_shared and outcomes and outcomes.default_mix:
        mix = np.array(outcomes.default_mix)
        return mix @ outcomes.after, mix @ outcomes.before, outcomes
    if is_sampled:
        return *_mean_outcomes(game, states, 0, is_sampled=True), outcomes
    return np.empty((0, 0)), np.empty((len(states), game.width)), outcomes


def _listing(
    game: Game,
    decisions: tuple[Ints, Ints, Floats],
    scores: Floats,
    before: Floats,
    further: Floats,
) -> Listing:
    """Call ``list_options`` on a few states at a time, and join the options that it lists."""
    states, codes, stakes = decisions
    repertoire, seats = np.array([*game.repertoire.values()], dtype=np.int64), game.players
    width = 1 + len(control_names(game)) + further.shape[1]
    scratch = _scratch(game, width)
    room = min(_states_per_call(game), len(states)) * game.max_branching
    buffers = [np.empty(shape) for shape in ((room, seats), room, (room, width), room)]
    sizes, chosen = np.zeros((2, len(states), 2), dtype=np.int64)
    situations = np.empty((len(states), len(_cheap_measure_names(game)), seats))
    found = [[buffer[:0]] for buffer in buffers]
    for some in _calls(game, states):
        out = Listing._make([*buffers, sizes[some], chosen[some], before[some], situations[some]])
        with game.running():
            made = states[some], codes[some], stakes[some]
            moves = list_options(game.kernels, *made, repertoire, scores, further, scratch, out)
        scores, further = scores[moves:], further[moves:]
        ends = sizes[some].sum(axis=0).repeat(2)  # Two buffers hold options, and two variants.
        for kept, buffer, end in zip(found, buffers, ends, strict=True):
            kept.append(buffer[:end].copy())
    return Listing._make([*map(np.concatenate, found), sizes, chosen, before, situations])


def _cheap_measure_names(game: Game) -> tuple[str, ...]:
    return (*game.measure_names[: game.cheap_measures], *game.pair_measure_names)


def _mean_outcomes(
    game: Game, states: Ints, measures: int, is_sampled: bool
) -> tuple[Floats, Floats]:
    """Return so many measures, or with 0 the scores: after each move in turn, and before."""
    width = max(measures, 1) * game.players
    deals = dict(enumerate(_kernels_by_deal(game))) if is_sampled else {TRUE_STATE: game.kernels}
    scratch, before = _scratch(game, width), np.zeros((len(states), width))
    after = [before[:0]]
    for some in _calls(game, states):
        room = len(states[some]) * game.max_branching
        sums = Sums(np.zeros((room, width)), np.zeros(room), before[some])
        with game.running():
            for deal, kernels in deals.items():
                moves = add_outcomes(kernels, states[some], deal, measures, scratch, sums)
        after.append(sums.after[:moves] / np.maximum(sums.counts[:moves, None], 1))
    return np.vstack(after), before / len(deals)


def _kernels_by_deal(game: Game) -> list[Kernels]:
    if not game.shares_playouts:
        return [game.kernels] * _DEALS
    return [game.kernels._replace(rules=each.ctypes.data) for each in game.constants_by_deal]


def _scratch(game: Game, width: int) -> Scratch:
    return Scratch(
        np.empty((2, game.max_branching), dtype=np.int64),
        np.empty((game.max_branching + 1, game.width)),
        game.new_states(2),
        np.empty((len(game.pair_measure_names), game.players, game.players)),
        np.empty(width),
    )


def _states_per_call(game: Game) -> int:
    return max(1, _OPTIONS_PER_CALL // game.max_branching)


def _calls(game: Game, states: Ints) -> Iterator[slice]:
    step = _states_per_call(game)
    return (slice(first, first + step) for first in range(0, len(states), step))
