"""Which decisions may be dependent on one another, and so form a cluster for robust errors."""

from typing import Literal, NamedTuple, Self, TypeAlias

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.base.errors import InputError, quote
from socialpref.inference.model.covariates import column_of
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.pieced_design import Labels
from socialpref.inference.solvers.covariance import ENOUGH_CLUSTERS

Cluster: TypeAlias = Literal["auto", "game", "player", "none"] | str

FEWEST_TO_TRUST = 5  # clusters


def spans_pieces(key: Cluster | None) -> bool:
    """Whether the clusters are numbered alike in all the pieces of a giant."""
    return key in (None, "auto", "game", "player", "none")


class Clusters(NamedTuple):
    """The clusters of some decisions.

    Attributes:
        by: ``game``, ``player``, or a column of the table.
        labels: Each decision's cluster, or None if errors are not to be clustered.
        enough: How many clusters a player needs. With fewer, their errors are the model's.
    """

    by: str
    labels: Ints | None
    enough: int = 2

    @classmethod
    def of(cls, matrix: ModelMatrix, key: Cluster | None) -> Self:
        """Find those that an estimator's key ``cluster`` asks for."""
        by = key or "none"
        if by == "auto":
            is_pooled = matrix.is_table and len(matrix.players) == 1
            if is_pooled and len(np.unique(matrix.choosers)) >= FEWEST_TO_TRUST:
                return cls("player", matrix.choosers)
            return cls("game", matrix.game, ENOUGH_CLUSTERS)
        if by == "none":
            return cls("game", None, ENOUGH_CLUSTERS)
        if by in ("game", "player"):
            return cls(by, matrix.game if by == "game" else matrix.choosers)
        label = f"cluster={quote(by)}"
        labels = np.unique(column_of(matrix, by, label).astype(str), return_inverse=True)[1]
        firsts = labels[matrix.starts[:-1]]
        if (labels != firsts.repeat(matrix.sizes)).any():
            raise InputError(f"{label}: that column differs between the options of a decision")
        return cls(by, firsts)

    @property
    def field(self) -> Labels:
        """The field of a log's matrix that the labels are."""
        if self.labels is None:
            return None
        return "choosers" if self.by == "player" else "game"

    def part(self, decisions: Ints) -> Self:
        """Return the clusters of only some decisions."""
        return self if self.labels is None else self._replace(labels=self.labels[decisions])
