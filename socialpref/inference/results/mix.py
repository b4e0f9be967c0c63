"""A learned mix of measures: among a fit's parameters, and in its notes."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.confidence import Z_95
from socialpref.inference.model.matrix import Layout
from socialpref.inference.model.mixes import MixBasis
from socialpref.inference.results import notices
from socialpref.inference.results.fit import Fit
from socialpref.inference.results.game_words import labels
from socialpref.inference.results.notice import Notice
from socialpref.inference.results.parameters import Label, Parameters
from socialpref.inference.results.report import Report, amended

_MINOR = 0.1  # of the most important measure's effect
_MOVES_EACH = 25  # for each mix. Fewer are so easily fitted that the curvature is no guide.
_VAGUE = 0.2  # radians, as the standard error of a turn of the mix


class Sensitivity(NamedTuple):
    """One player's coefficients in the columns' own units, and their slopes in turns of the mix."""

    layout: Layout
    theta: Floats
    slopes: Floats


def widened(fit: Fit, sensitivities: Iterable[Sensitivity], covariance: Floats) -> Fit:
    """Add the uncertainty of the mix to the intervals of rows that were fitted under it."""
    pairs = fit.pairs
    margins, places = np.full(len(pairs.weight), np.nan), np.arange(len(pairs.weight), dtype=float)
    for layout, theta, slopes in sensitivities:
        row, moved = theta[layout.in_row], slopes[layout.in_row]
        if layout.centred:
            row, moved = row - row.mean(), moved - moved.mean(axis=0)
        length = np.linalg.norm(row) or np.inf
        jacobian = (moved - np.outer(row, row @ moved) / length**2) / length
        errors = np.sqrt(np.einsum("ik,kl,il->i", jacobian, covariance, jacobian).clip(0))
        targets = fit.column_indices(layout.names[: len(row)])
        found = fit.look_up(places, fit.player_indices([layout.player]), targets)
        margins[found[~np.isnan(found)].astype(np.int64)] = Z_95 * errors[~np.isnan(found)]
    # A weight that the mix was not learned with gets the typical margin of those that it was.
    is_known = ~np.isnan(margins)
    margins[~is_known] = np.median(margins[is_known]) if is_known.any() else 0
    low = (pairs.weight - np.hypot(pairs.weight - pairs.low, margins)).clip(-1, 1)
    high = (pairs.weight + np.hypot(pairs.high - pairs.weight, margins)).clip(-1, 1)
    return replace(fit, pairs=pairs._replace(low=low, high=high))


def why_default(basis: MixBasis, covariance: Floats | None, moves: int) -> Report:
    """Say why the default mix is kept. ``covariance`` is that of the turns, if there are any."""
    if len(basis.names) == 1:
        notice = notices.mix_not_learned("no measures")
    elif covariance is None:
        notice = notices.mix_not_learned("no variation")
    elif np.median(np.linalg.eigvalsh(covariance)) > _VAGUE**2 or moves < _MOVES_EACH * basis.size:
        notice = notices.mix_not_learned("few games")
    else:
        notice = notices.default_mix_kept()
    return Report([notice])


def with_mix(fit: Fit, basis: MixBasis, weights: Floats, covariance: Floats | None) -> Fit:
    notes = [] if covariance is None else [_what_counts(fit, basis, weights, covariance)]
    return amended(fit, Report(notes, shared=[_parameters(basis, weights, covariance)]))


def _parameters(basis: MixBasis, weights: Floats, covariance: Floats | None) -> Parameters:
    """Turn ``weights`` on the basis's mixes into a weight on each measure, at unit length.

    The errors take that length as given, or one rare measure with a large weight would swamp them
    all. Without a ``covariance`` the mix was not learned. Nor was a fixed measure's weight.
    """
    mix, names = basis.mixes @ weights, [Label(name, kind="mix") for name in basis.names]
    length = float(np.linalg.norm(mix))
    mix /= length
    errors, spread = np.full(len(mix), np.nan), None
    if covariance is not None:
        spread = basis.mixes @ covariance @ basis.mixes.T / length**2
        errors = np.where(basis.spreads > 0, np.sqrt(spread.diagonal().clip(0)), np.nan)
    return Parameters.with_errors(names, mix, errors)._replace(covariance=spread)


def _what_counts(fit: Fit, basis: MixBasis, weights: Floats, covariance: Floats) -> Notice:
    """Note the measures that clearly count, ranked by how far each moves a choice."""
    mix = basis.mixes @ weights
    errors = np.sqrt(np.einsum("ki,ij,kj->k", basis.mixes, covariance, basis.mixes).clip(0))
    effects = mix * basis.spreads
    counts = (np.abs(mix) > Z_95 * errors) & (np.abs(effects) > _MINOR * np.abs(effects).max())
    ranked = [at for at in np.argsort(-np.abs(effects)) if counts[at]]
    wanted = [basis.names[at] for at in ranked if mix[at] > 0]
    shunned = [basis.names[at] for at in ranked if mix[at] < 0]
    return notices.mix(*(labels(fit.scoring, each) for each in (wanted, shunned, basis.tied)))
