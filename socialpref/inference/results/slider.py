"""The SVO slider measure of Murphy, Ackermann and Handgraaf (2011).

Its angle is that of the mean allocation, not of the weights: someone who always maximises their
lead scores −16.26°, where the orientation spectrum puts them at −45°.
"""

import bisect
import math
from typing import Any, NamedTuple

import numpy as np

from socialpref.inference.data.roles import OTHER, SELF
from socialpref.inference.data.sources import as_choices

_CENTRE = 50
_CUT_OFFS = (-12.04, 22.45, 57.15)
LABELS = ("competitive", "individualistic", "prosocial", "altruistic")
# The six primary items, each as its least (self, other) and its greatest.
_ITEMS = np.array(
    [
        (85, 15, 85, 85),
        (85, 15, 100, 50),
        (50, 85, 85, 100),
        (50, 15, 85, 100),
        (50, 50, 100, 100),
        (85, 50, 100, 85),
    ]
)


class SliderScore(NamedTuple):
    angle: float
    label: str

    @classmethod
    def of(cls, kept: float, given: float) -> "SliderScore":
        """Score the mean amounts kept and given over the six primary items."""
        angle = math.degrees(math.atan2(given - _CENTRE, kept - _CENTRE))
        return cls(angle, LABELS[bisect.bisect(_CUT_OFFS, angle)])


def score_slider(data: Any) -> dict[str, SliderScore]:
    """Score each player who answered all six primary items in a choice table.

    Items are known by their payoffs, ``self`` and ``other``, so any other decisions are ignored.
    """
    choices = as_choices(data)
    if not len(choices) or choices.columns[:2] != (SELF, OTHER):
        return {}
    payoffs, firsts = choices.values[:, :2], choices.starts[:-1]
    ends = np.hstack([np.minimum.reduceat(payoffs, firsts), np.maximum.reduceat(payoffs, firsts)])
    totals = np.zeros((len(choices.players), len(_ITEMS), 3))
    for item, wanted in enumerate(_ITEMS):
        answers = np.flatnonzero((ends == wanted).all(axis=1))
        counted = np.column_stack([payoffs[choices.taken[answers]], np.ones(len(answers))])
        np.add.at(totals[:, item], choices.player[answers], counted)
    complete = np.flatnonzero(totals[:, :, 2].all(axis=1))
    means = (totals[complete, :, :2] / totals[complete, :, 2:]).mean(axis=1)
    return {
        choices.players[at]: SliderScore.of(*mean) for at, mean in zip(complete, means, strict=True)
    }
