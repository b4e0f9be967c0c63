"""Testing every name that each player met, against that player's baseline and the other players."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.base.parallel import Workers, one_thread, shared_map
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.ragged import indices_by_label
from socialpref.inference.findings.encounters import Encounters
from socialpref.inference.findings.name_tests import Background, NameTester, Tests
from socialpref.inference.findings.popularity import ReceiverEffects
from socialpref.inference.findings.rings import in_ring
from socialpref.inference.findings.sampling import shared_games, thinned
from socialpref.inference.findings.shrinkage import population_of
from socialpref.inference.findings.stances import stances
from socialpref.inference.findings.survey import Survey
from socialpref.inference.model.batches import player_batches
from socialpref.inference.model.model import Model
from socialpref.inference.results.findings import Stance

LEVEL = 0.05  # for all the tests of a fit together

_BATCH = 20_000  # decisions
_MATERIAL = 0.3  # A player is tested again if what the others show would move a z by this much.


class _Pass(NamedTuple):
    """The tests of every pair, and the background against which they were made."""

    tests: Tests
    background: Background


@dataclass(frozen=True, eq=False)
class Screening:
    """The tests of some decisions among named players.

    Each player is first tested alone. The other players' tests then show who may be in a ring with
    them, and how popular each rival is. Those for whom that matters are tested again.

    Attributes:
        model: Gives a table its controls.
        scored: Gives other logged decisions scores like those of ``choices``.
    """

    choices: Choices
    model: Model
    scored: Callable[[Choices], Choices] = lambda choices: choices
    workers: Workers = field(default_factory=Workers)

    @cached_property
    def used(self) -> Ints:
        """The decisions that are looked at."""
        return thinned(self.choices)

    @cached_property
    def sample(self) -> Choices:
        return self.choices if len(self.used) == len(self.choices) else self.choices[self.used]

    @cached_property
    def survey(self) -> Survey:
        return Survey(self.sample, self.model)

    @cached_property
    def tester(self) -> NameTester:
        in_log_odds = not self.survey.own_score_varies
        return NameTester(population_of(self.survey), self.critical, in_log_odds)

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
        return ReceiverEffects(tests, ~background.in_ring, len(self.choices.players))

    @cached_property
    def stances(self) -> dict[str, Stance]:
        """By name, each player's weight on rivals in general."""
        with one_thread(), self.workers.in_use():
            return stances(self.sample, self.model)

    @cached_property
    def count(self) -> int:
        """How many tests there are to correct for."""
        rivals = self.survey.rivals_met
        return int(rivals[rivals > 1].sum())

    @cached_property
    def critical(self) -> float:
        """The z that a finding needs, by Bonferroni's rule."""
        return -NormalDist().inv_cdf(LEVEL / 2 / max(self.count, 1))

    def shared_games(self, first: Ints, second: Ints) -> Ints:
        """Count the games that each of some pairs shared, in all the data."""
        return shared_games(self.choices, first, second)

    def favours(self, player: int, toward: int) -> tuple[Ints, Floats]:
        """The decisions that one test rests on, and the share of each in its z.

        A decision without that rival has a small share too, since it shaped the baseline.
        """
        tests = self._without_popularity.tests
        rows = np.flatnonzero(tests.source == player)
        for name in np.flatnonzero(tests.target[rows] == toward).tolist():
            is_adjusted = self._popularity_decides[rows[name]]
            deciding = self._with_popularity if is_adjusted else self._without_popularity
            decisions, background = self._players[player], deciding.background.take(rows)
            with one_thread():
                shares = self.tester.shares(self.survey.encounters(decisions), background, name)
            return self.used[decisions], shares
        return np.empty(0, np.int64), np.empty(0)

    @cached_property
    def _players(self) -> dict[int, Ints]:
        """The decisions that touch a rival, of each player who has two rivals to tell apart."""
        groups = self.survey.by_player(self.survey.touches_a_rival)
        return {player: at for player, at in groups.items() if self.survey.rivals_met[player] > 1}

    @cached_property
    def _without_popularity(self) -> _Pass:
        tests = self._test(dict.fromkeys(self._players, None))
        alone = _Pass(tests, Background.blank(len(tests.z)))
        fellows = in_ring(tests, len(self.choices.players))
        return self._test_again(alone, alone.background._replace(in_ring=fellows), fellows)

    @cached_property
    def _with_popularity(self) -> _Pass:
        tests, known = self._without_popularity
        effect, error = self.popularity.expected
        matters = np.hypot(effect, error) > _MATERIAL * tests.error
        background = Background(known.in_ring, effect * tests.scale, error * tests.scale)
        return self._test_again(self._without_popularity, background, matters)

    @cached_property
    def _popularity_decides(self) -> Bools:
        return np.abs(self._with_popularity.tests.z) < np.abs(self._without_popularity.tests.z)

    def _test_again(self, earlier: _Pass, background: Background, matters: Bools) -> _Pass:
        """Test those players against a new background, for any of whose pairs it ``matters``."""
        sources = earlier.tests.source
        is_redone = np.isin(sources, sources[matters])
        rows = np.flatnonzero(is_redone)
        by_player = indices_by_label(sources[rows])
        tests = self._test({player: background.take(rows[at]) for player, at in by_player})
        merged = Background._make(map(partial(np.where, is_redone), background, earlier.background))
        return _Pass(earlier.tests.with_rows(rows, tests), merged)

    def _test(self, backgrounds: dict[int, Background | None]) -> Tests:
        """Test some players, who are in order, in batches that the workers share."""
        batches = player_batches(((at, self._players[at]) for at in backgrounds), _BATCH)
        if not batches:
            return Tests.joined([])
        tasks = (
            (encounters, [backgrounds[player] for player in np.unique(encounters.player).tolist()])
            for encounters in map(self.survey.encounters, batches)
        )
        with one_thread(), self.workers.in_use():
            return Tests.joined(shared_map(partial(_test_batch, self.tester), tasks, len(batches)))


def _test_batch(tester: NameTester, task: tuple[Encounters, list[Background | None]]) -> Tests:
    encounters, backgrounds = task
    by_player = zip(indices_by_label(encounters.player), backgrounds, strict=True)
    return Tests.joined(tester.test(encounters[own], known) for (_, own), known in by_player)


def _weaker(first: Floats, second: Floats) -> Floats:
    """Of each two figures, the one nearer to 0; or 0, if their signs differ."""
    return np.asarray(np.median([first, second, np.zeros_like(first)], axis=0))
