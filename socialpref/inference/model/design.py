"""A design: the decisions that share one vector of coefficients, laid out for a solver."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.inference.data.ragged import rows_of, starts_of
from socialpref.inference.model.likelihood import (
    add_up_cells,
    log_probabilities,
    options_of,
    scratch_for,
)
from socialpref.inference.model.matrix import Layout, ModelMatrix
from socialpref.inference.model.objective import (
    FINE_TOLERANCE,
    ROUGH_TOLERANCE,
    Derivatives,
    Objective,
)
from socialpref.inference.model.priors import Normal, Prior

MOST_DENSE = 400  # parameters; above this, information is a sparse matrix
_MANY_OPTIONS = 200_000


@dataclass(frozen=True, eq=False)
class Design(Objective):
    """The logit's likelihood for some decisions of a model matrix.

    θ has an entry for each column that the decisions involve, in standard units. If players slip,
    the logit of the rate follows them.

    A *cell* is a run of decisions with the same parties and the same cluster. Derivatives are
    added up by cell first, so their cost does not depend on how many parties there are in all.

    Attributes:
        decisions: Indices into ``matrix``.
        targets: For each coefficient, its index in ``matrix.columns``.
        units: For each coefficient, the typical difference in its column.
        cells: Where each cell starts in ``decisions``, and where the last ends.
        slots: For each cell, the entry of θ that belongs to each column, and to the slip rate.
        clusters: For each cell, its cluster, numbered from 0.
    """

    matrix: ModelMatrix
    decisions: Ints
    targets: Ints
    units: Floats
    cells: Ints
    slots: Ints
    clusters: Ints

    @classmethod
    def of(
        cls, matrix: ModelMatrix, decisions: Ints | None = None, *, clusters: Ints | None = None
    ) -> Self:
        """Lay out some decisions, or all. ``clusters`` labels every decision of ``matrix``."""
        picked = np.arange(len(matrix)) if decisions is None else decisions
        parties = matrix.parties[picked]
        labels = np.zeros_like(picked) if clusters is None else clusters[picked]
        changes = (parties[1:] != parties[:-1]).any(axis=1) | (labels[1:] != labels[:-1])
        firsts = np.flatnonzero(np.concatenate([[len(picked) > 0], changes]))
        # A column that only pads a smaller game is all zeros, so any parameter will do for it.
        seated = np.where(parties[firsts] < 0, parties[firsts, :1], parties[firsts])
        targets, slots = np.unique(seated, return_inverse=True)
        for_slips = np.full((len(firsts), int(matrix.slip is not None)), len(targets))
        return cls(
            matrix,
            picked,
            targets,
            matrix.units[targets],
            np.append(firsts, len(picked)),
            np.hstack([slots.reshape(seated.shape), for_slips]),
            np.unique(labels[firsts], return_inverse=True)[1],
        )

    @property
    def at_hand(self) -> "Design":
        """The design of the decisions that are in ``matrix``. Only a giant has any others."""
        return self

    @property
    def slips(self) -> bool:
        return self.matrix.slip is not None

    @property
    def size(self) -> int:
        return len(self.targets) + self.slips

    @cached_property
    def layout(self) -> Layout:
        return self.matrix.layout(self.matrix.player[self.decisions[0]], self.targets)

    @cached_property
    def options(self) -> int:
        return int(self.matrix.sizes[self.decisions].sum())

    @property
    def is_large(self) -> bool:
        """Whether a pass over the options is costly enough to be worth saving."""
        return self.options >= _MANY_OPTIONS

    @property
    def tolerance(self) -> float:
        return ROUGH_TOLERANCE if self.slips or self.is_large else FINE_TOLERANCE

    @property
    def cell_sizes(self) -> Ints:
        """How many decisions each cell holds."""
        return self.cells[1:] - self.cells[:-1]

    @cached_property
    def tested(self) -> Ints:
        """For each of ``slots``, how many decisions had options that differed in that column."""
        differs = self.matrix.spreads[self.decisions] > 0
        tested = np.zeros_like(self.slots)
        tested[:, : differs.shape[1]] = np.add.reduceat(differs, self.cells[:-1], dtype=np.int64)
        return tested

    @cached_property
    def evidence(self) -> Ints:
        """For each coefficient, how many decisions bear on it."""
        return self.gather(self.tested)[: len(self.targets)].astype(np.int64)

    def normal(self, prior: Prior) -> Normal:
        """Return the prior on all of θ, with that of any slip rate."""
        normal = prior.over(self.layout)
        if self.matrix.slip is None:
            return normal
        return Normal(*map(np.append, normal, self.matrix.slip))

    def by_decision(self) -> Self:
        """Return the same design with a cell for each decision."""
        sizes, cells = self.cell_sizes, np.arange(len(self.decisions) + 1)
        slots, clusters = self.slots.repeat(sizes, axis=0), self.clusters.repeat(sizes)
        return replace(self, cells=cells, slots=slots, clusters=clusters)

    def with_cells(self, cells: Bools) -> Self:
        """Return the design of only some cells, with the same θ."""
        return replace(
            self,
            decisions=self.decisions[cells.repeat(self.cell_sizes)],
            cells=starts_of(self.cell_sizes[cells]),
            slots=self.slots[cells],
            clusters=self.clusters[cells],
        )

    def derivatives(self, theta: Floats) -> Derivatives:
        return self.at_cells(theta[self.slots])

    def logliks(self, theta: Floats) -> Floats:
        """Return each cell's log likelihood, which is quicker without the derivatives."""
        return self.at_cells(theta[self.slots], derivatives=False).logliks

    def squared_gradients(self) -> Floats:
        """Return each cell's sum of the outer products of its decisions' gradients, at zero."""
        gradients = self.by_decision().derivatives(np.zeros(self.size)).gradients
        return np.add.reduceat(gradients[:, :, None] * gradients[:, None], self.cells[:-1])

    def advantages(self, theta: Floats) -> Floats:
        """Return how each coefficient moves the chosen option's lead over each option, near θ.

        The shape is ``(options, coefficients)``. Players must not slip.
        """
        matrix, sizes = self.matrix, self.matrix.sizes[self.decisions]
        slots = self.slots.repeat(self.cell_sizes, axis=0).repeat(sizes, axis=0)
        if matrix.curve:
            values = _linearised(self._own_options, theta[slots], self.units, gradient=True)
        else:
            values = matrix.values[rows_of(matrix.starts, self.decisions)] / self.units[slots]
        taken = starts_of(sizes)[:-1] + matrix.chosen[self.decisions]
        leads = values[taken].repeat(sizes, axis=0) - values
        advantages = np.zeros((len(leads), self.size))
        np.add.at(advantages, (np.arange(len(leads))[:, None], slots), leads)
        return advantages

    @property
    def is_concave(self) -> bool:
        return not (self.slips or self.matrix.curve)

    def scatter(self, theta: Floats) -> Floats:
        return theta[self.slots]

    def gather(self, by_cell: Any) -> Floats:
        return np.bincount(self.slots.ravel(), by_cell.ravel(), self.size).astype(np.float64)

    def gather_matrix(self, by_cell: Floats) -> Any:
        """The result is sparse if there are more than ``MOST_DENSE`` parameters."""
        size = self.size
        if size > MOST_DENSE:
            return sparse.csr_array((by_cell.ravel(), divmod(self._entries, size)), (size, size))
        return np.bincount(self._entries, by_cell.ravel(), size * size).reshape(size, size)

    def cluster_gradients(self, gradients: Floats, cells: Bools | None = None) -> Floats:
        """Add up the gradients of some cells by cluster: ``(clusters, parameters)``."""
        count = int(self.clusters.max()) + 1
        entries = (self.clusters[:, None] * self.size + self.slots).ravel()
        kept = gradients if cells is None else gradients * cells[:, None]
        sums = np.bincount(entries, kept.ravel(), count * self.size).astype(np.float64)
        return sums.reshape(count, self.size)

    def at_cells(self, thetas: Floats, *, derivatives: bool = True) -> Derivatives:
        """Return the derivatives when each cell has its own θ, in the order of its ``slots``."""
        cells, width = len(self.slots), self.slots.shape[1] if derivatives else 0
        at = Derivatives(np.zeros(cells), np.zeros((cells, width)), np.zeros((cells, width, width)))
        options, decisions, scales = options_of(self.matrix), self.decisions, self._scales
        if self.matrix.curve:
            own = self._own_options
            each = thetas.repeat(np.diff(own.starts[self.cells]), axis=0)
            values = _linearised(own, each, self.units, gradient=derivatives)
            options, decisions = (own.starts, values, own.counts, own.chosen), np.arange(len(own))
            thetas = _on_linearised(self.matrix, thetas, values.shape[1])
            scales = np.ones_like(thetas)
        by_cell = self.cells, decisions, np.ascontiguousarray(thetas), scales
        add_up_cells(options, by_cell, self._scratch, (*at,))
        return at

    @cached_property
    def _own_options(self) -> ModelMatrix:
        return self.matrix[self.decisions]

    @cached_property
    def _entries(self) -> Ints:
        return (self.slots[:, :, None] * self.size + self.slots[:, None, :]).ravel()

    @cached_property
    def _scales(self) -> Floats:
        return np.append(1 / self.units, 1)[self.slots]

    @cached_property
    def _scratch(self) -> Floats:
        return scratch_for(self.matrix.sizes[self.decisions], self.matrix.values.shape[1])


def option_logs(
    matrix: ModelMatrix, thetas: Floats, units: Floats, slips: Floats | None = None
) -> Floats:
    """Return each option's log probability, given each decision's θ in the standard ``units``."""
    if not matrix.curve:
        return log_probabilities(matrix, thetas / units, slips)
    values = _linearised(matrix, thetas.repeat(matrix.sizes, axis=0), units, gradient=False)
    weights = _on_linearised(matrix, thetas, values.shape[1])
    return log_probabilities(matrix.replace(values=values), weights, slips)


def _linearised(options: ModelMatrix, thetas: Floats, units: Floats, *, gradient: bool) -> Floats:
    """Return a curve's utility, any derivatives of it, and the controls, in standard units."""
    assert options.curve is not None
    rest = slice(options.curve.size, None)
    curved = options.curve.linearised(options, thetas, units, gradient=gradient)
    return np.hstack([curved, options.values[:, rest] / units[rest]])


def _on_linearised(matrix: ModelMatrix, thetas: Floats, width: int) -> Floats:
    """Return the weights that give the utility again from the columns of :func:`_linearised`."""
    assert matrix.curve is not None
    curved = np.zeros((len(thetas), width - len(matrix.columns) + matrix.curve.size))
    curved[:, 0] = 1
    return np.hstack([curved, thetas[:, matrix.curve.size :]])
