"""The likelihood of a few games under each split of their seats."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.base.limits import MAX_SEATS
from socialpref.inference.model.design import Design
from socialpref.inference.model.likelihood import log_probabilities
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.objective import Derivatives
from socialpref.inference.model.splits import Split


@dataclass(frozen=True, eq=False)
class SplitDesigns:
    """A design for each of K splits. They take turns in one matrix, to save memory.

    Its columns are those of ``SidesModel``, in standard units. V is the number of options.

    Attributes:
        design: It has a cell for each game.
        movers: The seat that chose among each option: ``(V,)``.
        seats: The seat whose score is in each of m columns, or -1: ``(V, m)``.
        others: Each mix's scores, with 0 for the mover's own: ``(V, mixes, m)``.
        lone_habits: The controls that count again for a mover who is alone: ``(V, any)``.
        together: Whether two of the n seats are on one side: ``(K, n, n + 1)``. The last column is
            for the seat -1, and is false.
    """

    design: Design
    movers: Ints
    seats: Ints
    others: Floats
    lone_habits: Floats
    together: Bools

    @classmethod
    def of(
        cls,
        matrix: ModelMatrix,
        scores: Floats,
        seats: Ints,
        splits: Sequence[Split],
        *,
        has_lone_habits: bool,
    ) -> Self:
        """Lay out some whole games.

        Args:
            matrix: Its first m columns are the seats' scores, and the rest are the controls.
            scores: Each mix's scores: ``(V, mixes, m)``.
            seats: As ``Seats.of_columns``.
        """
        is_own = (np.arange(seats.shape[1]) == matrix.own[:, None]).repeat(matrix.sizes, axis=0)
        seats = seats.repeat(matrix.sizes, axis=0)
        own, others = np.einsum("vkm,vm->vk", scores, is_own), scores * ~is_own[:, None]
        habits = matrix.values[:, seats.shape[1] :]
        lone_habits = habits if has_lone_habits else habits[:, :0]
        # The first block and the last are filled in anew for each split.
        values = np.hstack([own, own, others.sum(axis=2), habits, lone_habits])
        design = Design.of(matrix.of_values(values), clusters=matrix.game)
        design = replace(design, units=np.ones(values.shape[1]))
        return cls(design, seats[is_own], seats, others, lone_habits, _together(splits))

    @property
    def traits(self) -> Floats:
        """No game is thought likelier than another to be of some kind."""
        return np.ones((len(self.design.slots), 1))

    def without_sides(self) -> Self:
        """Return the games with a single split, on which no move depends."""
        return replace(self, together=np.zeros_like(self.together[:1]))

    def each_for_themselves(self) -> Self:
        """Give each player of each game a cell, so that they need not agree on its split."""
        matrix = self.design.matrix
        turns = matrix.game * MAX_SEATS + self.movers[matrix.starts[:-1]]
        design = Design.of(matrix, np.argsort(turns, kind="stable"), clusters=turns)
        return replace(self, design=replace(design, units=self.design.units))

    def by_decision(self) -> Self:
        """Give each decision a cell."""
        return replace(self, design=self.design.by_decision())

    def derivatives(self, coefficients: Floats) -> Derivatives:
        """Return ``(cells, K, …)``, given one vector of coefficients or one for each split."""
        thetas = np.broadcast_to(coefficients, (len(self.together), self.design.size))
        return Derivatives.side_by_side(
            self.design.derivatives(thetas[at]) for at in self._in_turn()
        )

    def log_proba(self, theta: Floats, slip: float) -> Floats:
        """Return the log probability of one move of each option, under each split: ``(V, K)``."""
        matrix = self.design.matrix
        thetas, slips = np.tile(theta, (len(matrix), 1)), np.full(len(matrix), slip)
        return np.column_stack([log_probabilities(matrix, thetas, slips) for _ in self._in_turn()])

    def _in_turn(self) -> Iterator[int]:
        """Write each split's columns into the matrix, and yield its index while they are there."""
        values, mixes = self.design.matrix.values, self.others.shape[1]
        lone_columns = values[:, values.shape[1] - self.lone_habits.shape[1] :]
        for index, together in enumerate(self.together):
            is_partner = together.astype(np.float64)[self.movers[:, None], self.seats]
            values[:, :mixes] = np.einsum("vkm,vm->vk", self.others, is_partner)
            is_alone = together.sum(axis=1) == 1
            lone_columns[:] = self.lone_habits * is_alone[self.movers, None]
            yield index


def _together(splits: Sequence[Split]) -> Bools:
    seats = sum(map(len, splits[0]))
    together = np.zeros((len(splits), seats, seats + 1), dtype=np.bool_)
    for pairs, split in zip(together, splits, strict=True):
        for side in split:
            pairs[np.ix_(side, side)] = True
    return together
