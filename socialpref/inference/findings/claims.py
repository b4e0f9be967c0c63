"""From the tests to what may be said: flagged pairs, findings and teams."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from scipy.special import ndtr

from socialpref.base.arrays import Floats, Ints
from socialpref.base.confidence import ONE_SIDED_Z_95
from socialpref.base.parallel import one_thread
from socialpref.inference.findings.model_check import check_model
from socialpref.inference.findings.screening import LEVEL, Screening, Tests
from socialpref.inference.findings.situations import adjusted_for
from socialpref.inference.findings.stances import stances
from socialpref.inference.results.findings import Finding
from socialpref.inference.results.pair_ranking import PairRanking, RankedPair
from socialpref.inference.results.reading import check_warnings

_NORMAL_QUARTILE = 0.6744897501960817
_FOUR_IN_FIVE = 0.8416212335729143  # as a normal quantile
_PAIRS_TO_CALIBRATE = 50


def tested(screening: Screening) -> dict[str, Any]:
    """The fields that the tests give a fit."""
    survey, errors = screening.survey, screening.tests.error
    errors = errors[np.isfinite(errors)]
    found, reach = findings(screening), screening.critical + _FOUR_IN_FIVE
    with one_thread(), screening.workers.in_use():
        check = check_model(survey, screening.population) if survey.touches_a_rival.any() else None
        return {
            "findings": found,
            "teams": teams(found, screening.choices.players),
            "adjusted_for": adjusted_for(
                survey.encounters(np.empty(0, np.int64)), survey.seats_vary
            ),
            "detectable": float(reach * np.median(errors)) if len(errors) else None,
            "stances": stances(screening.sample, screening.model),
            "check": check,
            "warnings": check_warnings(check),
        }


def ranking(screening: Screening, fdr: float = LEVEL) -> PairRanking:
    """``fdr`` is the expected share of false flags, by Benjamini and Hochberg's rule."""
    names = np.array(screening.choices.players, dtype=object)
    members, ways, places = _both_ways(screening.tests, len(names))
    inflation, z, p, q = _pair_tests(ways, places)
    # Beyond even odds, q says more of a pair's class than of the pair.
    order = np.lexsort((-z, p, np.minimum(q, max(fdr, 0.5))))
    columns = (
        zip(*names[members[:, order]].tolist(), strict=True),
        screening.shared_games(*members)[order].tolist(),
        z[order].tolist(),
        zip(*(ways[:, order] / inflation).tolist(), strict=True),
        *(column[order].tolist() for column in (p, q, q <= fdr)),
    )
    return PairRanking([*map(RankedPair, *columns)], float(fdr), inflation)


def findings(screening: Screening) -> tuple[Finding, ...]:
    """What is clear on its own, and both ways of each flagged pair; the surest first."""
    tests, names = screening.tests, screening.choices.players
    p = np.minimum(2 * ndtr(-np.abs(tests.z)) * screening.count, 1)
    members, ways, places = _both_ways(tests, len(names))
    pair = np.searchsorted(members[0] * len(names) + members[1], _keys(tests, len(names)))
    q = _pair_tests(ways, places)[-1][pair]
    # Of two rivals, favouring one is opposing the other. Only the plainer reading is stated.
    in_a_pair = np.isin(tests.source, tests.source[tests.is_mirrored & (q <= LEVEL)])
    p[tests.is_mirrored & ((tests.z > 0) != (tests.is_gentle | in_a_pair))] = 1
    p = np.where(q <= LEVEL, np.minimum(p, q), p)
    found = np.flatnonzero(p <= LEVEL)
    return tuple(
        Finding(
            names[tests.source[at]],
            names[tests.target[at]],
            "favours" if tests.z[at] > 0 else "opposes",
            float(tests.z[at]),
            float(p[at]),
            "seating" if tests.place[at] else None,
            float(tests.effect[at]),
            float(tests.error[at]),
        )
        for at in found[np.argsort(-np.abs(tests.z[found]), kind="stable")]
    )


def teams(found: Iterable[Finding], players: tuple[str, ...]) -> tuple[tuple[str, ...], ...]:
    """Groups in which everyone favours everyone else; where such groups overlap, their pairs."""
    places = {name: at for at, name in enumerate(players)}
    favours = {(places[f.player], places[f.toward]) for f in found if f.kind == "favours"}
    circles: dict[int, set[int]] = defaultdict(set)
    for player, toward in favours:
        if (toward, player) in favours:
            circles[player] |= {player, toward}

    def groups(player: int, circle: set[int]) -> Iterator[tuple[int, ...]]:
        if all(circles[member] == circle for member in circle):
            yield (*sorted(circle),)
        else:
            yield from ((player, member) for member in circle if member > player)

    listed = sorted({group for each in circles.items() for group in groups(*each)})
    return tuple(tuple(players[member] for member in group) for group in listed)


def _keys(tests: Tests, count: int) -> Ints:
    lower, higher = np.sort([tests.source, tests.target], axis=0)
    return np.asarray(lower * count + higher)


def _both_ways(tests: Tests, count: int) -> tuple[Ints, Floats, Ints]:
    """Each pair's members, the lower first, and its z from the lower and back: ``(2, pairs)``.
    Also how many seats apart they always sit, or 0.
    """
    keys, pair = np.unique(_keys(tests, count), return_inverse=True)
    ways, places = np.zeros((2, len(keys))), np.zeros((2, len(keys)), dtype=np.int64)
    way = (tests.source > tests.target).astype(np.int64)
    ways[way, pair], places[way, pair] = tests.z, tests.place
    return np.array(divmod(keys, count)), ways, places.min(axis=0)


def _pair_tests(ways: Floats, places: Ints) -> tuple[float, Floats, Floats, Floats]:
    """The inflation that was divided out; and each pair's z (Stouffer's), p and q."""
    z = ways.sum(axis=0) / np.sqrt(2)
    # Most pairs are innocent, so their upper quartile shows what the baseline leaves out.
    is_league = len(z) >= _PAIRS_TO_CALIBRATE
    inflation = max(1.0, float(np.quantile(z, 0.75)) / _NORMAL_QUARTILE) if is_league else 1.0
    z, weaker = z / inflation, ways.min(axis=0) / inflation
    # One generous player is no pair: unless both are clear, the weaker way speaks for the two.
    p = ndtr(-np.where(weaker >= ONE_SIDED_Z_95, z, np.minimum(z, weaker)))
    q = _q_values(p)
    # Many pairs who always sit alike are a class, such as partners, with its own share of friends.
    for place in np.flatnonzero(np.bincount(places)[1:] >= _PAIRS_TO_CALIBRATE) + 1:
        alike = np.flatnonzero(places == place)
        both = ndtr(-weaker[alike])
        innocent = min(1.0, 2 * (1 + np.sum(both > 0.5)) / len(alike))  # Storey's estimate
        among_them = np.where(weaker[alike] > 0, innocent * _q_values(both), 1)
        # The class never speaks for a pair that shows little of its own.
        q[alike] = np.minimum(q[alike], np.maximum(among_them, ndtr(-z[alike])))
    return inflation, z, p, q


def _q_values(p: Floats) -> Floats:
    """Benjamini and Hochberg's. SciPy's own would cost a second to import, in every fit."""
    order, q = np.argsort(-p), np.empty_like(p)
    q[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return q
