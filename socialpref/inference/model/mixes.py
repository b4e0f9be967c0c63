"""The mixes of a game's measures that some decisions can tell apart."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.base.errors import InputError

MOST_MEASURES = 32

_COLLINEAR = 1e-4  # of a measure's variance, left once the others are known
_FEWEST = 10  # decisions in which a measure varies, for its weight to be learned
_ROUNDING = 1e-20  # of its square
_INVOLVED = 0.05  # a measure's loading on a direction that cannot be seen


@dataclass(frozen=True)
class MixBasis:
    """The default mix, and further mixes that are uncorrelated with it and with one another.

    All vary alike between a decision's options, so a prior in this basis does not depend on the
    measures' units, nor on how they overlap.

    Attributes:
        mixes: A column for each: ``(measures, mixes)``.
        spreads: How much each measure varies between options, where each mix varies by 1.
        tied: The measures that vary, but only together.
    """

    names: tuple[str, ...]
    mixes: Floats
    spreads: Floats
    tied: tuple[str, ...] = ()

    @classmethod
    def of(cls, names: tuple[str, ...], after: Floats, default_mix: Any, starts: Ints) -> Self:
        """Find the basis from each option's measures, ``(options, measures, m)``."""
        if len(names) > MOST_MEASURES:
            raise InputError(f"a learned mix has up to {MOST_MEASURES} measures, not {len(names)}")
        default = np.array(default_mix, dtype=np.float64)
        covariance, tested = _covariance(after, starts, default)
        variance = default @ covariance @ default
        spreads = np.sqrt(covariance.diagonal()) * (tested >= _FEWEST)
        if not (variance > 0 and spreads.any()):
            return cls(names, default[:, None], spreads)
        varied = np.flatnonzero(spreads)
        scaled = np.eye(len(names))[:, varied] / spreads[varied]
        sizes, directions = np.linalg.eigh(scaled.T @ covariance @ scaled)
        is_seen = sizes > _COLLINEAR
        white = scaled @ directions[:, is_seen] / np.sqrt(sizes[is_seen])
        rest = np.linalg.svd((default @ covariance @ white)[None])[2][1:].T
        is_tied = np.linalg.norm(directions[:, ~is_seen], axis=1) > _INVOLVED
        return cls(
            names,
            np.column_stack([default, white @ rest * np.sqrt(variance)]),
            spreads / np.sqrt(variance),
            tuple(names[at] for at in varied[is_tied]),
        )

    @property
    def size(self) -> int:
        return int(self.mixes.shape[1])


def _covariance(after: Floats, starts: Ints, default: Floats) -> tuple[Floats, Ints]:
    """Return the measures' covariance within a decision, and in how many decisions each varies.

    A rare, huge stake such as a win is scaled down.
    """
    sizes, firsts = np.diff(starts), starts[:-1]
    if not len(sizes):
        return np.zeros((len(default),) * 2), np.zeros(len(default), dtype=np.int64)
    gaps = after - (np.add.reduceat(after, firsts) / sizes[:, None, None]).repeat(sizes, axis=0)
    gaps[gaps**2 <= _ROUNDING * after**2] = 0
    stakes = np.add.reduceat(np.sum((default @ gaps) ** 2, axis=1), firsts) / sizes
    typical = np.median(stakes[stakes > 0]) if stakes.any() else 1.0
    gaps /= np.sqrt(sizes * (stakes + typical)).repeat(sizes)[:, None, None]
    tested = np.logical_or.reduceat(gaps.any(axis=2), firsts).sum(axis=0)
    return np.tensordot(gaps, gaps, axes=([0, 2], [0, 2])), tested
