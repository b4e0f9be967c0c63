"""The social relations model: i's weight on j is a mean, plus i's effect as a giver, j's as a
receiver, and the pair's own. This lays those effects out as one sparse linear map.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.inference.model.design import Design
from socialpref.inference.model.spread import Spread

GIVER, RECEIVER = 0, 1  # among a person's effects; the weight on self and any habits follow
OWN, OTHERS = 0, 1  # among the means; the columns outside the row follow
# One yes or no for each pair hardly tells a pair's effect from chance, so this prior is narrow.
_PAIR_SD = 1.0


class Seating(NamedTuple):
    """C runs of decisions with m coefficients each, of which the first are weights on people.

    Attributes:
        chooser: ``(C,)``, or -1 for a stranger.
        people: Whose score each of those columns is, or -1: ``(C, seats)``.
        is_own, is_other: Whether it is the chooser's, or another's: ``(C, seats)``.
    """

    chooser: Ints
    people: Ints
    is_own: Bools
    is_other: Bools


@dataclass(frozen=True, eq=False)
class Network:
    """All the effects in one vector: the means, then each person's, then each dyad's two.

    Attributes:
        design: With a cell for each chooser and set of parties.
        has_own: Whether the weight on self can be told from those on others. If not, it is 0.
        habits: Which coefficients outside the row differ between people, counted from the first.
    """

    design: Design
    has_own: bool
    habits: Ints

    @cached_property
    def seating(self) -> Seating:
        return seating_of(self.design.matrix[self.design.decisions[self.design.cells[:-1]]])

    @cached_property
    def people(self) -> int:
        return len(self.design.matrix.players)

    @cached_property
    def seats(self) -> int:
        return int(self.seating.people.shape[1])

    @cached_property
    def means(self) -> int:
        return int(2 + self.design.slots.shape[1] - self.seats)

    @cached_property
    def spreads(self) -> tuple[Spread, Spread]:
        """Of people's effects, and of dyads'."""
        weights = 2 + self.has_own
        return Spread(weights + len(self.habits), weights), Spread(
            2, 2, is_exchangeable=True, usual_sd=_PAIR_SD
        )

    @cached_property
    def dyads(self) -> Ints:
        """The key of each two people of whom one has weighed the other, in order."""
        return np.unique(self._keys(self.seating)[self.seating.is_other])

    @cached_property
    def shows_pairs(self) -> bool:
        """Whether the choices can tell a pair's effect from chance.

        They cannot if each chooser said yes or no to each other person at most once.
        """
        design, seating = self.design, self.seating
        answers = design.tested[:, : self.seats][seating.is_other]
        by_side = np.bincount(self.sides(seating)[seating.is_other], answers)
        return bool(by_side.max(initial=0) > 1 or design.matrix.sizes.max() > self.seats)

    @cached_property
    def size(self) -> int:
        return self.means + self.people * self.spreads[0].effects + 2 * len(self.dyads)

    def split(self, effects: Any) -> tuple[Any, Any, Any]:
        """Views of the means, of people's effects by row, and of dyads' by row."""
        means, people, dyads = np.split(effects, [self.means, self.size - 2 * len(self.dyads)])
        rest = effects.shape[1:]
        return means, people.reshape(self.people, -1, *rest), dyads.reshape(-1, 2, *rest)

    def sides(self, seating: Seating) -> Ints:
        """For each weight on another, its place among the dyads' effects, or -1: ``(C, seats)``."""
        keys = self._keys(seating)
        dyad = np.searchsorted(self.dyads, keys).clip(max=len(self.dyads) - 1)
        is_known = seating.is_other & (self.dyads[dyad] == keys)
        return np.where(is_known, 2 * dyad + (seating.chooser[:, None] > seating.people), -1)

    def loadings(self, seating: Seating) -> Floats:
        """How the chooser's own effects enter each coefficient: ``(C, m, effects)``."""
        (count, seats), effects = seating.people.shape, self.spreads[0].effects
        loadings = np.zeros((count, seats + self.means - 2, effects))
        loadings[:, :seats, GIVER] = seating.is_other
        if self.has_own:
            loadings[:, :seats, 2] = seating.is_own
        loadings[:, seats + self.habits, np.arange(effects - len(self.habits), effects)] = 1
        return loadings

    def coefficients(self, seating: Seating) -> Any:
        """The sparse map from the effects to every run's coefficients, one run after another."""
        from scipy import sparse

        (count, seats), loadings = seating.people.shape, self.loadings(seating)
        rows = np.arange(count * loadings.shape[1]).reshape(count, -1)
        weights, effects, sides = rows[:, :seats], loadings.shape[2], self.sides(seating)
        person = self.means + effects * seating.chooser[:, None, None] + np.arange(effects)
        parts: Sequence[tuple[Any, Any, Any]] = [  # Each is rows, columns, and where it applies.
            (weights, OWN, seating.is_own & self.has_own),
            (weights, OTHERS, seating.is_other),
            (rows[:, seats:], np.arange(2, self.means), True),
            (rows[..., None], person, (loadings > 0) & (seating.chooser >= 0)[:, None, None]),
            (
                weights,
                self.means + effects * seating.people + RECEIVER,
                seating.is_other & (seating.people >= 0),
            ),
            (weights, self.size - 2 * len(self.dyads) + sides, sides >= 0),
        ]
        whole = (np.broadcast_arrays(*part) for part in parts)
        row, column = np.hstack([(row[applies], column[applies]) for row, column, applies in whole])
        return sparse.csr_array((np.ones(len(row)), (row, column)), (rows.size, self.size))

    def _keys(self, seating: Seating) -> Ints:
        chooser = seating.chooser[:, None]
        low, high = np.minimum(chooser, seating.people), np.maximum(chooser, seating.people)
        return np.asarray(low * self.people + high)  # negative for a stranger


def seating_of(matrix: Any, numbers: Ints | None = None) -> Seating:
    """For each decision. ``numbers`` gives the network's number for each of these players."""
    seats = matrix.parties.shape[1] - len(matrix.columns) + len(matrix.players)
    chooser, people = matrix.player, matrix.parties[:, :seats]
    is_own = people == chooser[:, None]
    is_other = (people >= 0) & ~is_own
    if numbers is not None:
        chooser, people = numbers[chooser], np.append(numbers, -1)[people]
    return Seating(chooser, people, is_own, is_other)
