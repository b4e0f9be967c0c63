"""Seeded games between players whose rows are known."""

from dataclasses import replace
from functools import cache

import numpy as np

import socialpref as sp
from socialpref.inference import Choices
from socialpref.inference.model.likelihood import log_probabilities
from socialpref.orientation import angle, unit

QUORIDOR = "quoridor:max_moves=100"
NAMES = ("Ann", "Ben", "Cy", "Di")
ROWS = np.array(
    [[1, -0.7, 0.8, -0.7], [-0.4, 0.5, -0.9, -0.2], [0.6, -0.8, 1, -0.6], [-0.9, 0.4, -0.3, 0.6]]
)


def planted(rows, games, keys="depth=1,precision=3", game=QUORIDOR, seed=0):
    """Games in rotated seats between players with these rows over one another."""
    names = NAMES[: len(rows)]
    agents = [
        sp.make_agent(f"sos:belief=true,{keys}", name=name, row=dict(zip(names, row, strict=True)))
        for name, row in zip(names, np.asarray(rows).tolist(), strict=True)
    ]
    return sp.play(game, agents, games=games, seed=seed).records


@cache
def league(games=40, keys="depth=1,precision=3"):
    return Choices.from_logs(planted(ROWS, games, keys))


def strangers(games, keys, seed=0):
    """Games whose players draw new rows, uniform in [-1, 1], each time."""
    agents = [f"social:{keys},name={name}" for name in NAMES]
    return sp.play(QUORIDOR, agents, games=games, seed=seed).records


def in_order(fit, figures=None):
    """A fit's matrix with the players in the order of NAMES."""
    order = [fit.players.index(name) for name in NAMES if name in fit.players]
    return (fit.matrix if figures is None else figures)[np.ix_(order, order)]


def angles(fit, rows=ROWS):
    return angle(in_order(fit), rows, centre=fit.centred)


def covered(fit, rows):
    """Whether each interval holds the true weight, with ``rows`` in the fit's own order."""
    truth = unit(np.where(np.isnan(fit.matrix), np.nan, rows), centre=fit.centred)
    return ((fit.low <= truth) & (truth <= fit.high))[~np.isnan(fit.matrix)]


def rechosen(choices, thetas, rng, slip=0.0):
    """The same decisions, chosen anew by the model. ``thetas`` is ``(players, columns)``."""
    by_decision = thetas[choices.player[:, None], choices.parties]
    logs = log_probabilities(choices, by_decision, np.full(len(choices), slip))
    luck = logs + np.log(choices.counts) + rng.gumbel(size=len(logs))
    firsts = choices.starts[:-1]
    order = np.lexsort((-luck, np.arange(len(choices)).repeat(choices.sizes)))
    return replace(choices, chosen=order[firsts] - firsts)


def reseated(choices, players, rng, hub=False):
    """The same games, each between four of many names; with ``hub``, the first is in them all."""
    tables = np.array([rng.choice(players, 4, replace=False) for _ in choices.sources])
    if hub:
        tables[:, 0] = np.where((tables == 0).any(axis=1), tables[:, 0], 0)
    parties = tables[choices.game]
    names = tuple(f"p{index}" for index in range(players))
    player = parties[np.arange(len(choices)), choices.own]
    return replace(choices, players=names, columns=names, parties=parties, player=player)


def repeated(choices, times):
    """The same games again, as new ones."""
    sources = range(len(choices.sources))
    copies = [replace(choices, sources=tuple((n, at) for at in sources)) for n in range(times)]
    return Choices.concatenate(copies)
