"""Everything but their name that may set the weight that a mover puts on a rival."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from socialpref.base.arrays import Bools
from socialpref.inference.findings.encounters import GAP, Encounters

Situations: TypeAlias = NDArray[np.float32]

_FURTHEST = 3.0  # standard deviations


def situations(encounters: Encounters) -> Situations:
    """Describe each rival's situation by P figures, which are 0 if they are absent: ``(D, R, P)``.

    The first figure is 1, so its coefficient is the weight on rivals at large.
    """
    present = np.ascontiguousarray(encounters.is_present.T)
    stacks = [each.reshape(-1, *present.shape) for each in _situations(encounters, present)]
    figures = np.concatenate(stacks, dtype=np.float32)
    figures *= present
    return np.ascontiguousarray(figures.T)


def adjusted_for(encounters: Encounters, seats_vary: bool) -> tuple[str, ...]:
    """Name, for a reader, everything that the baseline allows for."""
    matrix = encounters.matrix
    names = ["the mover's own gain", *matrix.outside_columns]
    if not matrix.is_table:
        names += ["the best rival's score", "rank"]
        names += ["seat"] if seats_vary else []
    return (*dict.fromkeys([*names, *encounters.standing_scales]),)


def _situations(encounters: Encounters, present: Bools) -> Iterator[Any]:
    """Yield each situation as ``(R, D)``, or a stack of them. That layout sums the fastest."""
    yield np.ones(present.shape)
    for setting in encounters.settings.values():
        yield setting * present
    standings = np.array([each.T for each in encounters.standings.values()], np.float32)
    kinds = [standings.clip(-_FURTHEST, _FURTHEST)]
    if len(present) > 1:
        kinds += [_centred(_most(each, present), present) for each in (standings, -standings)]
    yield np.stack(kinds, axis=1)
    if encounters.matrix.is_table:
        return
    gap = standings[[*encounters.standing_scales].index(GAP)]
    ahead, behind = present & (gap > 0), present & (gap < 0)
    yield np.array([ahead, behind])
    yield from (_most(gap, ahead), _most(-gap, behind))
    yield from (_most(-gap, ahead), _most(gap, behind))
    # A seat that one rival always has would stand for their name.
    moving = present & ~encounters.is_fixed.T
    yield _centred(np.eye(len(present), dtype=np.float32)[..., None] * moving, moving)


def _most(values: Situations, among: Bools) -> Situations:
    """1 for whoever has the most, shared in a tie."""
    tied = among & (values == np.where(among, values, -np.inf).max(axis=-2, keepdims=True))
    return np.asarray(tied / tied.sum(axis=-2, keepdims=True, dtype=np.float32).clip(1))


def _centred(values: Situations, among: Bools) -> Situations:
    mean = values.sum(axis=-2, keepdims=True) / among.sum(axis=0, dtype=np.float32).clip(1)
    return np.asarray((values - mean) * among)
