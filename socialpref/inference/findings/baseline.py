"""The name-blind baseline: a logit with slips, whose weight on a rival follows their situation."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.inference.data.ragged import rows_of, starts_of
from socialpref.inference.findings.encounters import Encounters
from socialpref.inference.findings.situations import situations
from socialpref.inference.model.likelihood import Options, add_up_cells, scratch_for
from socialpref.inference.model.objective import Derivatives, Objective


@dataclass(frozen=True, eq=False)
class Baseline(Objective):
    """A design with varying coefficients, and a cell for each decision.

    An option has a column for each of R rivals, then the mover's own score and the controls. θ has
    a coefficient for each situation, then those of the other columns, then the slip rate's logit.

    Attributes:
        situations: A rival's weight is these times their coefficients: ``(D, R, P)``.
    """

    menus: Options
    situations: Floats

    @classmethod
    def of(cls, encounters: Encounters) -> Self:
        return cls(_menus(encounters), situations(encounters))

    def __getitem__(self, decisions: slice) -> Self:
        starts, values, counts, chosen = self.menus
        first, last, _ = decisions.indices(len(chosen))
        rows = slice(starts[first], starts[last])
        menus = starts[first : last + 1] - starts[first], values[rows], counts[rows]
        return replace(
            self, menus=(*menus, chosen[decisions]), situations=self.situations[decisions]
        )

    def with_situation(self, situation: Floats) -> Self:
        """Add a situation, whose coefficient follows those of the others."""
        return replace(self, situations=np.dstack([self.situations, situation]))

    @property
    def own(self) -> int:
        """Where the weight on the mover's own score is in θ."""
        return int(self.situations.shape[2])

    @property
    def size(self) -> int:
        return self.own + int(self.menus[1].shape[1]) - self._rivals + 1

    def sharpness(self, theta: Floats) -> float:
        """The length of the player's row, in log odds, toward rivals in the mean situation."""
        return float(np.hypot(theta[self.own], theta[0] * np.sqrt(self._rivals)))

    def scatter(self, theta: Floats) -> Floats:
        shared = np.broadcast_to(theta[self.own :], (len(self.situations), self.size - self.own))
        on_rivals = (self._flat @ theta[: self.own]).reshape(-1, self._rivals)
        return np.hstack([on_rivals, shared])

    def derivatives(self, theta: Floats) -> Derivatives:
        thetas = self.scatter(theta)
        count, width = thetas.shape
        at = Derivatives(np.zeros(count), np.zeros((count, width)), np.zeros((count, width, width)))
        each = np.arange(count + 1), np.arange(count)
        scratch = scratch_for(np.diff(self.menus[0]), width)
        add_up_cells(self.menus, (*each, thetas, np.ones_like(thetas)), scratch, (*at,))
        return at

    def by_parameter(self, by_column: Floats) -> Floats:
        """The chain rule, from ``(D, n, columns)`` to ``(D, n, parameters)``."""
        on_rivals, shared = np.split(by_column, [self._rivals], axis=2)
        return np.concatenate([on_rivals @ self.situations, shared], axis=2)

    def gather(self, by_cell: Floats) -> Floats:
        on_rivals, shared = np.split(by_cell, [self._rivals], axis=1)
        return np.append(on_rivals.ravel() @ self._flat, shared.sum(axis=0))

    def gather_matrix(self, by_cell: Floats) -> Floats:
        rivals = self._rivals
        upper = self._flat.T @ self.by_parameter(by_cell[:, :rivals]).reshape(-1, self.size)
        lower = np.hstack([upper[:, self.own :].T, by_cell[:, rivals:, rivals:].sum(axis=0)])
        return np.vstack([upper, lower])

    @property
    def _rivals(self) -> int:
        return int(self.situations.shape[1])

    @cached_property
    def _flat(self) -> Floats:
        return self.situations.reshape(-1, self.own)


def _menus(encounters: Encounters) -> Options:
    """List the options in standard units: rivals' scores, the mover's own, and the controls."""
    matrix, decisions, seats = encounters.matrix, encounters.decisions, encounters.seats
    sizes, rows = matrix.sizes[decisions], rows_of(matrix.starts, decisions)
    starts, parties = starts_of(sizes), matrix.parties[decisions]
    values = matrix.values[rows] / matrix.units[parties].repeat(sizes, axis=0)
    present = encounters.is_present.repeat(sizes, axis=0)
    rivals = np.take_along_axis(values, seats.repeat(sizes, axis=0), axis=1) * present
    own = matrix.own[decisions].repeat(sizes)
    columns = [*rivals.T, values[np.arange(len(rows)), own] * (own >= 0)]
    columns += [*values[:, (parties >= len(matrix.players)).any(axis=0)].T]
    if not matrix.is_table and present.shape[1] > 1:
        before = np.take_along_axis(matrix.before[decisions], seats, axis=1) / matrix.units[0]
        harms = (rivals < before.repeat(sizes, axis=0) - 1e-9) & present
        rivals = np.where(present, rivals, -np.inf)
        columns += [rivals.max(axis=1), np.logaddexp.reduce(rivals / 2, axis=1) * 2]
        columns += [harms.any(axis=1)]
    return starts, np.column_stack(columns), matrix.counts[rows], matrix.chosen[decisions]
