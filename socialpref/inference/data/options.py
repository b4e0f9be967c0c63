"""The same decisions with their options listed anew: in another view, or more finely."""

from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np

from socialpref.base.errors import InputError
from socialpref.base.parallel import batched
from socialpref.inference.data.choices import Choices, Kind
from socialpref.inference.data.context import Context
from socialpref.inference.data.listing import STATES_PER_RUN, Measure, View, measures_at, options_at
from socialpref.inference.data.ragged import chained
from socialpref.inference.data.storage import padded
from socialpref.rules.state import State


def in_view(choices: Kind, view: View) -> Kind:
    """Value the options in this view, if they are not yet. ``auto`` leaves them as they are."""
    if view == "player" and choices.is_table:
        raise InputError("view=player needs a game's rules, which a choice table lacks")
    if view in ("auto", choices.view) or not choices.hidden:
        return choices
    return _relisted(choices, view, None)


def measured(choices: Kind, measure: Measure = measures_at) -> Kind:
    """The same decisions and options, with every measure after each move in their context."""
    if choices.context is None or not choices.among_players:
        return choices
    if is_measured(choices) and measure is measures_at:
        return choices
    return choices.replace(context=_relisted(choices, choices.view, measure).context)


def is_measured(choices: Choices) -> bool:
    return choices.context is not None and choices.context.outcomes is not None


def split_by_controls(choices: Kind) -> Kind:
    """Make an option of each variant of a game's moves, and give its controls as ``extras``."""
    if (context := choices.context) is None:
        return choices
    sizes, firsts = np.diff(context.starts), context.starts[:-1]
    if (context.options >= choices.sizes.repeat(sizes)).any():
        raise InputError("these Choices are damaged: their options are not those of their context")
    # If `chosen` was replaced, as in a simulation, the option's first variant stands for it.
    is_taken = context.options == choices.chosen.repeat(sizes)
    first = np.minimum.reduceat(np.where(is_taken, np.arange(len(is_taken)), len(is_taken)), firsts)
    parents = context.parents(choices.starts)
    return choices.replace(
        starts=context.starts,
        values=choices.stored("values")[parents],
        counts=context.counts,
        chosen=np.where(is_taken[firsts + context.chosen], context.chosen, first - firsts),
        extras={name: at[parents] for name, at in choices.extras.items()}
        | {name: at.astype(np.float32, copy=False) for name, at in context.controls.items()},
        context=None,
    )


def states_to_search(choices: Choices, decisions: Iterable[int], purpose: str) -> Iterator[State]:
    """The positions of some decisions, for a kernel that writes every player's score anew."""
    if choices.is_table:
        raise InputError(f"{purpose} needs a game's rules, which a choice table lacks")
    among_players = choices.among_players
    for state in choices.states(decisions):
        if not among_players or state.game.players > choices.width:
            raise InputError(f"{purpose} needs every player's score, not other features")
        yield state


def _relisted(choices: Kind, view: View, measure: Measure | None) -> Kind:
    """List the options anew from the positions, a run of one game's at a time."""
    if not len(choices):
        return choices.replace(view=view)
    states = states_to_search(choices, range(len(choices)), f"view={view}")
    moves, parts = zip(states, choices.code, strict=True), []
    for _, under_same_rules in groupby(moves, lambda move: id(move[0].game)):
        for run in batched(under_same_rules, STATES_PER_RUN):
            positions, codes = zip(*run, strict=True)
            words = np.array([state.words for state in positions])
            parts.append(options_at(positions[0].game, words, np.array(codes), view, measure))
    return choices.replace(
        starts=chained(part["starts"] for part in parts),
        values=np.concatenate([padded(part["values"], choices.width) for part in parts]),
        counts=np.concatenate([part["counts"] for part in parts]),
        chosen=np.concatenate([part["chosen"] for part in parts]),
        before=np.concatenate([padded(part["before"], choices.width) for part in parts]),
        context=Context.concatenate([part["context"] for part in parts], choices.width),
        view=view,
    )
