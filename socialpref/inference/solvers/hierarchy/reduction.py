"""A design in as few columns as its cells need. One gift depends on one mix of coefficients."""

from dataclasses import replace

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.inference.model.design import Design

_ROUNDING = 1e-9


def reduced(design: Design) -> tuple[Design, Floats]:
    """Rewrite the likelihood in r linear combinations of each cell's m coefficients.

    Returns the new design and the combinations, ``(C, r, m)``. They come from the Gram-Schmidt
    process, so the first k coefficients enter only the first k of them.
    """
    matrix = design.matrix[design.decisions]
    cell = np.arange(len(design.slots)).repeat(np.diff(matrix.starts[design.cells]))
    values = matrix.values / design.units[design.slots][cell]
    left = design.at_cells(np.zeros(design.slots.shape)).informations
    whole, mixes = np.einsum("cii->ci", left).copy(), np.zeros(left.shape)
    for at in range(left.shape[1]):
        is_new = left[:, at, at] > _ROUNDING * whole[:, at]
        mixes[is_new, at, at:] = left[is_new, at, at:] / left[is_new, at, at, None]
        left -= left[:, :, at, None] * mixes[:, None, at]
        values[:, at + 1 :] -= values[:, at, None] * mixes[cell, at, at + 1 :]
    is_kept = np.einsum("cii->ci", mixes) > 0
    order = np.argsort(~is_kept, axis=1, kind="stable")[:, : is_kept.sum(axis=1).max(initial=1)]
    values = np.take_along_axis(values * is_kept[cell], order[cell], axis=1)
    fewer = Design.of(matrix.of_values(values), clusters=cell[matrix.starts[:-1]])
    kept_mixes = np.take_along_axis(mixes, order[..., None], axis=1)
    return replace(fewer, units=np.ones(order.shape[1])), kept_mixes
