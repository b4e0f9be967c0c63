"""Testing every name that each player met, against that player's baseline and the other players."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.base.parallel import Workers, one_thread
from socialpref.inference.data.choices import Choices
from socialpref.inference.findings.model_check import check_model
from socialpref.inference.findings.name_tests import Background, NameTester, Tests
from socialpref.inference.findings.popularity import ReceiverEffects
from socialpref.inference.findings.rings import in_ring
from socialpref.inference.findings.shrinkage import population_of
from socialpref.inference.findings.situations import adjusted_for
from socialpref.inference.findings.stances import stances
from socialpref.inference.findings.survey import Survey, surveyed
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.problem import Problem
from socialpref.inference.model.sharded import ShardedMatrix
from socialpref.inference.results.findings import ModelCheck, Stance

LEVEL = 0.05  # for all the tests of a fit together

_MATERIAL = 0.3  # A player is tested again if what the others show would move a z by this much.
_NEGLIGIBLE = 0.1  # A remembered test stands if what has changed would move a z by less.


class Shared(NamedTuple):
    """What a sample gives the tests of all the players.

    Attributes:
        is_social: Whether any of its options differ in a rival's score.
        adjusted_for: What the baseline allows for, in words.
    """

    survey: Survey
    tester: NameTester
    is_social: bool
    adjusted_for: tuple[str, ...]
    check: ModelCheck | None


class _Tested(NamedTuple):
    """One player's tests, against some background. The rivals are named, as numbers may change."""

    rivals: list[str]
    tests: Tests
    background: Background


class _Pass(NamedTuple):
    """The tests of every pair, and the background against which they were made."""

    tests: Tests
    background: Background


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

    @cached_property
    def tests(self) -> Tests:
        """The pairs that could be tested, each with the weaker of its two tests.

        A favour must go beyond what the others give that rival. It must also go beyond the player's
        other rivals, since not joining in against an unpopular player is no favour.
        """
        plain, adjusted = self._without_popularity.tests, self._with_popularity.tests
        rows = np.flatnonzero(self._popularity_decides)
        tests = plain.with_rows(rows, adjusted.take(rows))._replace(
            z=_weaker(plain.z, adjusted.z), first_z=_weaker(plain.first_z, adjusted.first_z)
        )
        tests.effect[tests.z == 0] = 0
        return tests.take(tests.information > 0)

    @cached_property
    def popularity(self) -> ReceiverEffects:
        """A ring's members are no witnesses to each other's popularity."""
        tests, background = self._without_popularity
        return ReceiverEffects(tests, ~background.in_ring, len(self.players))

    @cached_property
    def stances(self) -> dict[str, Stance]:
        """By name, each player's weight on rivals in general."""
        with one_thread(), self.workers.in_use():
            return stances(self.problem)

    @property
    def count(self) -> int:
        """How many tests there are to correct for."""
        return len(self._without_popularity.tests.z)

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
        tests, only = self._without_popularity.tests, np.array([player])
        rows = np.flatnonzero(tests.source == player)
        name = int(np.searchsorted(tests.target[rows], toward))
        is_adjusted = self._popularity_decides[rows[name]]
        background = (self._with_popularity if is_adjusted else self._without_popularity).background
        with one_thread():
            telling = self.shared.survey.encounters(self._sharded.of(only)).telling()
            shares = self.shared.tester.shares(telling, background.take(rows), name)
        if self._sharded.outline.is_table:  # A table's decisions are known by their place in it.
            table = self.problem.choices
            return table, np.flatnonzero(table.player == player)[telling.decisions], shares
        return self.problem.data.load(only), telling.decisions, shares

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
            adjusted_for(sample, seats_vary=bool((sample.is_present & ~sample.is_fixed).any())),
            check_model(sample, population) if len(telling) else None,
        )

    @cached_property
    def _without_popularity(self) -> _Pass:
        with one_thread(), self.workers.in_use():
            tested = self._sharded.each_player("alone", partial(_test_shard, self.shared))
        tests = Tests.joined(self._numbered(*each).tests for each in tested)
        alone = _Pass(tests, Background.blank(len(tests.z)))
        fellows = in_ring(tests, len(self.players))
        background = alone.background._replace(in_ring=fellows)
        return self._test_again("in a ring", alone, background, fellows)

    @cached_property
    def _with_popularity(self) -> _Pass:
        tests, known = self._without_popularity
        effect, error = self.popularity.expected
        matters = np.hypot(effect, error) > _MATERIAL * tests.error
        background = Background(known.in_ring, effect * tests.scale, error * tests.scale)
        return self._test_again("net of popularity", self._without_popularity, background, matters)

    @cached_property
    def _popularity_decides(self) -> Bools:
        return np.abs(self._with_popularity.tests.z) < np.abs(self._without_popularity.tests.z)

    def _test_again(self, step: str, earlier: _Pass, known: Background, matters: Bools) -> _Pass:
        """Test those players against a new background, for any of whose pairs it ``matters``."""
        sources = earlier.tests.source
        players = np.unique(sources[matters])

        def background_of(player: int) -> Background:
            return known.take(np.arange(*sources.searchsorted([player, player + 1])))

        def still_holds(player: int, tested: _Tested) -> bool:
            (tests, then), now = self._numbered(player, tested), background_of(player)
            shift = np.hypot(now.popularity - then.popularity, now.error - then.error)
            is_close = shift <= _NEGLIGIBLE * tests.error * tests.scale
            return bool((is_close & (now.in_ring == then.in_ring)).all())

        work = partial(_test_shard, self.shared)
        with one_thread(), self.workers.in_use():
            tested = self._sharded.each_player(
                step, work, players, given=background_of, still_holds=still_holds
            )
        tests = Tests.joined(self._numbered(*each).tests for each in tested)
        is_redone = np.isin(sources, players)
        merged = Background._make(map(partial(np.where, is_redone), known, earlier.background))
        return _Pass(earlier.tests.with_rows(np.flatnonzero(is_redone), tests), merged)

    def _numbered(self, player: int, tested: _Tested) -> _Pass:
        """Give one player's tests today's numbers, and put them in that order."""
        targets = np.array([self.numbers[name] for name in tested.rivals], dtype=np.int64)
        tests = tested.tests._replace(source=np.full(len(targets), player), target=targets)
        order = np.argsort(targets)
        return _Pass(tests.take(order), tested.background.take(order))


def _test_shard(
    shared: Shared, matrix: ModelMatrix, backgrounds: list[Background] | None = None
) -> Iterator[_Tested]:
    """Test each player of a shard who has two rivals to tell apart."""
    by_player = shared.survey.encounters(matrix).telling().by_player()
    for at, player in enumerate(np.unique(matrix.player).tolist()):
        own = by_player.get(player)
        if own is None or len(rivals := own.rivals_met) < 2:
            yield _Tested([], Tests.joined([]), Background.blank(0))
            continue
        background = backgrounds[at] if backgrounds else Background.blank(len(rivals))
        names = [matrix.players[rival] for rival in rivals.tolist()]
        yield _Tested(names, shared.tester.test(own, background), background)


def _bonferroni(tests: float) -> float:
    return -NormalDist().inv_cdf(LEVEL / 2 / max(tests, 1))


def _weaker(first: Floats, second: Floats) -> Floats:
    """Of each two figures, the one nearer to 0; or 0, if their signs differ."""
    return np.asarray(np.median([first, second, np.zeros_like(first)], axis=0))
