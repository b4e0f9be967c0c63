"""Many small designs side by side, so that one pass of Newton's method serves them all."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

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


class Stack(Objective):
    """P independent problems, each with n parameters of its own. θ has the shape ``(P, n)``.

    Attributes:
        lengths: How many cells each problem has. They come one problem after another.
    """

    lengths: Ints

    def __getitem__(self, problems: Bools) -> Self:
        raise NotImplementedError

    @cached_property
    def starts(self) -> Ints:
        """Where each problem's cells start, and where the last problem's end."""
        return starts_of(self.lengths)

    @cached_property
    def owners(self) -> Ints:
        """Each cell's problem."""
        return np.arange(len(self.lengths)).repeat(self.lengths)

    def cells_of(self, problem: int) -> slice:
        return slice(self.starts[problem], self.starts[problem + 1])

    def total(self, logliks: Floats) -> Floats:
        return np.add.reduceat(logliks, self.starts[:-1])


@dataclass(frozen=True, eq=False)
class DesignStack(Stack):
    """A stack of designs.

    Attributes:
        design: The cells of all the problems.
        slots: For each cell, the entry of its own problem's θ that belongs to each column.
        size: n.
    """

    design: Design
    lengths: Ints
    slots: Ints
    size: int

    @classmethod
    def of(cls, designs: Sequence[Design], size: int | None = None) -> Self:
        """Stack designs of one matrix and one size, or pad θ to ``size`` with unused entries."""
        matrix, size = designs[0].matrix, size or designs[0].size
        lengths = np.array([len(design.slots) for design in designs])
        if len(designs) == 1:  # It may be a giant's, whose decisions are not all at hand.
            return cls(designs[0], lengths, designs[0].slots, size)
        slots = np.concatenate([design.slots for design in designs])
        columns = np.full((len(designs), size), len(matrix.columns))  # The slip rate comes last.
        for own, design in zip(columns, designs, strict=True):
            own[: len(design.targets)] = design.targets
        joined = replace(  # A giant's design stands alone, and keeps its pieces.
            designs[0],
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

    @property
    def columns(self) -> Ints:
        """Each coefficient's column of the matrix, with the slip rate's last; or -1 for padding."""
        design, columns = self.design, np.full((len(self.lengths), self.size), -1)
        columns.put(
            self._places, np.append(design.targets, len(design.matrix.columns))[design.slots]
        )
        return columns

    def derivatives(self, theta: Floats) -> Derivatives:
        return self.design.at_cells(self.scatter(theta))

    def scatter(self, theta: Floats) -> Floats:
        return np.asarray(self.by_slot(theta))

    def by_slot(self, by_coefficient: Any) -> Any:
        """Give each cell its entries of a ``(P, n)`` array."""
        return np.take(by_coefficient, self._places)

    def by_coefficient(self, by_slot: Any) -> Floats:
        """Add up a figure of each cell's slots into a ``(P, n)`` array."""
        return _add_up(self._places, by_slot, (len(self.lengths), self.size))

    def gather(self, by_cell: Floats) -> Floats:
        return self.by_coefficient(by_cell)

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
    sums = np.bincount(places.ravel(), values.ravel(), math.prod(shape))
    return sums.astype(np.float64, copy=False).reshape(shape)
