"""From the tests to what may be said: flagged pairs, findings, popularity and teams."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from scipy.special import ndtr

from socialpref.base.arrays import Floats
from socialpref.base.confidence import Z_95
from socialpref.inference.findings.pairs import PairTests
from socialpref.inference.findings.screening import LEVEL, Screening
from socialpref.inference.findings.verdicts import Verdicts
from socialpref.inference.results.findings import EffectUnit, Finding, Popularity
from socialpref.inference.results.fit import Fit
from socialpref.inference.results.pair_ranking import PairColumns, PairRanking
from socialpref.inference.results.reading import check_warnings

_FOUR_IN_FIVE = 0.8416212335729143  # as a normal quantile


def with_findings(fit: Fit, screening: Screening) -> Fit:
    """Add to a fit all that the tests of names allow it to claim."""
    shared, found = screening.shared, findings(screening)
    unit: EffectUnit = "log odds" if shared.is_social and shared.tester.in_log_odds else "weight"
    return replace(
        fit,
        findings=found,
        popularity=popularity(screening),
        effect_unit=unit,
        teams=fit.teams or teams(found, screening.players),
        adjusted_for=shared.adjusted_for,
        detectable=detectable(screening, screening.tests.error),
        stances=screening.stances,
        check=shared.check,
        notices=(*fit.notices, *check_warnings(shared.check, unit)),
    )


def detectable(screening: Screening, errors: Floats) -> float | None:
    """Give the effect that the median of some tests finds four times in five, by their errors."""
    return float((screening.critical + _FOUR_IN_FIVE) * np.median(errors)) if len(errors) else None


def ranking(screening: Screening, fdr: float = LEVEL) -> PairRanking:
    """Rank every pair that met. ``fdr`` is the expected share of false flags among all flags."""
    pairs = PairTests.of(screening.tests, len(screening.players))
    members = pairs.members()
    games = screening.shared_games(*members)
    columns = PairColumns._make(
        [*members, games, pairs.z, *pairs.each_way, pairs.p, pairs.q, pairs.place]
    )
    # Beyond even odds, q says more of a pair's class than of the pair.
    order = np.lexsort((-columns.z, columns.p, np.minimum(columns.q, max(fdr, 0.5))))
    for column in columns:
        column[:] = column[order]
    return PairRanking(screening.players, columns, float(fdr), pairs.inflation)


def findings(screening: Screening) -> tuple[Finding, ...]:
    """List each clear test, and both directions of each flagged pair, the surest first."""
    names = screening.players
    pairs = PairTests.of(screening.tests, len(names))
    tests = _candidates(screening, pairs)
    p = np.minimum(2 * ndtr(-np.abs(tests.z), dtype=np.float64) * screening.count, 1)
    q = pairs.q_of(tests.source, tests.target)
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


def _candidates(screening: Screening, pairs: PairTests) -> Verdicts:
    """Keep only the tests that are clear, or between two players of flagged pairs."""
    tests, is_flagged = screening.tests, np.zeros(pairs.players, np.bool_)
    is_flagged[pairs.members(pairs.q <= LEVEL)] = True
    is_clear = np.abs(tests.z) >= screening.critical
    return tests.take(is_clear | (is_flagged[tests.source] & is_flagged[tests.target]))


def popularity(screening: Screening) -> tuple[Popularity, ...]:
    """List those whom the others clearly treat better or worse, the best treated first."""
    names, (effect, error, z) = screening.players, screening.popularity
    p = np.minimum(2 * ndtr(-np.abs(z)) * np.isfinite(error).sum(), 1)
    found = np.flatnonzero((p <= LEVEL) & np.isfinite(error))
    figures = np.column_stack([effect, effect - Z_95 * error, effect + Z_95 * error, p])
    return tuple(
        Popularity(names[at], *figures[at].tolist()) for at in found[np.argsort(-effect[found])]
    )


def teams(found: Iterable[Finding], players: tuple[str, ...]) -> tuple[tuple[str, ...], ...]:
    """Find groups whose members all favour one another. Groups that overlap become pairs."""
    places = {name: at for at, name in enumerate(players)}
    favours = {(places[f.player], places[f.toward]) for f in found if f.kind == "favours"}
    circles: dict[int, set[int]] = defaultdict(set)
    for player, toward in favours:
        if player != toward and (toward, player) in favours:
            circles[player] |= {player, toward}

    def groups(player: int, circle: set[int]) -> Iterator[tuple[int, ...]]:
        if all(circles[member] == circle for member in circle):
            yield (*sorted(circle),)
        else:
            yield from ((player, member) for member in circle if member > player)

    listed = sorted({group for each in circles.items() for group in groups(*each)})
    return tuple(tuple(players[member] for member in group) for group in listed)
