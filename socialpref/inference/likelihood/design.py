"""The conditional logit's likelihood: P(option) ∝ count × exp(θ · scores)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.inference.data.choices import Choices
from socialpref.inference.likelihood.logit_kernels import add_up_cells

MOST_DENSE = 400  # parameters; above this, information is a sparse matrix


class Derivatives(NamedTuple):
    """The log likelihood at some θ; and for each cell, its gradient and minus its Hessian."""

    loglik: float
    gradients: Floats
    informations: Floats


@dataclass(frozen=True, eq=False)
class Design:
    """Some decisions that share one vector θ, with a weight for each party that they involve.

    A *cell* is a run of decisions with the same parties and the same cluster. Derivatives are
    added up by cell first, so their cost does not depend on how many parties there are in all.

    Attributes:
        decisions: Indices into ``choices``.
        weights: How many times each of them counts.
        targets: For each parameter, its index in ``choices.columns``.
        cells: Where each cell starts in ``decisions``, and where the last ends.
        slots: For each cell, the parameter of each score column: ``(cells, m)``.
        clusters: For each cell, its cluster, numbered from 0.
    """

    choices: Choices
    decisions: Ints
    weights: Floats
    targets: Ints
    cells: Ints
    slots: Ints
    clusters: Ints

    @classmethod
    def of(
        cls,
        choices: Choices,
        decisions: Ints | None = None,
        *,
        clusters: Ints | None = None,
        weights: Floats | None = None,
    ) -> Self:
        """``clusters`` and ``weights`` have an entry for every decision in ``choices``."""
        picked = np.arange(len(choices)) if decisions is None else decisions
        parties = choices.parties[picked]
        labels = np.zeros_like(picked) if clusters is None else clusters[picked]
        changes = (parties[1:] != parties[:-1]).any(axis=1) | (labels[1:] != labels[:-1])
        firsts = np.flatnonzero(np.concatenate([[len(picked) > 0], changes]))
        # A column that only pads a smaller game is all zeros, so any parameter will do for it.
        seated = np.where(parties[firsts] < 0, parties[firsts, :1], parties[firsts])
        targets, slots = np.unique(seated, return_inverse=True)
        return cls(
            choices,
            picked,
            np.ones(len(picked)) if weights is None else weights[picked].astype(np.float64),
            targets,
            np.append(firsts, len(picked)),
            slots.reshape(seated.shape),
            np.unique(labels[firsts], return_inverse=True)[1],
        )

    @property
    def size(self) -> int:
        return len(self.targets)

    @cached_property
    def options(self) -> int:
        return int(self.choices.sizes[self.decisions].sum())

    @cached_property
    def tested(self) -> Ints:
        """For each cell and column, the decisions in which the options differed there."""
        differs = self.choices.spreads[self.decisions] > 0
        return np.add.reduceat(differs, self.cells[:-1], dtype=np.int64)

    @cached_property
    def evidence(self) -> Ints:
        """For each parameter, the decisions that bear on it."""
        return self.gather(self.tested).astype(np.int64)

    def derivatives(self, theta: Floats) -> Derivatives:
        choices = self.choices
        cells, width = self.slots.shape
        gradients, informations = np.zeros((cells, width)), np.zeros((cells, width, width))
        options = choices.starts, choices.values, choices.counts, choices.chosen
        rows = self.cells, self.decisions, self.weights, theta[self.slots]
        loglik = add_up_cells(options, rows, self._room, gradients, informations)
        return Derivatives(loglik, gradients, informations)

    def gather(self, by_cell: Any) -> Floats:
        """Add up ``(cells, m)`` into one number for each parameter."""
        return np.bincount(self.slots.ravel(), by_cell.ravel(), self.size).astype(np.float64)

    def gather_matrix(self, by_cell: Floats, diagonal: Floats | float = 0.0) -> Any:
        """Add up ``(cells, m, m)`` into a matrix over the parameters, sparse if they are many."""
        size = self.size
        if size <= MOST_DENSE:
            matrix = np.bincount(self._entries, by_cell.ravel(), size * size).astype(np.float64)
            matrix[:: size + 1] += diagonal
            return matrix.reshape(size, size)
        from scipy import sparse

        gathered = sparse.csr_array((by_cell.ravel(), divmod(self._entries, size)), (size, size))
        return gathered + sparse.diags_array(np.broadcast_to(diagonal, size))

    def cluster_gradients(self, gradients: Floats, cells: Bools | None = None) -> Floats:
        """Add up the gradients of some cells by cluster: ``(clusters, parameters)``."""
        count = int(self.clusters.max()) + 1
        entries = (self.clusters[:, None] * self.size + self.slots).ravel()
        kept = gradients if cells is None else gradients * cells[:, None]
        sums = np.bincount(entries, kept.ravel(), count * self.size).astype(np.float64)
        return sums.reshape(count, self.size)

    @cached_property
    def _entries(self) -> Ints:
        return (self.slots[:, :, None] * self.size + self.slots[:, None, :]).ravel()

    @cached_property
    def _room(self) -> Floats:
        most = self.choices.sizes[self.decisions].max(initial=1)
        return np.empty((self.slots.shape[1] + 3, most + self.slots.shape[1]))


def log_probabilities(choices: Choices, thetas: Floats, slips: Floats | None = None) -> Floats:
    """The log probability of one move of each option, ``(V,)``, given θ ``(D, m)`` by decision.

    With probability ``slips[d]``, decision d is made uniformly at random instead.
    """
    firsts, sizes = choices.starts[:-1], choices.sizes
    if not len(choices):
        return np.empty(0)
    utility = np.zeros(len(choices.values))
    for column in range(choices.values.shape[1]):
        scores = choices.values[:, column]
        utility += (scores - scores[firsts].repeat(sizes)) * thetas[:, column].repeat(sizes)
    utility -= np.maximum.reduceat(utility, firsts).repeat(sizes)
    utility -= np.log(np.add.reduceat(choices.counts * np.exp(utility), firsts)).repeat(sizes)
    if slips is None or not slips.any():
        return utility
    with np.errstate(divide="ignore"):
        at_random = np.log(slips / np.add.reduceat(choices.counts, firsts))
        deliberate = utility + np.log1p(-slips).repeat(sizes)
    mixed: Floats = np.logaddexp(deliberate, at_random.repeat(sizes))
    return mixed
