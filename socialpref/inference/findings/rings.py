"""Who may be in a ring with whom, judged for each player by the other players' moves alone.

At a table of two friends and a victim, a friend who is compared with the mean rival is compared
with someone who is half friend. So a player's likely fellows are no yardstick for each other. The
player's own moves have no say in who those are, which keeps that player's tests valid.
"""

import numpy as np
from scipy import sparse

from socialpref.base.arrays import Bools
from socialpref.base.columns import sums_by
from socialpref.inference.findings.name_tests import Tests
from socialpref.inference.findings.verdicts import first_rows

_REGULAR = 0.05  # The least share of a player's encounters that could shift a yardstick.
_CLEAR = 3.0  # The z of a triangle's four favours together.


def in_ring(tests: Tests, players: int) -> Bools:
    """For each test, whether the rival and a third player favour each other and the source."""
    starts = first_rows(tests.source, players)
    rivals = np.diff(starts)
    z = sparse.csr_array((tests.first_z, tests.target, starts.astype(np.int32)), (players, players))
    least = _REGULAR * sums_by(tests.source, tests.information, players)
    is_regular = (tests.information > 0) & (tests.information >= least.repeat(rivals))
    regulars = np.flatnonzero(is_regular & (tests.source != tests.target))
    found = np.zeros(len(tests.source), dtype=np.bool_)
    for lag in range(1, np.bincount(tests.source[regulars], minlength=1).max()):
        first, second = regulars[:-lag], regulars[lag:]
        are_of_one_player = tests.source[first] == tests.source[second]
        first, second = first[are_of_one_player], second[are_of_one_player]
        player, one, other = tests.source[first], tests.target[first], tests.target[second]
        favours = np.array([z[one, player], z[other, player], z[one, other], z[other, one]])
        is_triangle = (favours > 0).all(axis=0) & (favours.sum(axis=0) / 2 > _CLEAR)
        found[first[is_triangle]] = found[second[is_triangle]] = True
    # A ring is a minority. If most rivals belong, it is the few outsiders who are unpopular.
    members = np.bincount(tests.source[found], minlength=players)
    return np.asarray(found & (2 * members <= rivals).repeat(rivals))
