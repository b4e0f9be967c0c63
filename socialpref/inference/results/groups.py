"""What was found of groups of players."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from socialpref.base.text import printable
from socialpref.display.wording import aligned, figure, p_value, some
from socialpref.inference.results.effect_words import EFFECT_WORDS
from socialpref.inference.results.findings import EffectUnit
from socialpref.inference.results.values import Number, Probability

_LEVEL = 0.05
_MOST_IN_A_GRID = 5
ABOUT_THE_MATRIX = (
    "How much more each group gives another than its generosity and the other's popularity "
    "would lead one to expect."
)


class OwnGroup(NamedTuple):
    """The extra weight on a member of one's own group, with its 95% interval and its p-value."""

    estimate: Number
    low: Number
    high: Number
    p: Probability


class BetweenGroups(NamedTuple):
    """How one group treats another, with the 95% interval. It is NaN if their members never met."""

    giver: str
    receiver: str
    estimate: Number = math.nan
    low: Number = math.nan
    high: Number = math.nan


@dataclass(frozen=True, repr=False)
class GroupBias:
    """Whether players favour their own group. The errors allow for the pairs' own likings.

    Attributes:
        groups: The matrix among groups, a row at a time. Its rows and columns are centred.
        ungrouped: The players who were left out, as they have no group.
    """

    own_group: OwnGroup
    groups: Sequence[BetweenGroups]
    effect_unit: EffectUnit
    ungrouped: tuple[str, ...] = ()

    def summary(self) -> str:
        lines = [conclusion(self.own_group, self.effect_unit), "", *self.matrix_lines()]
        return "\n".join(map(printable, lines))

    def matrix_lines(self) -> list[str]:
        """The matrix as text; or its diagonal, if it is too wide."""
        names = [*dict.fromkeys(cell.giver for cell in self.groups)]
        cells = {cell[:2]: figure(*cell[2:]) for cell in self.groups}
        if len(names) <= _MOST_IN_A_GRID:
            rows = [
                ["", *names],
                *([one, *(cells[one, other] for other in names)] for one in names),
            ]
        else:
            own = ([name, cells[name, name]] for name in names if cells[name, name] != "unknown")
            rows = [["", "to its own members"], *own]
        lines = [
            f"The groups, in {EFFECT_WORDS[self.effect_unit].label} with 95% intervals:",
            *aligned(rows),
        ]
        return lines + [f"Left out, with no group: {some(self.ungrouped)}."] * bool(self.ungrouped)

    def __str__(self) -> str:
        return self.summary()

    def __repr__(self) -> str:
        return f"<GroupBias: {figure(*self.own_group[:3])}>"


def conclusion(own: OwnGroup, unit: EffectUnit) -> str:
    size = f"{EFFECT_WORDS[unit].phrase.format(figure(*own[:3]))} (p {p_value(own.p)})"
    if own.p > _LEVEL:
        return f"Players do not clearly treat their own group differently: {size}."
    return f"Players {'favour' if own.estimate > 0 else 'oppose'} their own group, with {size}."
