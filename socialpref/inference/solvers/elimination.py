"""Solving with the sparse precisions of a stack of problems, without inverting any.

A rival who was met once is tied only to those at the same table, so eliminating the rarest
coefficients first leaves a factor that is hardly fuller than the precision. Where too many
coefficients recur for that, conjugate gradients take over.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from scipy import sparse

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.inference.model.design import MOST_DENSE, Design
from socialpref.inference.model.objective import solve
from socialpref.inference.model.stack import DesignStack
from socialpref.inference.results.rows import Covariance
from socialpref.inference.solvers.covariance import LargeCovariance
from socialpref.rules.jit import helper, kernel

_MOST_TO_ELIMINATE = 2048  # coefficients; the workspace grows with their square

# By rank: the entries right of the diagonal, which of them are in use, a list of those, its length.
Workspace: TypeAlias = tuple[Floats, Bools, Ints, Ints]


def is_easy_to_eliminate(design: Design) -> bool:
    """Whether a design's factor is sure to be small. Only coefficients that recur can fill it."""
    if design.size <= MOST_DENSE:
        return True
    recurring = np.count_nonzero(np.bincount(design.slots.ravel()) > 1)
    return bool(recurring <= MOST_DENSE and design.size <= _MOST_TO_ELIMINATE)


class Ordering(NamedTuple):
    """The order in which a stack's coefficients are eliminated, and room to do so.

    Attributes:
        starts: As in the stack.
        coefficients: Each problem's, with the rarest first and any padding last: ``(P, n)``.
        ranks: The stack's slots, as places in that order.
    """

    starts: Ints
    coefficients: Ints
    ranks: Ints
    workspace: Workspace

    @classmethod
    def of(cls, stack: DesignStack) -> Self:
        cells = stack.by_coefficient(np.ones(stack.slots.shape))
        coefficients = np.argsort(np.where(cells > 0, cells, np.inf), kind="stable")
        ranks = stack.by_slot(np.argsort(coefficients))
        square = (ranks.max() + 1,) * 2
        lists = np.empty(square, np.int64), np.empty(square[0], np.int64)
        workspace = np.zeros(square), np.zeros(square, np.bool_), *lists
        return cls(stack.starts, coefficients, ranks, workspace)


@dataclass(frozen=True, eq=False)
class Elimination:
    """Each problem's precision: its cells' ``informations``, plus ``of_prior`` on the diagonal."""

    ordering: Ordering
    informations: Floats
    of_prior: Floats

    def solve(self, vectors: Floats, *, with_variances: bool = False) -> tuple[Floats, Floats]:
        """Divide r vectors of each problem, ``(P, n, r)``. Also give the inverses' diagonals."""
        starts, coefficients, ranks, workspace = self.ordering
        solved, variances = vectors.copy(), 1 / self.of_prior
        cells, out = (starts, ranks, self.informations), (solved, variances)
        _solve_each(cells, coefficients, self.of_prior, workspace, out, with_variances)
        return solved, variances

    def covariance(self, problem: int, variances: Floats) -> Covariance:
        """Return one problem's inverse, given its diagonal without any padding."""
        starts, coefficients, ranks, workspace = self.ordering
        one = slice(problem, problem + 1), slice(len(variances))
        ordering = Ordering(starts[problem : problem + 2], coefficients[one], ranks, workspace)
        return _Inverse(replace(self, ordering=ordering, of_prior=self.of_prior[one]), variances)


@dataclass(frozen=True, eq=False)
class Iteration:
    """Stands in for ``Elimination`` where the stack is of one design that is too hard for it."""

    design: Design
    informations: Floats
    of_prior: Floats

    def solve(self, vectors: Floats, *, with_variances: bool = False) -> tuple[Floats, Floats]:
        """Each variance here takes the other coefficients as known, so it is a little small."""
        # Scaled to a unit diagonal, or a coefficient that is held would swamp the residual.
        scales = self._whole.diagonal() ** -0.5
        scaled = sparse.diags_array(scales) @ self._whole @ sparse.diags_array(scales)
        solved = [scales * solve(scaled, scales * vector) for vector in vectors[0].T]
        return np.transpose(solved)[None], scales[None] ** 2

    def covariance(self, problem: int, variances: Floats) -> Covariance:
        return LargeCovariance(self.design, self.informations, self.of_prior[0], self._whole)

    @cached_property
    def _whole(self) -> Any:
        return self.design.gather_matrix(self.informations) + sparse.diags_array(self.of_prior[0])


class _Inverse(NamedTuple):
    precision: Elimination
    variances: Floats

    def diagonal(self) -> Any:
        return self.variances

    def __matmul__(self, vector: Floats) -> Floats:
        return self.precision.solve(vector[None, :, None])[0].ravel()


@kernel
def _solve_each(
    cells: tuple[Ints, Ints, Floats],
    coefficients: Ints,
    of_prior: Floats,
    workspace: Workspace,
    out: tuple[Floats, Floats],
    with_variances: bool,
) -> None:
    """Solve in place. The workspace comes clear and is left so, and padding is passed over."""
    starts, ranks, informations = cells
    vectors, variances = out
    entries, is_used, lists, lengths = workspace
    for problem in range(len(vectors)):
        first, last, order = starts[problem], starts[problem + 1], coefficients[problem]
        size = _add_cells(ranks[first:last], informations[first:last], workspace)
        for row in range(size):
            entries[row, row] += of_prior[problem, order[row]]
        _factorise(size, workspace)
        _substitute(size, workspace, order, vectors[problem])
        if with_variances:
            _invert(size, workspace, order, variances[problem])
        for row in range(size):
            entries[row, row] = 0
            for column in lists[row, : lengths[row]]:
                entries[row, column], entries[column, row], is_used[row, column] = 0, 0, False


@helper
def _add_cells(ranks: Ints, informations: Floats, workspace: Workspace) -> int:
    """Add up the upper triangle, and return its size."""
    entries, is_used, _, _ = workspace
    size, width = 0, ranks.shape[1]
    for cell in range(len(ranks)):
        for first in range(width):
            size = max(size, ranks[cell, first] + 1)
            for second in range(width):
                row, column = ranks[cell, first], ranks[cell, second]
                if row <= column:
                    entries[row, column] += informations[cell, first, second]
                    is_used[row, column] = row < column
    return size


@helper
def _factorise(size: int, workspace: Workspace) -> None:
    """Turn the triangle into the D and U of UᵀDU, and list the entries of each row of U."""
    entries, is_used, lists, lengths = workspace
    for row in range(size):
        pivot_row, marks, columns, length = entries[row], is_used[row, row:size], lists[row], 0
        for offset in range(len(marks)):
            if marks[offset]:
                columns[length] = row + offset
                length += 1
        lengths[row] = length
        for place in range(length):
            later = columns[place]
            multiple, later_row = pivot_row[later] / pivot_row[row], entries[later]
            for column in columns[place:length]:
                later_row[column] -= multiple * pivot_row[column]
            pivot_row[later] = multiple
            # The first of the later rows takes on the rest, and hands them down in its turn.
            is_used[columns[0], later] = place > 0


@helper
def _substitute(size: int, workspace: Workspace, order: Ints, vectors: Floats) -> None:
    entries, _, lists, lengths = workspace
    for row in range(size):
        for column in lists[row, : lengths[row]]:
            _subtract(vectors[order[column]], entries[row, column], vectors[order[row]])
    for row in range(size - 1, -1, -1):
        for side in range(vectors.shape[1]):
            vectors[order[row], side] /= entries[row, row]
        for column in lists[row, : lengths[row]]:
            _subtract(vectors[order[row]], entries[row, column], vectors[order[column]])


@helper
def _invert(size: int, workspace: Workspace, order: Ints, variances: Floats) -> None:
    """Replace the factor with the same entries of the inverse, by Takahashi's recurrence."""
    entries, _, lists, lengths = workspace
    for row in range(size - 1, -1, -1):
        columns, variance = lists[row, : lengths[row]], 1 / entries[row, row]
        for later in columns:
            covariance = 0.0
            for column in columns:
                covariance -= entries[row, column] * entries[later, column]
            entries[later, row] = covariance
            variance -= entries[row, later] * covariance
        for later in columns:
            entries[row, later] = entries[later, row]
        entries[row, row] = variances[order[row]] = variance


@helper
def _subtract(target: Floats, multiple: float, source: Floats) -> None:
    for index in range(len(target)):
        target[index] -= multiple * source[index]
