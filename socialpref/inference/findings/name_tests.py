"""The tests of some players: does the name of each rival matter, beyond a player's baseline?"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.inference.findings.baseline import Baseline
from socialpref.inference.findings.encounters import Encounters
from socialpref.inference.findings.scores import Scores
from socialpref.inference.findings.shrinkage import Shrinkage, fit_baseline, prior_of, refit
from socialpref.inference.model.priors import Normal
from socialpref.inference.solvers.newton import Optimum

_MOST_CLEAR_NAMES = 6  # that join one player's baseline
_DOUBTFUL = 2.0  # a z


class Tests(NamedTuple):
    """An entry for each player (``source``) and each rival whom they met (``target``), in order.

    Attributes:
        z: Positive if the rival gets more than the baseline explains.
        first_z: The z of the first round, before any rival has a coefficient of their own.
        effect, error: That extra weight, in log odds divided by ``scale``. The error is infinite
            if the player's options never set this rival against another.
        scale: The length of the player's row, or 1 where effects stay in log odds.
        treatment: The extra weight against the player's median rival, on the same scale.
        information: How much the options could say of it, whatever was chosen.
        place: How many seats on the rival sits, if the seat cannot be told from the name; else 0.
        is_mirrored: Whether it is one of two rivals compared only with each other.
        is_gentle: Whether the player's weight on rivals at large is positive.
    """

    source: Ints
    target: Ints
    z: Floats
    first_z: Floats
    effect: Floats
    error: Floats
    scale: Floats
    treatment: Floats
    information: Floats
    place: Ints
    is_mirrored: Bools
    is_gentle: Bools

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        kinds: list[type] = [int, int, *[float] * 7, int, bool, bool]
        columns = zip([np.empty(0, kind) for kind in kinds], *parts, strict=True)
        return cls(*map(np.concatenate, columns))

    def take(self, index: Ints | Bools) -> Self:
        return type(self)._make(column[index] for column in self)

    def put(self, index: Ints, rows: Self) -> None:
        """Overwrite the rows at ``index``."""
        for column, replacement in zip(self, rows, strict=True):
            column[index] = replacement


class Background(NamedTuple):
    """What the other players' moves say about each pair of some ``Tests``.

    Attributes:
        in_ring: Whether the rival may be one of a ring with the player, and so is no yardstick.
        popularity, error: The extra weight that the player would put on the rival if they were like
            the others, in log odds.
    """

    in_ring: Bools
    popularity: Floats
    error: Floats

    @classmethod
    def blank(cls, pairs: int, kind: type = float) -> Self:
        return cls(np.zeros(pairs, dtype=np.bool_), np.zeros(pairs, kind), np.zeros(pairs, kind))

    def take(self, index: Ints | Bools) -> Self:
        return type(self)._make(column[index] for column in self)


class Fitted(NamedTuple):
    """Each player's baseline as first fitted, from which later tests start: each ``(K, size)``."""

    prior_sd: Floats
    theta: Floats


class _Round(NamedTuple):
    """The tests of those players who are left.

    Attributes:
        pairs: The index of each of the scores' names among all the pairs.
        deviation: That of each name's favours, with the error of their popularity.
        is_clear: Whether the name joins its player's baseline for the next round.
        is_settled: Whether this is the name's last test.
    """

    scores: Scores
    pairs: Ints
    deviation: Floats
    is_clear: Bools
    is_settled: Bools


@dataclass(frozen=True)
class NameTester:
    """What the tests of all the players share.

    Attributes:
        critical: The z at which a name is clear.
        in_log_odds: Whether effects stay in log odds, as there is no own score to scale them by.
        leeway: The deviation of the factor by which a player follows their background's popularity.
            By default they may do so from not at all to twice as much as the others.
    """

    population: Shrinkage
    critical: float
    in_log_odds: bool
    leeway: float = 0.5

    def test(self, encounters: Encounters) -> tuple[Tests, Fitted]:
        """Test each rival whom each player met. The encounters must be in order of player."""
        baseline = Baseline.of(encounters)
        prior, mode = fit_baseline(baseline, self.population)
        blank = Background.blank(len(encounters.pairs.source))
        rounds = self._rounds(encounters, blank, baseline, prior, mode)
        return self._tests(encounters, blank, rounds), Fitted(prior.sd, mode.theta)

    def retest(self, encounters: Encounters, background: Background, fitted: Fitted) -> Tests:
        """Test them again, against what the other players' moves have shown."""
        return self._tests(encounters, background, self._again(encounters, background, fitted))

    def shares(self, encounters: Encounters, background: Background, name: int) -> Floats:
        """Split the z of one player's ``name``-th rival into a share for each decision."""
        baseline = Baseline.of(encounters)
        prior, mode = fit_baseline(baseline, self.population)
        if any(column.any() for column in background):
            rounds = self._again(encounters, background, Fitted(prior.sd, mode.theta))
        else:
            rounds = self._rounds(encounters, background, baseline, prior, mode)
        last = next(each for each in rounds if each.is_settled[name])
        return np.asarray(last.scores.by_move(name) / last.deviation[name])

    def _again(
        self, encounters: Encounters, background: Background, fitted: Fitted
    ) -> Iterator[_Round]:
        """Add each rival's popularity to the baseline, and begin the rounds."""
        baseline = Baseline.of(encounters)
        prior = prior_of(baseline, self.population)._replace(sd=fitted.prior_sd)
        popularity = background.popularity[encounters.pairs.names] * encounters.is_present
        baseline = baseline.with_situation(popularity)
        prior, mode = refit(baseline, prior, fitted.theta, 1.0, self.leeway)
        return self._rounds(encounters, background, baseline, prior, mode)

    def _rounds(
        self,
        encounters: Encounters,
        background: Background,
        baseline: Baseline,
        prior: Normal,
        mode: Optimum,
    ) -> Iterator[_Round]:
        """Yield each round of tests.

        Whoever favours one rival seems to slight the others. So a player's clearest name is settled
        and joins the baseline, and the rest are tested again. Their last round settles all.
        """
        sources, _, all_names = encounters.pairs
        pairs, is_open = np.arange(len(sources)), np.ones(len(sources), dtype=np.bool_)
        for settled in range(_MOST_CLEAR_NAMES + 1):
            met, games = all_names[baseline.decisions], encounters.games[baseline.decisions]
            _, firsts, owners = np.unique(sources[pairs], return_index=True, return_inverse=True)
            names = np.where(met >= 0, pairs.searchsorted(met), -1)
            compared = is_open[names] & (met >= 0)
            reference = compared & ~background.in_ring[met]
            scores = Scores(baseline, prior, mode, names, owners, compared, reference, games)
            deviation = np.hypot(scores.deviation, scores.information * background.error[pairs])
            sizes = np.abs(scores.favours) / deviation * is_open
            clearest = np.lexsort((-sizes, owners))[firsts]
            goes_on = (sizes[clearest] >= self.critical) & (np.bincount(owners, is_open) > 2)
            goes_on &= settled < _MOST_CLEAR_NAMES
            is_clear, stays = np.isin(np.arange(len(pairs)), clearest[goes_on]), goes_on[owners]
            yield _Round(scores, pairs, deviation, is_clear, is_clear | (is_open & ~stays))
            if not goes_on.any():
                return
            baseline = baseline.with_situation(is_clear[names] & (met >= 0))[goes_on]
            prior = Normal(prior.mean[goes_on], prior.sd[goes_on])
            prior, mode = refit(baseline, prior, mode.theta[goes_on])
            pairs, is_open = pairs[stays], (is_open & ~is_clear)[stays]

    def _tests(
        self, encounters: Encounters, background: Background, rounds: Iterable[_Round]
    ) -> Tests:
        """Give each pair the figures of the round that settled it, on its player's last scale."""
        source, target, names = encounters.pairs
        z, first_z, deviation, information, coefficient, sharpness, stance = np.zeros(
            (7, len(source))
        )
        slot = np.zeros_like(source)  # Where a clear name's coefficient is in its player's θ.
        for number, (scores, pairs, spread, is_clear, is_settled) in enumerate(rounds):
            if number == 0:
                first_z = scores.favours / spread
            settled, theta = pairs[is_settled], scores.mode.theta
            z[settled] = (scores.favours / spread)[is_settled]
            deviation[settled] = spread[is_settled]
            information[settled] = (scores.information * scores.is_tested)[is_settled]
            sharpness[pairs], stance[pairs] = scores.sharpness, theta[scores.owners, 0]
            coefficient[pairs] = theta[scores.owners, slot[pairs]]
            slot[pairs[is_clear]] = scores.baseline.own
        scale = np.ones(len(source)) if self.in_log_odds else sharpness.clip(1e-6)
        is_open = slot == 0
        with np.errstate(divide="ignore", invalid="ignore"):
            error = np.where(is_open, deviation / information, np.abs(coefficient / z))
        effect = np.where(is_open, z * np.where(information > 0, error, 0), coefficient)
        # A name is measured against the mean of the others, and a treatment against that of all.
        yardsticks = np.bincount(source, is_open & ~background.in_ring)[source]
        treatment = effect * (1 - is_open / yardsticks.clip(2))
        # Only differences between rivals are known, so the median rival is taken for neutral.
        # Doubtful treatments count as 0 there, since the median of skewed noise is not.
        treatment -= _medians(treatment * (np.abs(z) > _DOUBTFUL), information > 0, source)
        place = np.zeros_like(source)
        place[names[encounters.is_fixed]] = np.nonzero(encounters.is_fixed)[1] + 1
        return Tests(
            source=source,
            target=target,
            z=z,
            first_z=first_z,
            effect=effect / scale,
            error=error / scale,
            scale=scale,
            treatment=treatment / scale,
            information=information * scale**2,
            place=place,
            is_mirrored=is_open & (np.bincount(source, is_open)[source] == 2),
            is_gentle=stance > 0,
        )


def _medians(values: Floats, counts: Bools, groups: Ints) -> Floats:
    """For each value, the median of those in its group that count, or 0. Groups are in order."""
    ranked = values[np.lexsort((values, ~counts, groups))]
    first, size = (
        groups.searchsorted(groups),
        np.bincount(groups[counts], minlength=groups[-1] + 1)[groups],
    )
    return np.where(size > 0, (ranked[first + (size - 1) // 2] + ranked[first + size // 2]) / 2, 0)
