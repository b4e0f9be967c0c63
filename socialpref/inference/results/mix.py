"""A learned mix of measures: among a fit's parameters, and in words."""

from collections.abc import Iterator

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.confidence import Z_95
from socialpref.display.wording import some
from socialpref.inference.model.mixes import MixBasis
from socialpref.inference.results.assembly import amended
from socialpref.inference.results.estimates import Parameters
from socialpref.inference.results.figures import Block, Parameter
from socialpref.inference.results.fit import Fit
from socialpref.rules.saved_mix import PREFIX

_MINOR = 0.1  # of the most important measure's effect


def with_mix(fit: Fit, basis: MixBasis, weights: Floats, covariance: Floats | None) -> Fit:
    named, spread = _parameters(basis, weights, covariance)
    blocks = () if spread is None else (Block((*named,), spread),)
    added = {
        "parameters": {**named, **fit.parameters},
        "covariance": (*blocks, *fit.covariance),
        "notes": () if covariance is None else _in_words(basis, weights, covariance),
    }
    return amended(fit, added)


def _parameters(basis: MixBasis, weights: Floats, covariance: Floats | None) -> Parameters:
    """At unit length in the measures' own units, from ``weights`` on the basis's mixes.

    Without a ``covariance`` the mix was not learned. Nor was the weight of a measure that is fixed.
    """
    mix, names = basis.mixes @ weights, [PREFIX + name for name in basis.names]
    length = float(np.linalg.norm(mix))
    mix /= length
    errors, spread = np.full(len(mix), np.nan), None
    if covariance is not None:
        jacobian = (np.eye(len(mix)) - np.outer(mix, mix)) @ basis.mixes / length
        spread = jacobian @ covariance @ jacobian.T
        errors = np.where(basis.spreads > 0, np.sqrt(spread.diagonal().clip(0)), np.nan)
    figures = map(Parameter, mix.tolist(), errors.tolist())
    return Parameters(dict(zip(names, figures, strict=True)), spread)


def _in_words(basis: MixBasis, weights: Floats, covariance: Floats) -> Iterator[str]:
    """Measures are ranked by how far they move a choice, since their units differ."""
    mix = basis.mixes @ weights
    errors = np.sqrt(np.einsum("ki,ij,kj->k", basis.mixes, covariance, basis.mixes).clip(0))
    effects = mix * basis.spreads
    counts = (np.abs(mix) > Z_95 * errors) & (np.abs(effects) > _MINOR * np.abs(effects).max())
    ranked = [at for at in np.argsort(-np.abs(effects)) if counts[at]]
    wanted = [basis.names[at] for at in ranked if mix[at] > 0]
    shunned = [basis.names[at] for at in ranked if mix[at] < 0]
    if wanted:
        rest = f", and then by {some(wanted[1:])}" if wanted[1:] else ""
        yield f"These players seem to go mostly by {wanted[0]}{rest}."
    if shunned:
        yield f"With the other measures equal, they seem to count {some(shunned)} against a seat."
    if not ranked:
        yield "No one measure is clearly what these players go by."
    if basis.tied:
        yield f"{some(basis.tied)} move together here, so only their combined effect is known."
