"""The learner of Wilson, Zuckerman and Nau's socially oriented search."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from socialpref.base.errors import InputError
from socialpref.base.specs import check_range
from socialpref.inference.data.choices import Choices, View
from socialpref.inference.estimator import Estimator
from socialpref.inference.results.fit import Fit
from socialpref.inference.results.rows import assemble, point_row


@dataclass(kw_only=True, eq=False, repr=False)
class Delta(Estimator):
    """A player's row is the mean effect of their last moves: scores after, minus scores before.

    It measures what a player did, not what they chose it over, and forced moves count. There are
    no intervals.

    Attributes:
        window: How many moves, or ``all``.
    """

    name = "delta"

    window: int | Literal["all"] = 5
    view: View = "full"

    def _check_keys(self) -> None:
        super()._check_keys()
        check_range("delta: window", None if self.window == "all" else self.window, 1)

    def _estimate(self, choices: Choices) -> Fit:
        if choices.is_table:
            raise InputError("delta needs the scores before each move, which a table lacks")
        effects = choices.values[choices.taken] - choices.before
        rows = []
        for player, decisions in choices.by_player():
            recent = decisions if self.window == "all" else decisions[-int(self.window) :]
            seated = choices.parties[recent] >= 0
            targets, slots, moves = np.unique(
                choices.parties[recent][seated], return_inverse=True, return_counts=True
            )
            means = np.bincount(slots, effects[recent][seated]) / moves
            rows.append(point_row(player, targets, moves, means, centre=choices.constant_sum))
        return assemble(choices, self.spec, rows)
