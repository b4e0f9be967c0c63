"""A fit as it is put before a reader.

Where moves can only harm, a player who harms no one fits every row from selfish to selfless. The
middle of that range is the best guess, and stays in the fit; but it would read as fondness.
"""

import dataclasses
from typing import TypeVar

import numpy as np

from socialpref.inference.results.figures import Figures, among_players, own_columns

_Fit = TypeVar("_Fit", bound=Figures)
_READS_AS_FOND = 0.1  # a mean weight on the others
_NOTE = (
    "Weights of 0 are shown as selfish because no move says otherwise.",
    "They could be anywhere in their intervals.",
)


def as_shown(fit: _Fit) -> _Fit:
    """Each row that leans to everyone, though it may well be selfish, without that fondness."""
    if not among_players(fit) or fit.centred:
        return fit
    source, target, weight, low, high, _ = fit.pairs
    is_own, known = target == own_columns(fit)[source], ~np.isnan(weight)
    allows_selfish = np.where(is_own, (high >= 1) & (weight > 0), (low <= 0) & (high >= 0))
    against, lean = (
        np.bincount(source, figures, len(fit.players))
        for figures in (
            (known | is_own) & ~allows_selfish,
            np.where(known & ~is_own, weight - _READS_AS_FOND, 0),
        )
    )
    is_reset = ((against == 0) & (lean > 0))[source] & known
    if not is_reset.any():
        return fit
    harm = np.where(known & ~is_own & (weight < -_READS_AS_FOND), weight, 0)
    own = np.sqrt(1 - np.bincount(source, harm**2).clip(max=1))[source]
    pairs = fit.pairs._replace(weight=np.where(is_reset, np.where(is_own, own, harm), weight))
    return dataclasses.replace(fit, pairs=pairs, notes=(*_NOTE, *fit.notes))
