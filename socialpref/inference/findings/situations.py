"""Everything but their name that may set the weight that a mover puts on a rival."""

from collections.abc import Iterator

import numpy as np

from socialpref.base.arrays import Bools, Floats
from socialpref.inference.findings.encounters import GAP, Encounters

_FURTHEST = 3.0  # standard deviations


def situations(encounters: Encounters) -> Floats:
    """Describe each rival's situation by P figures, which are 0 if they are absent: ``(D, R, P)``.

    The first figure is 1, so its coefficient is the stance.
    """
    present = np.ascontiguousarray(encounters.is_present.T)
    stacks = [each.reshape(-1, *present.shape) for each in _situations(encounters, present)]
    return np.ascontiguousarray((np.concatenate(stacks) * present).T)


def adjusted_for(encounters: Encounters, seats_vary: bool) -> tuple[str, ...]:
    """Name, for a reader, everything that the baseline allows for."""
    matrix = encounters.matrix
    names = ["the mover's own gain", *matrix.outside_columns]
    if not matrix.is_table:
        names += ["the best rival's score", "rank"]
        names += ["seat"] if seats_vary else []
    return (*dict.fromkeys([*names, *encounters.standings]),)


def _situations(encounters: Encounters, present: Bools) -> Iterator[Floats]:
    """Yield each situation as ``(R, D)``, or a stack of them. That layout sums the fastest."""
    yield np.ones(present.shape)
    for setting in encounters.settings.values():
        yield setting * present
    standings = np.array([each.T for each in encounters.standings.values()])
    kinds = [standings.clip(-_FURTHEST, _FURTHEST)]
    if len(present) > 1:
        kinds += [_centred(_most(each, present), present) for each in (standings, -standings)]
    yield np.stack(kinds, axis=1)
    if encounters.matrix.is_table:
        return
    gap = standings[[*encounters.standings].index(GAP)]
    ahead, behind = present & (gap > 0), present & (gap < 0)
    yield np.array([ahead, behind], dtype=np.float64)
    yield from (_most(gap, ahead), _most(-gap, behind))
    yield from (_most(-gap, ahead), _most(gap, behind))
    # A seat that one rival always has would stand for their name.
    moving = present & ~encounters.is_fixed.T
    yield _centred(np.eye(len(present))[..., None] * moving, moving)


def _most(values: Floats, among: Bools) -> Floats:
    """1 for whoever has the most, shared in a tie."""
    tied = among & (values == np.where(among, values, -np.inf).max(axis=-2, keepdims=True))
    return np.asarray(tied / tied.sum(axis=-2, keepdims=True).clip(1))


def _centred(values: Floats, among: Bools) -> Floats:
    mean = values.sum(axis=-2, keepdims=True) / among.sum(axis=0).clip(1)
    return np.asarray((values - mean) * among)
