"""Everything but their name that may set the weight that a mover puts on a rival."""

from collections.abc import Iterator

import numpy as np

from socialpref.base.arrays import Bools, Floats
from socialpref.inference.findings.encounters import Encounters

_FURTHEST = 3.0  # standard deviations


def situations(met: Encounters) -> Floats:
    """``(D, R, P)``, 0 for a rival who is absent. The first is 1: its coefficient is the stance."""
    return np.stack([*_situations(met)], axis=-1) * met.is_present[..., None]


def adjusted_for(met: Encounters) -> tuple[str, ...]:
    """In words, all that the baseline knows."""
    matrix = met.matrix
    names = ["the mover's own gain", *matrix.columns[len(matrix.row_columns) :]]
    if not matrix.is_table:
        names += ["the best rival's score", "rank"]
        names += ["seat"] if (met.is_present & ~met.is_fixed).any() else []
    return (*dict.fromkeys([*names, *met.standings]),)


def _situations(met: Encounters) -> Iterator[Floats]:
    present = met.is_present
    yield np.ones(present.shape)
    for setting in met.settings.values():
        yield setting[:, None] * present
    for standing in met.standings.values():
        yield standing.clip(-_FURTHEST, _FURTHEST)
        if present.shape[1] > 1:
            yield _centred(_most(standing, present), present)
            yield _centred(_most(-standing, present), present)
    if met.matrix.is_table:
        return
    gap = met.standings["gap to the mover"]
    ahead, behind = present & (gap > 0), present & (gap < 0)
    yield from np.array([ahead, behind], dtype=np.float64)
    yield from (_most(gap, ahead), _most(-gap, behind))
    yield from (_most(-gap, ahead), _most(gap, behind))
    # A seat that one rival always has would stand for their name.
    moving = present & ~met.is_fixed
    for turn in np.eye(present.shape[1]):
        yield _centred(turn * moving, moving)


def _most(values: Floats, among: Bools) -> Floats:
    """1 for whoever has the most, shared in a tie."""
    tied = among & (values == np.where(among, values, -np.inf).max(axis=1, keepdims=True))
    return np.asarray(tied / tied.sum(axis=1, keepdims=True).clip(1))


def _centred(values: Floats, among: Bools) -> Floats:
    mean = values.sum(axis=1, keepdims=True) / among.sum(axis=1, keepdims=True).clip(1)
    return np.asarray((values - mean) * among)
