"""How far a fit's weights depart from selfishness, the surest first."""

import numpy as np

from socialpref.inference.results.figures import Figures, Pairs, own_columns

_ROUNDING = 1e-12


def leanings(fit: Figures) -> Pairs:
    """Rank the known weights on all but a player's own score, each less its neutral value.

    That is 0, except in centred rows, where a selfish player weighs all the others alike: there it
    is the player's mean weight on them.
    """
    pairs = fit.pairs
    own = own_columns(fit)
    is_social = (pairs.target != own[pairs.source]) & ~np.isnan(pairs.weight)
    source, target, weight, low, high, evidence = (column[is_social] for column in pairs)
    if fit.centred and len(source):
        neutral = np.bincount(source, weight)[source] / np.bincount(source)[source]
        weight, low, high = weight - neutral, low - neutral, high - neutral
    social = Pairs(source, target, weight, low, high, evidence)
    sureness = social.sureness
    order = np.argsort(-sureness, kind="stable")
    order = order[np.abs(weight[order]) > _ROUNDING]
    # Where nearly everyone competes, the few favours would be crowded out: so the signs take turns.
    favours = weight[order] > 0
    turn = np.where(favours, favours.cumsum(), (~favours).cumsum())
    order = order[np.argsort(np.where(sureness[order] > 0, turn, len(order) + 1), kind="stable")]
    return Pairs(*(column[order] for column in social))


def leaning_index(fit: Figures, ranked: Pairs, player: str, toward: str) -> int | None:
    """Where one player's leaning toward another is among the ``ranked`` ones, if it is."""
    source, target = fit.player_indices([player]), fit.column_indices([toward])
    found = np.flatnonzero((ranked.source == source) & (ranked.target == target))
    return int(found[0]) if len(found) else None
