"""Everything but their name that may set the weight that a mover puts on a rival."""

from collections.abc import Iterator

import numpy as np

from socialpref.base.arrays import Bools, Floats
from socialpref.inference.findings.encounters import GAP, Encounters

_FURTHEST = 3.0  # standard deviations


def situations(met: Encounters) -> Floats:
    """``(D, R, P)``, 0 for a rival who is absent. The first is 1: its coefficient is the stance."""
    present = np.ascontiguousarray(met.is_present.T)
    found = np.concatenate([each.reshape(-1, *present.shape) for each in _situations(met, present)])
    return np.ascontiguousarray((found * present).T)


def adjusted_for(met: Encounters, seats_vary: bool) -> tuple[str, ...]:
    """In words, all that the baseline knows."""
    matrix = met.matrix
    names = ["the mover's own gain", *matrix.columns[len(matrix.row_columns) :]]
    if not matrix.is_table:
        names += ["the best rival's score", "rank"]
        names += ["seat"] if seats_vary else []
    return (*dict.fromkeys([*names, *met.standings]),)


def _situations(met: Encounters, present: Bools) -> Iterator[Floats]:
    """Each ``(R, D)``, or a stack of such: sums over a few long rows are much the quickest."""
    yield np.ones(present.shape)
    for setting in met.settings.values():
        yield setting * present
    standings = np.array([each.T for each in met.standings.values()])
    kinds = [standings.clip(-_FURTHEST, _FURTHEST)]
    if len(present) > 1:
        kinds += [_centred(_most(each, present), present) for each in (standings, -standings)]
    yield np.stack(kinds, axis=1)
    if met.matrix.is_table:
        return
    gap = standings[[*met.standings].index(GAP)]
    ahead, behind = present & (gap > 0), present & (gap < 0)
    yield np.array([ahead, behind], dtype=np.float64)
    yield from (_most(gap, ahead), _most(-gap, behind))
    yield from (_most(-gap, ahead), _most(gap, behind))
    # A seat that one rival always has would stand for their name.
    moving = present & ~met.is_fixed.T
    yield _centred(np.eye(len(present))[..., None] * moving, moving)


def _most(values: Floats, among: Bools) -> Floats:
    """1 for whoever has the most, shared in a tie."""
    tied = among & (values == np.where(among, values, -np.inf).max(axis=-2, keepdims=True))
    return np.asarray(tied / tied.sum(axis=-2, keepdims=True).clip(1))


def _centred(values: Floats, among: Bools) -> Floats:
    mean = values.sum(axis=-2, keepdims=True) / among.sum(axis=0).clip(1)
    return np.asarray((values - mean) * among)
