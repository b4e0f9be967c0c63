"""Which pairs favour each other, with the share of false flags held to a rate.

"Each favours the other" is a partial conjunction hypothesis: it is false if either does not. So a
pair's p-value is the larger of its two one-sided ones.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtr

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.base.columns import blocks
from socialpref.inference.data.meetings import pair_keys
from socialpref.inference.findings.verdicts import Verdicts

_NORMAL_QUARTILE = 0.6744897501960817
_PAIRS_TO_CALIBRATE = 50


class PairTests(NamedTuple):
    """One test for each of P pairs.

    Attributes:
        keys: The pairs' ``pair_keys`` among so many ``players``, in order.
        each_way: The z from the first to the second, and back: ``(2, P)``.
        place: How many seats apart they sit, if that cannot be told from their names; else 0.
        q: The lowest false-discovery rate at which the pair is flagged.
        inflation: How much wider than chance the favours were spread. It is divided out of each z.
    """

    keys: Ints
    players: int
    each_way: Floats
    place: Ints
    q: Floats
    inflation: float

    @classmethod
    def of(cls, tests: Verdicts, players: int) -> Self:
        keys = _distinct_keys(tests, players)
        each_way = np.zeros((2, len(keys)), tests.z.dtype)
        places = np.zeros((2, len(keys)), tests.place.dtype)
        for rows in blocks(len(tests.z)):
            source, target = tests.source[rows], tests.target[rows]
            way, pair = (source > target) * 1, keys.searchsorted(pair_keys(source, target, players))
            each_way[way, pair], places[way, pair] = tests.z[rows], tests.place[rows]
        # Copies are one player, so the one test is that of both directions.
        is_own = keys % (players + 1) == 0
        each_way[1, is_own], places[1, is_own] = each_way[0, is_own], places[0, is_own]
        inflation, place = _inflation(_together(each_way)[~is_own]), places.min(axis=0)
        each_way /= inflation
        return cls(keys, players, each_way, place, q_values(each_way, place), inflation)

    def members(self, index: Bools | slice = slice(None)) -> Ints:
        """The two players of some pairs, the lower number first: ``(2, pairs)``."""
        return np.array(np.divmod(self.keys[index], self.players), np.int32)

    def q_of(self, source: Ints, target: Ints) -> Floats:
        return self.q[self.keys.searchsorted(pair_keys(source, target, self.players))]

    @property
    def z(self) -> Floats:
        is_own = self.keys % (self.players + 1) == 0
        return np.where(is_own, self.each_way[0], _together(self.each_way))

    @property
    def p(self) -> Floats:
        return _one_sided(self.each_way.min(axis=0))


def q_values(each_way: Floats, place: Ints) -> Floats:
    """The lowest false-discovery rate at which each pair is flagged."""
    q = _ada_filter(each_way.max(axis=0), each_way.min(axis=0))
    # Many pairs who always sit alike are a class, such as partners, with its own share of friends.
    for seats_apart in np.flatnonzero(np.bincount(place[place > 0]) >= _PAIRS_TO_CALIBRATE):
        alike = np.flatnonzero(place == seats_apart)
        weaker = each_way[:, alike].min(axis=0)
        innocent = min(1.0, 2 * (1 + np.sum(weaker < 0)) / len(alike))  # Storey's estimate
        unfiltered = _ada_filter(np.full_like(weaker, np.inf), weaker)
        among_them = np.where(weaker > 0, innocent * unfiltered, 1)
        # The class never speaks for a pair that shows little of its own.
        on_its_own = _one_sided(_together(each_way[:, alike]))
        q[alike] = np.minimum(q[alike], np.maximum(among_them, on_its_own))
    return q


def _ada_filter(stronger: Floats, weaker: Floats) -> Floats:
    """Benjamini and Hochberg's q-values of the ``weaker`` z's, among the pairs that could pass.

    This is AdaFilter (Wang, Gui, Su, Sabatti and Owen, Annals of Statistics, 2022). It sorts
    ``stronger`` in place.
    """
    stronger.sort()
    order, q, least = np.argsort(weaker), np.empty(len(weaker)), 1.0
    for rows in blocks(len(order)):
        thresholds = weaker[order[rows]]
        passing = len(order) - rows.start - np.arange(len(thresholds))
        could_pass = len(order) - stronger.searchsorted(thresholds)
        rates = np.minimum.accumulate(_one_sided(thresholds) * could_pass / passing).clip(max=least)
        q[order[rows]], least = rates, rates[-1]
    return q


def _distinct_keys(tests: Verdicts, players: int) -> Ints:
    """As ``np.unique`` of the tests' keys, in a third of the memory."""
    keys = np.empty(len(tests.z), np.int64)
    for rows in blocks(len(keys)):
        keys[rows] = pair_keys(tests.source[rows], tests.target[rows], players)
    keys.sort()
    is_first = np.ones(len(keys), np.bool_)
    is_first[1:] = keys[1:] != keys[:-1]
    return keys[is_first]


def _one_sided(z: Floats) -> Floats:
    """The p-value, in double precision: in single, it would be 0 from a z of 14."""
    return np.asarray(ndtr(-z, dtype=np.float64))


def _together(each_way: Floats) -> Floats:
    """Stouffer's z of the two directions."""
    return np.asarray(each_way.sum(axis=0) / 2**0.5)


def _inflation(z: Floats) -> float:
    """Most pairs of a league are innocent, so their upper quartile shows the baseline's misfit."""
    if len(z) < _PAIRS_TO_CALIBRATE:
        return 1.0
    return max(1.0, float(np.quantile(z, 0.75)) / _NORMAL_QUARTILE)
