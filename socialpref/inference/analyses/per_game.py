"""Fitting each game of a log on its own."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from sklearn.base import clone

from socialpref.arrays import Ints
from socialpref.errors import InputError, quote
from socialpref.inference.data.choices import NOBODY, Choices, LoggedGame, starts_of
from socialpref.inference.estimator import Estimator
from socialpref.inference.results.fit import Fit


def fit_each_game(model: Estimator, choices: Choices) -> Iterator[Fit]:
    """A fit for each game, with only its own players. ``details["source"]`` says which it is."""
    if (choices.game < 0).any():
        raise InputError("fitting each game alone needs a game log, or a table with a game column")
    order = np.argsort(choices.game, kind="stable")
    ordered = choices if (np.diff(choices.game) >= 0).all() else choices[order]
    games, firsts = np.unique(ordered.game, return_index=True)
    among_players = choices.columns == choices.players
    for game, first, end in zip(games, firsts, [*firsts[1:], len(ordered)], strict=True):
        source = choices.sources[game]
        alone = _alone(ordered, first, end, among_players=among_players)
        result = clone(model).partial_fit(alone).result_
        if isinstance(source, LoggedGame):
            label = str(source.record.place or f"game {game + 1}")
        else:
            label = f"game {quote(source[-1] if isinstance(source, tuple) else source)}"
        yield replace(result, details={**result.details, "source": label})


def _alone(choices: Choices, first: int, end: int, *, among_players: bool) -> Choices:
    """One game's run of decisions, as if no others had been read. It costs only their size."""
    run, options = slice(first, end), slice(choices.starts[first], choices.starts[end])
    width = int((choices.parties[first] >= 0).sum())
    parties, player = choices.parties[run, :width], choices.player[run]
    if among_players:
        kept = parties[0]
        parties = _renumbered(parties, kept)
        columns = tuple(choices.columns[index] for index in kept)
    else:
        kept, columns = np.unique(player), choices.columns
    return replace(
        choices,
        starts=starts_of(choices.sizes[run]),
        values=np.ascontiguousarray(choices.values[options, :width]),
        counts=choices.counts[options],
        extras={name: column[options] for name, column in choices.extras.items()},
        before=choices.before[run, :width],
        **{name: getattr(choices, name)[run] for name in ("chosen", "own", "move", "positions")},
        player=_renumbered(player, kept),
        parties=parties,
        game=np.zeros_like(player),
        players=tuple(choices.players[index] for index in kept),
        columns=columns,
        sources=(choices.sources[choices.game[first]],),
        skipped=(),
        warnings=(),
    )


def _renumbered(indices: Ints, kept: Ints) -> Ints:
    order = np.argsort(kept)
    return np.where(indices < 0, NOBODY, order[np.searchsorted(kept[order], indices)])
