"""Testing every name that each player met, against that player's name-blind baseline."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.base.parallel import Workers, one_thread, shared_map
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.ragged import indices_by_label
from socialpref.inference.findings.baseline import Baseline
from socialpref.inference.findings.encounters import Encounters
from socialpref.inference.findings.sampling import meetings, thinned
from socialpref.inference.findings.scores import Scores
from socialpref.inference.findings.shrinkage import Shrinkage, fit_baseline, population_of, refit
from socialpref.inference.findings.survey import Survey
from socialpref.inference.model.batches import player_batches
from socialpref.inference.model.model import Model

LEVEL = 0.05  # for all the tests of a fit together

_BATCH = 20_000  # decisions
_MOST_ROUNDS = 6  # of refitting one player's baseline


class Tests(NamedTuple):
    """One for each player (``source``) and rival (``target``) whom their options touched.

    Attributes:
        z: Positive if the rival gets more than their situation explains.
        first_z: The same, before any other name had joined the baseline.
        effect, error: That extra weight, where the rest of the row has unit length.
        place: How many seats on the rival nearly always sits, or 0 if that varies. Such a seat was
            not adjusted for.
        is_mirrored: Whether it is one of two rivals compared only with each other.
        is_gentle: Whether the player's weight on rivals at large is positive.
    """

    source: Ints
    target: Ints
    z: Floats
    first_z: Floats
    effect: Floats
    error: Floats
    place: Ints
    is_mirrored: Bools
    is_gentle: Bools


_NO_TESTS = Tests(*(np.empty(0, kind) for kind in (int, int, *[float] * 4, int, bool, bool)))


@dataclass(frozen=True, eq=False)
class Screening:
    """The tests of some decisions among named players.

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
    def tests(self) -> Tests:
        if not (batches := player_batches(self._players.items(), _BATCH)):
            return _NO_TESTS
        with one_thread(), self.workers.in_use():
            work = partial(_test_each, self.population, self.critical)
            return _joined(shared_map(work, map(self.survey.encounters, batches), len(batches)))

    @cached_property
    def count(self) -> int:
        """How many tests there are to correct for."""
        met = self.survey.rivals_met
        return int(met[met > 1].sum())

    @cached_property
    def critical(self) -> float:
        """The z that a finding needs, by Bonferroni's rule."""
        return -NormalDist().inv_cdf(LEVEL / 2 / max(self.count, 1))

    def shared_games(self, first: Ints, second: Ints) -> Ints:
        """Of some pairs, in all the data."""
        keys, games = meetings(self.choices)
        wanted = np.minimum(first, second) * len(self.choices.players) + np.maximum(first, second)
        return np.asarray(games[np.searchsorted(keys, wanted)])

    def favours(self, player: int, toward: int) -> tuple[Ints, Floats]:
        """The decisions that one test rests on, and the share of each in its z.

        A decision without that rival has a small share too, since it shaped the baseline.
        """
        if player in self._players:
            decisions = self._players[player]
            met = self.survey.encounters(decisions)
            with one_thread():
                for rivals, scores, settled, _ in _rounds(met, self.population, self.critical):
                    for name in np.flatnonzero(settled & (rivals == toward)).tolist():
                        shares = scores.by_move(name) / scores.deviation[name]
                        return self.used[decisions], shares
        return np.empty(0, np.int64), np.empty(0)

    @cached_property
    def _players(self) -> dict[int, Ints]:
        """The decisions that touch a rival, of each player who has two rivals to tell apart."""
        groups = self.survey.by_player(self.survey.touches_a_rival)
        return {player: at for player, at in groups.items() if self.survey.rivals_met[player] > 1}

    @cached_property
    def population(self) -> Shrinkage:
        return population_of(self.survey)


def _test_each(population: Shrinkage, critical: float, met: Encounters) -> Tests:
    by_player = indices_by_label(met.player)
    return _joined(_test(player, met[at], population, critical) for player, at in by_player)


def _test(player: int, met: Encounters, population: Shrinkage, critical: float) -> Tests:
    parts = []
    rounds = [*_rounds(met, population, critical)]
    places, (decision, turn) = np.zeros_like(rounds[0][0]), np.nonzero(met.is_fixed)
    places[np.searchsorted(rounds[0][0], met.rivals[decision, turn])] = turn + 1
    for rivals, scores, settled, effect in rounds:
        with np.errstate(divide="ignore", invalid="ignore"):
            error = scores.deviation / scores.information / scores.sharpness
            error = error if effect is None else np.abs(effect / scores.z)
            effects = np.nan_to_num(scores.z * error)
        whole = np.ones_like(settled)
        figures = player * whole, rivals, scores.z, rounds[0][1].z, effects, error, places
        flags = whole & (settled.sum() == 2), whole & (scores.mode.theta[0] > 0)
        parts.append([each[settled & scores.is_tested] for each in (*figures, *flags)])
    return _joined(parts)


def _rounds(
    met: Encounters, population: Shrinkage, critical: float
) -> Iterator[tuple[Ints, Scores, Bools, float | None]]:
    """Whoever favours one rival seems to slight the others. So the clearest name is settled
    and joins the baseline, which gives its effect; and the rest are tested again.
    """
    rivals = np.unique(met.rivals[met.is_present])
    names = np.where(met.is_present, np.searchsorted(rivals, met.rivals), -1)
    games = np.unique(met.games, return_inverse=True)[1]
    baseline, is_open = Baseline.of(met), np.ones(len(rivals), dtype=np.bool_)
    prior, mode = fit_baseline(baseline, population)
    for rounds in range(_MOST_ROUNDS + 1):
        scores = Scores(baseline, prior, mode, names, is_open[names] & met.is_present, games)
        clearest = int(np.argmax(np.abs(scores.z) * is_open))
        is_last = is_open.sum() < 3 or rounds == _MOST_ROUNDS
        if is_last or abs(scores.z[clearest]) < critical:
            yield rivals, scores, is_open, None
            return
        settled, place = np.arange(len(rivals)) == clearest, baseline.own
        baseline, is_open = baseline.with_situation(names == clearest), is_open & ~settled
        prior, mode = refit(baseline, prior, mode)
        yield rivals, scores, settled, mode.theta[place] / baseline.sharpness(mode.theta)


def _joined(parts: Iterable[Sequence[Any]]) -> Tests:
    return Tests(*map(np.concatenate, zip(*parts, strict=True)))
