"""Which pairs in a league favour each other, with control of false discoveries.

Each player is first modelled as impartial: one weight on their own score, one on everybody
else's. A move's *favour* to someone is how much more it gave them than the rest of the table,
beyond what that model expected. Poor play harms everyone alike on average, so it adds noise to
favour but no drift. The sum of a pair's favours is a score test against impartiality.
"""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.base.confidence import ONE_SIDED_Z_95
from socialpref.base.errors import InputError, SocialprefWarning, SpecError, quote
from socialpref.inference.analyses.pair_ranking import PairRanking, RankedPair
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.sources import as_choices
from socialpref.inference.logit import ConditionalLogit

_NORMAL_QUARTILE = 0.6744897501960817
_PAIRS_TO_CALIBRATE = 50
_DECISIONS_AT_ONCE = 50_000


def rank_pairs(data: Any, fdr: float = 0.05) -> PairRanking:
    """Rank the pairs in ``Choices``, logs or a path by how clearly they favour each other.

    ``fdr`` is the expected share of false flags among all flags, by Benjamini and Hochberg's rule.
    """
    from scipy.special import ndtr
    from scipy.stats import false_discovery_control

    check_fdr(fdr)
    choices = as_choices(data)
    if choices.columns != choices.players:
        raise InputError("ranking pairs needs a game log, or a payoff column named for each player")
    keys, games, favours, variances = _sum_by_pair(choices)
    if not len(keys):
        raise InputError(
            "no player's options ever differed in another's score, so no pair is ranked"
        )

    with np.errstate(invalid="ignore", divide="ignore"):
        z, *each_way = np.nan_to_num(favours / np.sqrt(variances), posinf=0, neginf=0)
    inflation = _inflation(z[variances[0] > 0])
    z, ways = z / inflation, np.array(each_way) / inflation
    # One generous player is no pair: unless both are clear, the weaker way speaks for the two.
    weaker = ways.min(axis=0)
    p = ndtr(-np.where(weaker >= ONE_SIDED_Z_95, z, np.minimum(z, weaker)))
    q = false_discovery_control(p)

    order = np.lexsort((-z, p))
    names = np.array(choices.players, dtype=object)[[*divmod(keys[order], len(choices.players))]]
    columns = (
        zip(*names.tolist(), strict=True),
        games[order].tolist(),
        z[order].tolist(),
        zip(*ways[:, order].tolist(), strict=True),
        *(column[order].tolist() for column in (p, q, q <= fdr)),
    )
    return PairRanking([*map(RankedPair, *columns)], float(fdr), inflation)


def self_and_others(choices: Choices) -> Choices:
    pooled = choices.pooled()
    return choices.with_columns(pooled.columns, pooled.values)


def check_fdr(fdr: float) -> None:
    if not (isinstance(fdr, float) and 0 < fdr < 1):
        raise SpecError(f"the false-discovery rate must lie between 0 and 1, not {quote(fdr)}")


def _sum_by_pair(choices: Choices) -> tuple[Ints, Ints, Floats, Floats]:
    """Each pair's key and shared games; then its favours and their variances, ``(3, pairs)``.

    The three are both ways together, from the lower number to the higher, and back. A variance is
    the largest of three estimates, each of which fails in its own way: the model's when players
    slip, the moves' when harm is rare, and the games' when they are few.
    """
    batches = zip(*_favours(choices), strict=True)
    keys, groups, sums = (np.concatenate(parts, axis=-1) for parts in batches)
    keys, _, sums = _add_up(keys, groups, sums)  # A game may lie across two batches.
    pairs, pair, games = np.unique(keys, return_inverse=True, return_counts=True)
    sums = np.concatenate([sums.sum(axis=0, keepdims=True), sums])

    def by_pair(values: Floats) -> Floats:
        return np.array([np.bincount(pair, row, len(pairs)) for row in values])

    favours, expected, squared = (by_pair(sums[:, index]) for index in range(3))
    between_games = by_pair((sums[:, 0] - (favours / games)[:, pair]) ** 2)
    variances = np.maximum.reduce([expected, squared, between_games * games / (games - 1).clip(1)])
    tested = variances[0] > 0
    return pairs[tested], games[tested], favours[:, tested], variances[:, tested]


def _favours(choices: Choices) -> Iterator[tuple[Ints, Ints, Floats]]:
    """For each pair in each game, each way: favour, its variance and the sum of its squares."""
    # They would concern a model that is not shown.
    with warnings.catch_warnings(action="ignore", category=SocialprefWarning):
        impartial = ConditionalLogit(prior="population", cluster="none")
        impartial.fit(replace(self_and_others(choices), skipped=()))
    groups = choices.groups
    for first in range(0, len(choices), _DECISIONS_AT_ONCE):
        batch = slice(first, first + _DECISIONS_AT_ONCE)
        some = choices[batch]
        chances = (np.exp(impartial.log_proba(self_and_others(some))) * some.counts)[:, None]
        gains, is_other = _gains_over_the_rest(some)
        gains -= np.add.reduceat(chances * gains, some.starts[:-1]).repeat(some.sizes, axis=0)
        favour, variance = gains[some.taken], np.add.reduceat(chances * gains**2, some.starts[:-1])

        decision, column = np.nonzero(is_other)
        giver, taker = some.player[decision], some.parties[decision, column]
        keys = np.minimum(giver, taker) * len(choices.players) + np.maximum(giver, taker)
        figures = np.array([favour[is_other], variance[is_other], favour[is_other] ** 2])
        ways = np.array([giver < taker, giver > taker])
        yield _add_up(keys, groups[batch][decision], ways[:, None] * figures)


def _gains_over_the_rest(choices: Choices) -> tuple[Floats, Any]:
    """Each option's score for each party, less its mean for the other outsiders, if any."""
    firsts, sizes = choices.starts[:-1], choices.sizes
    is_other = (choices.parties >= 0) & (choices.parties != choices.player[:, None])
    gains = choices.values - choices.values[firsts].repeat(sizes, axis=0)
    gains *= (is_other & (choices.spreads > 0)).repeat(sizes, axis=0)
    rest = (is_other.sum(axis=1) - 1).clip(1).repeat(sizes)[:, None]
    contrast = gains - (gains.sum(axis=1, keepdims=True) - gains) / rest
    is_rounding = np.abs(contrast) < 1e-9 * np.abs(gains).max(axis=1, keepdims=True)
    return np.where(is_rounding, 0, contrast), is_other


def _add_up(keys: Ints, groups: Ints, figures: Floats) -> tuple[Ints, Ints, Floats]:
    """Sum the last axis of ``figures`` over the entries that agree in key and group."""
    order = np.lexsort((groups, keys))
    keys, groups = keys[order], groups[order]
    firsts = np.flatnonzero(np.diff(keys, prepend=-1) | np.diff(groups, prepend=-1))
    return keys[firsts], groups[firsts], np.add.reduceat(figures[..., order], firsts, axis=-1)


def _inflation(z: Floats) -> float:
    """Most pairs are innocent, so their upper quartile shows what the model leaves out.

    The lower half would mislead: whoever favours one player slights all the others.
    """
    if len(z) < _PAIRS_TO_CALIBRATE:
        return 1.0
    return max(1.0, float(np.quantile(z, 0.75)) / _NORMAL_QUARTILE)
