"""Testing every name that each player met, against that player's baseline and the other players."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.base.columns import blocks
from socialpref.base.parallel import Workers, one_thread
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.shards import InMemory
from socialpref.inference.findings import shard_tests
from socialpref.inference.findings.model_check import check_model
from socialpref.inference.findings.name_tests import Background, Fitted, NameTester, Tests
from socialpref.inference.findings.popularity import ReceiverEffects, Receivers
from socialpref.inference.findings.rings import in_ring
from socialpref.inference.findings.rounds import errors_by_round, has_rounds
from socialpref.inference.findings.shard_tests import Given, Shared, Tested
from socialpref.inference.findings.shrinkage import population_of
from socialpref.inference.findings.situations import adjusted_for
from socialpref.inference.findings.survey import Survey, surveyed
from socialpref.inference.findings.thinning import panels
from socialpref.inference.findings.verdicts import Verdicts, first_rows, league_tests
from socialpref.inference.model.pieces import Giant
from socialpref.inference.model.priors import FIXED_SD
from socialpref.inference.model.problem import Problem
from socialpref.inference.model.sharded import ShardedMatrix
from socialpref.inference.results.findings import Stance

LEVEL = 0.05  # for all the tests of a fit together

# A player is tested again if what the others show would move a z by so much: any z, or one that is
# already half way to a finding.
_LARGE, _MATERIAL = 1.0, 0.3
_NO_SLIPS = -12.0  # a logit
_NEGLIGIBLE = 0.1  # A remembered test stands if what has changed would move a z by less.


class _Numbered(NamedTuple):
    """One player's tests, in the order of today's numbers."""

    tests: Tests
    background: Background


class _Outcome(NamedTuple):
    """What is kept of a league's tests. The last four are about every pair, tested or not.

    Attributes:
        fitted: Each player's baseline, as first fitted.
        rivals: The other player of each.
        starts: Where each player's pairs start, and last where they all end.
        popularity_decides: Whether a pair's weaker test is the one that is net of popularity.
    """

    tests: Verdicts
    popularity: Receivers
    stances: dict[str, Stance]
    fitted: dict[int, Fitted | None]
    rivals: Ints
    starts: Ints
    background: Background
    popularity_decides: Bools


@dataclass(frozen=True, eq=False)
class Screening:
    """The tests of some decisions among named players.

    Each player is first tested alone. The other players' tests then show who may be in a ring with
    them, and how popular each rival is. Those for whom that matters are tested again.
    """

    problem: Problem
    workers: Workers = field(default_factory=Workers)

    @property
    def players(self) -> tuple[str, ...]:
        return self.problem.data.players

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.players)}

    @cached_property
    def shared(self) -> Shared:
        with one_thread():
            return self._sharded.shared("tests", self._learn)

    @property
    def tests(self) -> Verdicts:
        """The pairs that could be tested, each with the weaker of its two tests.

        A favour must go beyond what the others give that rival. It must also go beyond the player's
        other rivals, since not joining in against an unpopular player is no favour.
        """
        return self._outcome.tests

    @cached_property
    def without_rounds(self) -> "Screening":
        """The tests of votes, without the rounds' consensus, which hides what holds in general."""
        votes = self.problem.choices
        blind = InMemory(votes.replace(move=np.full(len(votes), -1)))
        return replace(self, problem=Problem(blind, self.problem.model))

    @cached_property
    def popularity(self) -> Receivers:
        if not has_rounds(self.problem.data.sample):
            return self._outcome.popularity
        effect, error, z = self.without_rounds.popularity
        error = np.maximum(error, errors_by_round(self.problem.choices))
        return Receivers(effect, error, np.sign(z) * np.minimum(np.abs(z), np.abs(effect) / error))

    @property
    def stances(self) -> dict[str, Stance]:
        """By name, each player's weight on rivals in general."""
        return self._outcome.stances

    @property
    def count(self) -> int:
        """How many tests there are to correct for."""
        return int(self._outcome.starts[-1])

    @property
    def critical(self) -> float:
        """The z that a finding needs."""
        return _bonferroni(self.count)

    def shared_games(self, first: Ints, second: Ints) -> Ints:
        """Count the games that each of some pairs shared, in all the data."""
        return self.problem.data.shared_games(first, second)

    def favours(self, player: int, toward: int) -> tuple[Choices, Ints, Floats]:
        """Return some decisions, those of them that one test rests on, and their shares in z.

        A decision without that rival has a small share too, since it shaped the baseline.
        """
        outcome, only, games = self._outcome, np.array([player]), None
        rows = np.arange(*outcome.starts[player : player + 2])
        given = Given(outcome.rivals[rows], _widened(outcome.background.take(rows)), None)
        if self._sharded.is_giant(player):
            cut = panels(Giant.of(self._sharded.pieces(player)))
            games = next(panel.games for panel in cut if toward in panel.rivals)
        with one_thread():
            telling = self.shared.survey.encounters(self._sharded.of(only, games)).telling()
            rivals = telling.pairs.target
            background = given.toward(rivals)
            if not outcome.popularity_decides[rows[given.rivals.searchsorted(toward)]]:
                background = Background.blank(len(rivals))._replace(in_ring=background.in_ring)
            shares = self.shared.tester.shares(
                telling, background, int(rivals.searchsorted(toward))
            )
        if self._sharded.outline.is_table:  # A table's decisions are known by their place in it.
            table = self.problem.choices
            return table, np.flatnonzero(table.player == player)[telling.decisions], shares
        return self.problem.data.load(only, games=games), telling.decisions, shares

    def left_over(self, offsets: Floats | None = None) -> Tests:
        """Test every pair once, with these ``offsets`` in log odds fixed in the baselines."""
        outcome, sizes = self._outcome, np.diff(self._outcome.starts)
        known = Background.blank(self.count)
        known.popularity[:] = 0 if offsets is None else offsets
        tester = replace(self.shared.tester, critical=np.inf, leeway=FIXED_SD)
        if tester.in_log_odds:  # Beside slips, log odds would be larger than a plain logit's.
            tester = replace(tester, population=tester.population._replace(slip=_NO_SLIPS))

        def given(player: int) -> Given:
            rows = np.arange(*outcome.starts[player : player + 2])
            return Given(outcome.rivals[rows], known.take(rows), outcome.fitted[player])

        work = partial(shard_tests.again, self.shared._replace(tester=tester))
        with one_thread(), self.workers.in_use():
            tested = self._sharded.each_player(
                "left over",
                work,
                np.flatnonzero(sizes),
                given=given,
                still_holds=lambda *_: False,
                takes_giants=True,
            )
        return Tests.joined(self._numbered(*each).tests for each in tested)

    @cached_property
    def _sharded(self) -> ShardedMatrix:
        return surveyed(self.problem)

    def _learn(self) -> Shared:
        survey, sample = Survey.of(self._sharded)
        telling = sample.telling()
        population = population_of(telling)
        pairs = telling.player[:, None] * len(self.players) + telling.rivals
        met = np.bincount(np.unique(pairs[telling.is_present]) // len(self.players))
        tests = met[met > 1].sum() * len(self.problem.data) / max(len(sample.matrix), 1)
        return Shared(
            survey,
            NameTester(population, _bonferroni(tests), not survey.own_score_varies),
            len(telling) > 0,
            not self.problem.data.sample.constant_sum,
            adjusted_for(sample, seats_vary=bool((sample.is_present & ~sample.is_fixed).any())),
            check_model(sample, population) if len(telling) else None,
        )

    @cached_property
    def _outcome(self) -> _Outcome:
        """There is one table of tests, and each pass overwrites the rows that it changes."""
        fitted: dict[int, Fitted | None] = {}
        stance: dict[str, Stance] = {}
        tests = league_tests(self._first_pass(fitted, stance))
        test_again = partial(self._test_again, fitted, tests.target)
        players, pairs = len(self.players), len(tests.z)
        starts, fellows = first_rows(tests.source, players), in_ring(tests, players)
        known = Background.blank(pairs, np.float32)._replace(in_ring=fellows)
        for rows, again in test_again("in a ring", tests.source[fellows], known, starts):
            tests.put(rows, again)

        # A ring's members are no witnesses to each other's popularity, nor is a player's copy.
        receivers = ReceiverEffects(tests, ~fellows & (tests.source != tests.target), players)
        popularity = receivers.by_name()
        swayed = _note_popularity(receivers, known, _bonferroni(pairs))
        decides = np.zeros(pairs, np.bool_)
        for rows, adjusted in test_again("net of popularity", swayed, known, starts):
            decides[rows] = _keep_weaker(tests, rows, adjusted)
        tests.effect[tests.z == 0] = 0
        rivals = tests.target.copy()
        return _Outcome(
            Verdicts.out_of(tests), popularity, stance, fitted, rivals, starts, known, decides
        )

    def _first_pass(
        self, fitted: dict[int, Fitted | None], stance: dict[str, Stance]
    ) -> Iterator[Tests]:
        """Yield each player's tests, and note their baseline and their stance."""
        work = partial(shard_tests.alone, self.shared)
        with one_thread(), self.workers.in_use():
            found = self._sharded.each_player("alone", work, takes_giants=True)
        for player, alone in found:
            fitted[player] = alone.fitted
            if alone.stance:
                stance[self.players[player]] = alone.stance
            yield self._numbered(player, alone.tested).tests

    def _test_again(
        self,
        fitted: dict[int, Fitted | None],
        rivals: Ints,
        step: str,
        players: Ints,
        known: Background,
        starts: Ints,
    ) -> Iterator[tuple[Ints, Tests]]:
        """Test some players against a new background. Yield each one's rows with their tests."""

        def rows_of(player: int) -> Ints:
            return np.arange(starts[player], starts[player + 1])

        def background_of(player: int) -> Background:
            return _widened(known.take(rows_of(player)))

        def still_holds(player: int, tested: Tested) -> bool:
            (tests, then), now = self._numbered(player, tested), background_of(player)
            shift = np.hypot(now.popularity - then.popularity, now.error - then.error)
            is_close = shift <= _NEGLIGIBLE * tests.error * tests.scale
            return bool((is_close & (now.in_ring == then.in_ring)).all())

        def given(player: int) -> Given:
            return Given(rivals[rows_of(player)], background_of(player), fitted[player])

        work = partial(shard_tests.again, self.shared)
        with one_thread(), self.workers.in_use():
            tested = self._sharded.each_player(
                step,
                work,
                np.unique(players),
                given=given,
                still_holds=still_holds,
                takes_giants=True,
            )
        return ((rows_of(player), self._numbered(player, each).tests) for player, each in tested)

    def _numbered(self, player: int, tested: Tested) -> _Numbered:
        """Give one player's tests today's numbers, and put them in that order."""
        targets = np.array([self.numbers[name] for name in tested.rivals], dtype=np.int64)
        tests = tested.tests._replace(source=np.full(len(targets), player), target=targets)
        order = np.argsort(targets)
        return _Numbered(tests.take(order), tested.background.take(order))


def _bonferroni(tests: float) -> float:
    return -NormalDist().inv_cdf(LEVEL / 2 / max(tests, 1))


def _note_popularity(receivers: ReceiverEffects, known: Background, critical: float) -> Ints:
    """Fill in a background's popularity. Return the players for whose tests it matters."""
    tests, is_swayed = receivers.tests, np.zeros(receivers.players, np.bool_)
    for rows in blocks(len(tests.z)):
        effect, error = receivers.expected(rows)
        known.popularity[rows] = effect * tests.scale[rows]
        known.error[rows] = error * tests.scale[rows]
        shift = np.where(np.abs(tests.z[rows]) > critical / 2, _MATERIAL, _LARGE)
        matters = np.hypot(effect, error) > shift * tests.error[rows]
        is_swayed[tests.source[rows][matters]] = True
    return np.flatnonzero(is_swayed)


def _widened(known: Background) -> Background:
    return Background(known.in_ring, known.popularity.astype(float), known.error.astype(float))


def _keep_weaker(tests: Tests, rows: Ints, others: Tests) -> Bools:
    """Put the weaker of each two tests in some rows. Return whether that is one of ``others``."""
    z, first_z = tests.z[rows], tests.first_z[rows]
    is_weaker = np.abs(others.z) < np.abs(z)
    tests.put(rows[is_weaker], others.take(is_weaker))
    tests.z[rows], tests.first_z[rows] = _weaker(z, others.z), _weaker(first_z, others.first_z)
    return np.asarray(is_weaker)


def _weaker(first: Floats, second: Floats) -> Floats:
    """Of each two figures, the one nearer to 0; or 0, if their signs differ."""
    return np.asarray(second.clip(np.minimum(first, 0), np.maximum(first, 0)))
