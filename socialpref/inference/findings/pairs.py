"""Which pairs favour each other, with the share of false flags held to a rate.

"Each favours the other" is a partial conjunction hypothesis: it is false if either does not. So a
pair's p-value is the larger of its two one-sided ones.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtr

from socialpref.base.arrays import Floats, Ints
from socialpref.inference.data.meetings import pair_keys
from socialpref.inference.findings.name_tests import Tests

_NORMAL_QUARTILE = 0.6744897501960817
_PAIRS_TO_CALIBRATE = 50


class PairTests(NamedTuple):
    """One test for each of P pairs.

    Attributes:
        members: The two players, the lower number first: ``(2, P)``.
        each_way: The z from the first to the second, and back: ``(2, P)``.
        place: How many seats apart they sit, if that cannot be told from their names; else 0.
        q: The lowest false-discovery rate at which the pair is flagged.
        inflation: How much wider than chance the favours were spread. It is divided out of each z.
        of_test: For each of the tests that these were made from, its pair.
    """

    members: Ints
    each_way: Floats
    place: Ints
    q: Floats
    inflation: float
    of_test: Ints

    @classmethod
    def of(cls, tests: Tests, players: int) -> Self:
        keys, pair = np.unique(pair_keys(tests.source, tests.target, players), return_inverse=True)
        each_way, places = np.zeros((2, len(keys))), np.zeros((2, len(keys)), dtype=np.int64)
        way = (tests.source > tests.target).astype(np.int64)
        each_way[way, pair], places[way, pair] = tests.z, tests.place
        inflation, place = _inflation(_together(each_way)), places.min(axis=0)
        each_way /= inflation
        q = q_values(each_way, place)
        return cls(np.array(divmod(keys, players)), each_way, place, q, inflation, pair)

    @property
    def z(self) -> Floats:
        return _together(self.each_way)

    @property
    def p(self) -> Floats:
        return np.asarray(ndtr(-self.each_way.min(axis=0)))


def q_values(each_way: Floats, place: Ints) -> Floats:
    """The lowest false-discovery rate at which each pair is flagged."""
    smaller, larger = np.sort(ndtr(-each_way), axis=0)
    q = _ada_filter(smaller, larger)
    # Many pairs who always sit alike are a class, such as partners, with its own share of friends.
    for seats_apart in np.flatnonzero(np.bincount(place)[1:] >= _PAIRS_TO_CALIBRATE) + 1:
        alike = np.flatnonzero(place == seats_apart)
        p = larger[alike]
        innocent = min(1.0, 2 * (1 + np.sum(p > 0.5)) / len(alike))  # Storey's estimate
        among_them = np.where(p < 0.5, innocent * _ada_filter(np.zeros_like(p), p), 1)
        # The class never speaks for a pair that shows little of its own.
        on_its_own = ndtr(-_together(each_way[:, alike]))
        q[alike] = np.minimum(q[alike], np.maximum(among_them, on_its_own))
    return q


def _ada_filter(smaller: Floats, larger: Floats) -> Floats:
    """Benjamini and Hochberg's q-values of ``larger``, counting only the pairs that could pass.

    This is AdaFilter (Wang, Gui, Su, Sabatti and Owen, Annals of Statistics, 2022).
    """
    order, q = np.argsort(larger), np.empty_like(larger)
    thresholds = larger[order]
    could_pass = np.searchsorted(np.sort(smaller), thresholds, "right")
    rates = thresholds * could_pass / np.arange(1, len(order) + 1)
    q[order] = np.minimum.accumulate(rates[::-1])[::-1]
    return q.clip(max=1)


def _together(each_way: Floats) -> Floats:
    """Stouffer's z of the two directions."""
    return np.asarray(each_way.sum(axis=0) / np.sqrt(2))


def _inflation(z: Floats) -> float:
    """Most pairs of a league are innocent, so their upper quartile shows the baseline's misfit."""
    if len(z) < _PAIRS_TO_CALIBRATE:
        return 1.0
    return max(1.0, float(np.quantile(z, 0.75)) / _NORMAL_QUARTILE)
