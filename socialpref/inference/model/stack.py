"""Many small designs side by side, so that one pass of Newton's method serves them all."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.inference.data.ragged import starts_of
from socialpref.inference.model.design import Design
from socialpref.inference.model.objective import (
    FINE_TOLERANCE,
    ROUGH_TOLERANCE,
    Derivatives,
    Objective,
)


@dataclass(frozen=True, eq=False)
class DesignStack(Objective):
    """P independent problems, each with n parameters of its own. θ has the shape ``(P, n)``.

    Attributes:
        design: The cells of all the problems, one problem after another.
        lengths: How many cells each problem has.
        slots: For each cell, the entry of its own problem's θ that belongs to each column.
        size: n.
    """

    design: Design
    lengths: Ints
    slots: Ints
    size: int

    @classmethod
    def of(cls, designs: Sequence[Design]) -> Self:
        """Stack some designs of one size and one matrix."""
        matrix, size = designs[0].matrix, designs[0].size
        lengths = np.array([len(design.slots) for design in designs])
        slots = np.concatenate([design.slots for design in designs])
        columns = np.full((len(designs), size), len(matrix.columns))  # The slip rate comes last.
        columns[:, : len(designs[0].targets)] = [design.targets for design in designs]
        joined = Design(
            matrix,
            decisions=np.concatenate([design.decisions for design in designs]),
            targets=np.arange(len(matrix.columns)),
            units=matrix.units,
            cells=starts_of(np.concatenate([design.cell_sizes for design in designs])),
            slots=np.take(columns, slots + size * np.arange(len(designs)).repeat(lengths)[:, None]),
            clusters=np.zeros(len(slots), np.int64),
        )
        return cls(joined, lengths, slots, size)

    @classmethod
    def of_cells(cls, design: Design) -> Self:
        """Make each cell of a design a problem, with its own copy of the design's θ."""
        return cls(design, np.ones(len(design.slots), np.int64), design.slots, design.size)

    def __getitem__(self, problems: Bools) -> Self:
        cells = problems.repeat(self.lengths)
        design, lengths = self.design.with_cells(cells), self.lengths[problems]
        return replace(self, design=design, lengths=lengths, slots=self.slots[cells])

    @property
    def is_concave(self) -> bool:
        return self.design.is_concave

    @property
    def tolerance(self) -> float:
        return ROUGH_TOLERANCE if self.design.slips else FINE_TOLERANCE

    @cached_property
    def starts(self) -> Ints:
        """Where each problem's cells start, and where the last problem's end."""
        return starts_of(self.lengths)

    def derivatives(self, theta: Floats) -> Derivatives:
        return self.design.at_cells(self.scatter(theta))

    def scatter(self, theta: Floats) -> Floats:
        return np.take(theta, self._places)

    def total(self, logliks: Floats) -> Floats:
        return np.add.reduceat(logliks, self.starts[:-1])

    def gather(self, by_cell: Floats) -> Floats:
        return _add_up(self._places, by_cell, (len(self.lengths), self.size))

    def gather_matrix(self, by_cell: Floats) -> Floats:
        return _add_up(self._entries, by_cell, (len(self.lengths), self.size, self.size))

    @cached_property
    def _places(self) -> Ints:
        """The slots as indices into the flattened θ."""
        firsts = self.size * np.arange(len(self.lengths))
        return self.slots + firsts.repeat(self.lengths)[:, None]

    @cached_property
    def _entries(self) -> Ints:
        return self._places[:, :, None] * self.size + self.slots[:, None, :]


def _add_up(places: Ints, values: Floats, shape: tuple[int, ...]) -> Floats:
    sums = np.bincount(places.ravel(), values.ravel(), int(np.prod(shape)))
    return sums.astype(np.float64, copy=False).reshape(shape)
