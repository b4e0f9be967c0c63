"""The measures that an evaluation may mix, for each option."""

import numpy as np

from socialpref.inference.data.context import Measures
from socialpref.inference.data.decisions import Decisions
from socialpref.rules.evaluated import SCORE


def measures_of(choices: Decisions) -> Measures:
    """With a row for each option of ``split_by_controls(choices)``, and always a default mix.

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
