"""A bounded random sample of a league, from which its shared figures are learned."""

from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.inference.model.matrix import ModelMatrix

_ENOUGH_CHOOSERS = 64  # The busiest players leave room in a sample for this many.


class Budget(NamedTuple):
    """The most options in a sample, and the most cells: one for a chooser and a set of parties."""

    options: int
    cells: int


def sample_of(matrix: ModelMatrix, budget: Budget) -> tuple[ModelMatrix, Ints]:
    """Return a sample that names only the people in it, and their numbers in ``matrix``."""
    is_small = matrix.starts[-1] <= budget.options
    if is_small and _cells_of(matrix, np.arange(len(matrix))).max() < budget.cells:
        part = matrix
    else:
        part = matrix[_draw(matrix, budget)]
    columns = np.unique(part.parties[part.parties >= 0])
    people = columns[columns < len(matrix.players)].astype(np.int64)
    sample = part.replace(
        players=tuple(matrix.players[person] for person in people),
        columns=tuple(matrix.columns[column] for column in columns),
        roles=tuple(matrix.roles[column] for column in columns),
        player=np.searchsorted(people, part.player),
        parties=np.where(part.parties < 0, -1, np.searchsorted(columns, part.parties)),
    )
    return sample.in_units(matrix.units[columns]), people


def _draw(matrix: ModelMatrix, budget: Budget) -> Ints:
    """Draw players, and whole cells of each, since only a cell's repeats show a pair's effect."""
    rng = np.random.default_rng(0)
    by_player = [decisions for _, decisions in matrix.by_player()]
    quota = 1 / min(len(by_player), _ENOUGH_CHOOSERS)
    drawn, room = [], 1.0
    for player in rng.permutation(len(by_player)):
        decisions = by_player[player]
        cells = _cells_of(matrix, decisions)
        cells = rng.permutation(cells.max() + 1)[cells]
        decisions = decisions[np.argsort(cells, kind="stable")]
        shares = np.maximum(
            np.cumsum(matrix.sizes[decisions]) / budget.options,
            (np.sort(cells) + 1) / budget.cells,
        )
        count = max(1, int(np.count_nonzero(shares <= quota)))
        drawn.append(decisions[:count])
        room -= shares[count - 1]
        if room <= 0:
            break
    return np.sort(np.concatenate(drawn))


def _cells_of(matrix: ModelMatrix, decisions: Ints) -> Ints:
    """Number each decision's cell, from 0."""
    keys = np.column_stack([matrix.player[decisions], matrix.parties[decisions]])
    order = np.lexsort(keys.T)
    cells = np.zeros(len(keys), np.int64)
    cells[order[1:]] = np.cumsum(np.diff(keys[order], axis=0).any(axis=1))
    return cells
