"""The measures that an evaluation may mix, for each option."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from socialpref.base.arrays import Bools, Floats
from socialpref.base.errors import InputError, quote
from socialpref.inference.data.choices import Choices, Kind
from socialpref.inference.data.context import Measures
from socialpref.inference.data.options import split_by_controls
from socialpref.rules.evaluated import SCORE


def measures_of(choices: Choices) -> Measures:
    """Return the measures of each option of ``split_by_controls(choices)``, with a default mix.

    Scores that are no mix of the measures, as in a table, are one more measure: ``score``.
    """
    context = choices.context
    if context and context.outcomes and context.outcomes.default_mix:
        return context.outcomes
    scores = choices.values[context.parents(choices.starts)] if context else choices.values
    after, before = scores[:, None], choices.before[:, None]
    names: tuple[str, ...] = ()
    if context and (listed := context.outcomes):
        kept = [at for at, name in enumerate(listed.names) if name != SCORE]
        after = np.hstack([listed.after[:, kept], after])
        before = np.hstack([listed.before[:, kept], before])
        names = tuple(listed.names[at] for at in kept)
    return Measures((*names, SCORE), after, before, (*[0.0] * len(names), 1.0))


def scored_by(choices: Kind, names: Sequence[str], mix: Floats) -> Kind:
    """Make an option of each variant, and score it by these weights on its measures.

    Where the game's scores have a constant sum, so have these.
    """
    offered, after, before, _ = measures_of(choices)
    if missing := [name for name in names if name not in offered]:
        raise InputError(f"the mix needs the measure {quote(missing[0])}, which these games lack")
    weights = np.zeros(len(offered))
    weights[[*map(offered.index, names)]] = mix
    values, standing = (np.einsum("vkm,k->vm", each, weights) for each in (after, before))
    finer, context = split_by_controls(choices), choices.context
    if choices.constant_sum:
        present = choices.parties >= 0
        standing = _centred(standing, present)
        values = _centred(values, present.repeat(finer.sizes, axis=0))
    if context is not None:
        options = np.arange(len(values)) - finer.starts[:-1].repeat(finer.sizes)
        context = replace(context, options=options.astype(np.int32), outcomes=None)
    named = dict(zip(names, mix.tolist(), strict=True))
    return finer.replace(values=values, before=standing, extras={}, context=context, mix=named)


def _centred(scores: Floats, present: Bools) -> Floats:
    mean = scores.sum(axis=1, keepdims=True) / present.sum(axis=1, keepdims=True)
    return np.asarray((scores - mean) * present)
