"""One player's tests: does the name of each rival matter, beyond the player's baseline?"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.inference.findings.baseline import Baseline
from socialpref.inference.findings.encounters import Encounters
from socialpref.inference.findings.scores import Scores
from socialpref.inference.findings.shrinkage import Shrinkage, fit_baseline, refit

_MOST_CLEAR_NAMES = 6  # that join one player's baseline
# A player follows popularity about as a typical one does, from not at all to twice as much.
_FOLLOWING_POPULARITY = 1.0, 0.5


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


@dataclass(frozen=True)
class NameTester:
    """What the tests of all the players share.

    Attributes:
        critical: The z at which a name is clear.
        in_log_odds: Whether effects stay in log odds, as there is no own score to scale them by.
    """

    population: Shrinkage
    critical: float
    in_log_odds: bool

    def test(self, encounters: Encounters, background: Background | None = None) -> Tests:
        """Test each rival whom the one player of ``encounters`` met."""
        rivals = np.unique(encounters.rivals[encounters.is_present])
        background = background or Background.blank(len(rivals))
        rounds = [*self._rounds(encounters, background)]
        last, is_open = rounds[-1]
        scale = 1.0 if self.in_log_odds else max(last.sharpness, 1e-6)
        z, deviation, information = np.zeros((3, len(rivals)))
        for scores, is_settled in rounds:
            spread = _deviation(scores, background)
            z[is_settled] = (scores.favours / spread)[is_settled]
            deviation[is_settled] = spread[is_settled]
            information[is_settled] = (scores.information * scores.is_tested)[is_settled]
        with np.errstate(divide="ignore"):
            error = deviation / information
        effect = z * np.where(information > 0, error, 0)
        # A name is measured against the mean of the others, and a treatment against that of all.
        treatment = effect * (1 - 1 / max(int(np.sum(is_open & ~background.in_ring)), 2))
        # Each name that was clear has a coefficient of its own, last among the situations.
        coefficients = last.mode.theta[rounds[0][0].baseline.own : last.baseline.own]
        for (_, is_settled), coefficient in zip(rounds[:-1], coefficients, strict=True):
            effect[is_settled] = treatment[is_settled] = coefficient
            error[is_settled] = np.abs(coefficient / z[is_settled])
        # Only differences between rivals are known, so the median rival is taken for neutral.
        treatment -= np.median(treatment[information > 0]) if information.any() else 0
        place, (decision, turn) = np.zeros_like(rivals), np.nonzero(encounters.is_fixed)
        place[np.searchsorted(rivals, encounters.rivals[decision, turn])] = turn + 1
        return Tests(
            source=np.full(len(rivals), encounters.player[0]),
            target=rivals,
            z=z,
            first_z=rounds[0][0].favours / _deviation(rounds[0][0], background),
            effect=effect / scale,
            error=error / scale,
            scale=np.full(len(rivals), scale),
            treatment=treatment / scale,
            information=information * scale**2,
            place=place,
            is_mirrored=is_open & (is_open.sum() == 2),
            is_gentle=np.full(len(rivals), last.mode.theta[0] > 0),
        )

    def shares(self, encounters: Encounters, background: Background, name: int) -> Floats:
        """Split the z of the player's ``name``-th rival into a share for each decision."""
        rounds = self._rounds(encounters, background)
        scores = next(scores for scores, is_settled in rounds if is_settled[name])
        return np.asarray(scores.by_move(name) / _deviation(scores, background)[name])

    def _rounds(
        self, encounters: Encounters, background: Background
    ) -> Iterator[tuple[Scores, Bools]]:
        """Yield each round's scores, and which names it settles.

        Whoever favours one rival seems to slight the others. So the clearest name is settled and
        joins the baseline, and the rest are tested again. The last round settles all that are left.
        """
        rivals = np.unique(encounters.rivals[encounters.is_present])
        names = np.where(encounters.is_present, np.searchsorted(rivals, encounters.rivals), -1)
        games = np.unique(encounters.games, return_inverse=True)[1]
        baseline, is_open = Baseline.of(encounters), np.ones(len(rivals), dtype=np.bool_)
        prior, mode = fit_baseline(baseline, self.population)
        if background.popularity.any():
            baseline = baseline.with_situation(background.popularity[names] * encounters.is_present)
            prior, mode = refit(baseline, prior, mode, *_FOLLOWING_POPULARITY)
        for settled in range(_MOST_CLEAR_NAMES + 1):
            compared = is_open[names] & encounters.is_present
            reference = compared & ~background.in_ring[names]
            scores = Scores(baseline, prior, mode, names, compared, reference, games)
            sizes = np.abs(scores.favours) / _deviation(scores, background) * is_open
            if is_open.sum() < 3 or settled == _MOST_CLEAR_NAMES or sizes.max() < self.critical:
                yield scores, is_open
                return
            is_clearest = np.arange(len(rivals)) == sizes.argmax()
            yield scores, is_clearest
            baseline = baseline.with_situation(names == sizes.argmax())
            is_open = is_open & ~is_clearest
            prior, mode = refit(baseline, prior, mode)


def _deviation(scores: Scores, background: Background) -> Floats:
    """The standard deviation of each name's favours, with the error of their popularity."""
    return np.hypot(scores.deviation, scores.information * background.error)
