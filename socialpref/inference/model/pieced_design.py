"""The design of a giant, whose likelihood is added up a piece at a time."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Literal, NamedTuple, Self, TypeAlias

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.inference.data.ragged import starts_of
from socialpref.inference.model.curves import Curve
from socialpref.inference.model.design import Design
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.objective import Derivatives
from socialpref.inference.model.pieces import Giant, Pieces

Labels: TypeAlias = Literal["game", "choosers"] | None


class _Cells(NamedTuple):
    """What a design knows of each of its cells, in terms that all pieces share.

    Attributes:
        columns: Indices into ``matrix.columns``. The slip rate's comes after them all.
    """

    columns: Ints
    sizes: Ints
    labels: Ints
    tested: Ints
    options: Ints


@dataclass(frozen=True, eq=False)
class PiecedDesign(Design):
    """It holds every cell, but ``matrix`` and ``decisions`` are only the giant's sample.

    Attributes:
        labels: The field of a matrix that gives each decision's cluster.
        firsts: Where each piece's cells start, and where the last piece's end.
    """

    pieces: Pieces
    labels: Labels
    firsts: Ints
    _tested: Ints
    _options: int

    @classmethod
    def of_giant(cls, giant: Giant, labels: Labels) -> Self:
        by_piece = [*giant.pieces.map(partial(_cells_of, labels))]
        cells = _Cells._make(map(np.concatenate, zip(*by_piece, strict=True)))
        columns = np.unique(cells.columns)
        targets = columns[columns < len(giant.columns)]
        return cls(
            giant,
            np.arange(len(giant)),
            targets,
            giant.units[targets],
            starts_of(cells.sizes),
            np.searchsorted(columns, cells.columns),
            np.unique(cells.labels, return_inverse=True)[1],
            giant.pieces,
            labels,
            starts_of(np.array([len(piece.sizes) for piece in by_piece])),
            cells.tested,
            int(cells.options.sum()),
        )

    @cached_property
    def at_hand(self) -> Design:
        sample = Design.of(self.matrix)
        places = np.append(np.searchsorted(self.targets, sample.targets), len(self.targets))
        return replace(sample, targets=self.targets, units=self.units, slots=places[sample.slots])

    @cached_property
    def options(self) -> int:
        return self._options

    @cached_property
    def tested(self) -> Ints:
        return self._tested

    def at_cells(self, thetas: Floats, *, derivatives: bool = True) -> Derivatives:
        work = partial(_at_cells, self.labels, self.matrix.curve, derivatives)
        by_piece = self.pieces.map(work, np.split(thetas, self.firsts[1:-1]))
        return Derivatives._make(map(np.concatenate, zip(*by_piece, strict=True)))

    def squared_gradients(self) -> Floats:
        return np.concatenate([*self.pieces.map(partial(_squared_gradients, self.labels))])


def _design_of(labels: Labels, piece: ModelMatrix) -> Design:
    """Put each cluster's decisions together, so that the cells are few."""
    if labels is None:
        return Design.of(piece)
    clusters = getattr(piece, labels)
    return Design.of(piece, np.argsort(clusters, kind="stable"), clusters=clusters)


def _cells_of(labels: Labels, piece: ModelMatrix) -> _Cells:
    design = _design_of(labels, piece)
    firsts = design.decisions[design.cells[:-1]]
    return _Cells(
        np.append(design.targets, len(piece.columns))[design.slots],
        design.cell_sizes,
        getattr(piece, labels)[firsts] if labels else np.zeros_like(firsts),
        design.tested,
        np.array([design.options]),
    )


def _at_cells(
    labels: Labels, curve: Curve | None, derivatives: bool, piece: ModelMatrix, thetas: Floats
) -> Derivatives:
    piece = piece if curve else piece.replace(curve=None).in_units(piece.units)
    return _design_of(labels, piece).at_cells(thetas, derivatives=derivatives)


def _squared_gradients(labels: Labels, piece: ModelMatrix) -> Floats:
    return _design_of(labels, piece).squared_gradients()
