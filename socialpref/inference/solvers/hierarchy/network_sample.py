"""A bounded random sample of a league, from which its shared figures are learned."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from socialpref.base.arrays import Ints
from socialpref.inference.data.drawing import name_keys
from socialpref.inference.model.matrix import ModelMatrix

_ENOUGH_CHOOSERS = 64  # The busiest players leave room in a sample for this many.


class Budget(NamedTuple):
    """The most options in a sample, and the most cells: one for a chooser and a set of parties."""

    options: int
    cells: int


def sample_of(matrix: ModelMatrix, budget: Budget) -> tuple[ModelMatrix, Ints]:
    """Return a sample that names only the people in it, and their numbers in ``matrix``."""
    is_small = matrix.starts[-1] <= budget.options
    keys = name_keys(matrix.columns)
    if is_small and _cells_of(matrix, np.arange(len(matrix)), keys).max() < budget.cells:
        part = matrix
    else:
        part = matrix[_draw(matrix, budget, keys)]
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


def _draw(matrix: ModelMatrix, budget: Budget, keys: NDArray[np.uint64]) -> Ints:
    """Draw players, and whole cells of each, since only a cell's repeats show a pair's effect."""
    by_player = dict(matrix.by_player())
    quota = 1 / min(len(by_player), _ENOUGH_CHOOSERS)
    drawn, room = [], 1.0
    for player in sorted(by_player, key=keys.__getitem__):
        decisions = by_player[player]
        cells = _cells_of(matrix, decisions, keys)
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


def _cells_of(matrix: ModelMatrix, decisions: Ints, keys: NDArray[np.uint64]) -> Ints:
    """Number each decision's cell from 0, in an order that looks random and goes by the names."""
    people = np.column_stack([matrix.player[decisions], matrix.parties[decisions]])
    by_place = name_keys(map(str, range(people.shape[1]))) | 1
    return np.unique(np.append(keys, np.uint64(0))[people] @ by_place, return_inverse=True)[1]
