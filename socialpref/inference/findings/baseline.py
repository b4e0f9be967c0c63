"""The name-blind baseline: a logit with slips, whose weight on a rival follows their situation."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.linalg.blas import dsyrk
from scipy.linalg.lapack import dposv

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.inference.findings.encounters import Encounters
from socialpref.inference.findings.menus import menus
from socialpref.inference.findings.situations import Situations, situations
from socialpref.inference.model.arithmetic import multiply_add
from socialpref.inference.model.likelihood import Options, add_up_cells, scratch_for
from socialpref.inference.model.objective import Derivatives
from socialpref.inference.model.priors import Gaussian, Normal
from socialpref.inference.model.stack import Stack
from socialpref.rules.jit import helper, kernel

_ROUNDING = 1e-12  # of a variance


@dataclass(frozen=True, eq=False)
class Baseline(Stack):
    """A design with varying coefficients for each of K players, with a cell for each decision.

    An option has a column for each of R rivals, then the mover's own score and the controls. A
    player's θ has a coefficient for each situation, then those of the other columns, then the slip
    rate's logit.

    Attributes:
        situations: A rival's weight is these times their coefficients: ``(D, R, P)``.
        decisions: Each cell's index into ``menus`` and ``situations``, one player after another.
    """

    menus: Options
    situations: Situations
    decisions: Ints
    lengths: Ints

    @classmethod
    def of(cls, encounters: Encounters) -> Self:
        """The encounters must be in order of player."""
        decisions = np.arange(len(encounters))
        return cls(menus(encounters), situations(encounters), decisions, encounters.lengths)

    def __getitem__(self, players: Bools) -> Self:
        decisions = self.decisions[players.repeat(self.lengths)]
        return replace(self, decisions=decisions, lengths=self.lengths[players])

    def pooled(self, cells: slice = slice(None)) -> Self:
        """Take some decisions as those of one player."""
        decisions = self.decisions[cells]
        return replace(self, decisions=decisions, lengths=np.array([len(decisions)]))

    def with_situation(self, situation: Floats | Bools) -> Self:
        """Add a situation, given for each cell. Its coefficient follows those of the others."""
        added = np.zeros(self.situations.shape[:2], self.situations.dtype)
        added[self.decisions] = situation
        return replace(self, situations=np.dstack([self.situations, added]))

    @property
    def rivals(self) -> int:
        return int(self.situations.shape[1])

    @property
    def own(self) -> int:
        """Where the weight on the mover's own score is in θ."""
        return int(self.situations.shape[2])

    @property
    def size(self) -> int:
        return self.own + int(self.menus[1].shape[1]) - self.rivals + 1

    def sharpness(self, theta: Floats) -> Floats:
        """The length of each player's row, in log odds, toward rivals in the mean situation."""
        return np.asarray(np.hypot(theta[:, self.own], theta[:, 0] * np.sqrt(self.rivals)))

    def scatter(self, theta: Floats) -> Floats:
        by_cell = np.empty((len(self.decisions), self.size - self.own + self.rivals))
        _weigh(self.situations, self.decisions, self.owners, theta, by_cell)
        return by_cell

    def derivatives(self, theta: Floats) -> Derivatives:
        thetas = self.scatter(theta)
        count, width = thetas.shape
        at = Derivatives(np.zeros(count), np.zeros((count, width)), np.zeros((count, width, width)))
        cells = np.arange(count + 1), self.decisions, thetas, np.ones_like(thetas)
        add_up_cells(self.menus, cells, scratch_for(np.diff(self.menus[0]), width), (*at,))
        return at

    def by_parameter(self, by_column: Floats, labels: Ints) -> Floats:
        """Apply the chain rule to ``(cells, n, columns)``, and add up by ``(cells, n)`` labels."""
        sums = np.zeros((labels.max() + 1, self.size))
        _add_by_label(self.situations, self.decisions, by_column, labels, sums)
        return sums

    def gather(self, by_cell: Floats) -> Floats:
        return self.by_parameter(by_cell[:, None], self.owners[:, None])

    def curvatures(self, informations: Floats, prior: Gaussian) -> Iterator[Floats]:
        """Yield the upper triangle of each player's posterior precision."""
        assert isinstance(prior, Normal)
        roots = np.empty((self.lengths.max() * self.rivals, self.size))
        factor = np.empty((self.rivals, informations.shape[1]))
        for player, precision in enumerate(prior.sd**-2):
            cells = self.cells_of(player)
            own = informations[cells]
            used = _roots(self.situations, self.decisions[cells], own, factor, roots)
            curvature = dsyrk(1.0, roots[:used].T)
            _complete(curvature.T, own, self.rivals, precision)
            yield curvature

    def newton_step(self, informations: Floats, prior: Gaussian, slope: Floats) -> Floats:
        return np.array([*map(divided, slope, self.curvatures(informations, prior))])


def divided(rows: Floats, curvature: Floats) -> Floats:
    """Divide one row or several by one of ``Baseline.curvatures``."""
    _, solution, has_failed = dposv(curvature, rows.T)
    if has_failed:  # Scores of wildly different sizes can round the prior away.
        solution = np.linalg.lstsq(np.triu(curvature) + np.triu(curvature, 1).T, rows.T)[0]
    return np.asarray(solution.T)


@kernel
def _weigh(
    situations: Situations, decisions: Ints, owners: Ints, thetas: Floats, by_cell: Floats
) -> None:
    _, rivals, own = situations.shape
    for cell in range(len(decisions)):
        theta = thetas[owners[cell]]
        for rival in range(rivals):
            figures, weight = situations[decisions[cell], rival], 0.0
            for at in range(own):
                weight = multiply_add(np.float64(figures[at]), theta[at], weight)
            by_cell[cell, rival] = weight
        for at in range(len(theta) - own):
            by_cell[cell, rivals + at] = theta[own + at]


@kernel
def _add_by_label(
    situations: Situations, decisions: Ints, by_column: Floats, labels: Ints, sums: Floats
) -> None:
    for cell in range(len(decisions)):
        for row in range(labels.shape[1]):
            label = labels[cell, row]
            if label >= 0:
                _add_chained(situations[decisions[cell]], by_column[cell, row], sums[label])


@kernel
def _roots(
    situations: Situations, decisions: Ints, informations: Floats, factor: Floats, roots: Floats
) -> int:
    """Write rows whose Gram matrix is the information about θ, and return how many there are.

    They are the rivals' columns of each cell's Cholesky factor, so the block of the other columns
    is left incomplete. A rival whom the options do not touch needs no row.
    """
    rivals, width = factor.shape
    used = 0
    for cell in range(len(decisions)):
        rank = 0
        for rival in range(rivals):
            row, information = factor[rank], informations[cell, rival]
            for column in range(width):
                row[column] = information[column]
            for earlier in range(rank):
                for column in range(width):
                    row[column] -= factor[earlier, rival] * factor[earlier, column]
            if row[rival] <= _ROUNDING * abs(information[rival]):
                continue
            scale, root = 1 / math.sqrt(row[rival]), roots[used]
            for column in range(width):
                row[column] = row[column] * scale if column >= rival else 0
            for at in range(len(root)):
                root[at] = 0
            _add_chained(situations[decisions[cell]], row, root)
            rank, used = rank + 1, used + 1
    return used


@kernel
def _complete(gram: Floats, informations: Floats, rivals: int, precision: Floats) -> None:
    """Fill in the block that ``_roots`` leaves incomplete, and add the prior's precision."""
    shared = informations.shape[1] - rivals
    gram[-shared:, -shared:] = 0
    for cell in range(len(informations)):
        for row in range(shared):
            sums, terms = gram[row - shared][-shared:], informations[cell, rivals + row][rivals:]
            for column in range(shared):
                sums[column] += terms[column]
    for at in range(len(gram)):
        gram[at, at] += precision[at]


@helper
def _add_chained(situation: Situations, by_column: Floats, by_parameter: Floats) -> None:
    """Add one decision's derivatives in its columns' weights to those in θ."""
    rivals, own = situation.shape
    for rival in range(rivals):
        slope, figures = by_column[rival], situation[rival]
        if slope != 0:
            for at in range(own):
                by_parameter[at] += slope * figures[at]
    for at in range(len(by_parameter) - own):
        by_parameter[own + at] += by_column[rivals + at]
