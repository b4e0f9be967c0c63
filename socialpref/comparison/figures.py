"""The figures that a comparison is made of."""

import math
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

Metric: TypeAlias = Literal["loglik", "accuracy", "angle"]

METRICS: tuple[Metric, ...] = ("loglik", "accuracy", "angle")


class Figure(NamedTuple):
    """A mean with its 95% interval, whose ends are NaN if there was only one unit to go by."""

    value: float
    low: float
    high: float

    def negated(self) -> "Figure":
        return Figure(-self.value, -self.high, -self.low)


class CurvePoint(NamedTuple):
    """The angle to the truth after so many ``moves`` by all the players, on average."""

    moves: float
    angle: Figure


class CalibrationBin(NamedTuple):
    """So many ``games`` whose likeliest split was ``claimed`` with about the same probability."""

    games: int
    claimed: float
    right: Figure


@dataclass(frozen=True)
class SidesScore:
    """How well the sides of so many held-out ``games`` were named, each from its own moves.

    Attributes:
        accuracy: The share of games whose likeliest split was the true one.
        claimed: The mean probability given to the likeliest split.
        log_score: The mean log probability given to the true one, in nats.
    """

    games: int
    accuracy: Figure
    claimed: Figure
    log_score: Figure
    calibration: tuple[CalibrationBin, ...]

    def figures(self) -> dict[str, Any]:
        record: dict[str, Any] = {"sides_games": self.games}
        for name in ("accuracy", "claimed", "log_score"):
            record |= flat(f"sides_{name}", getattr(self, name))
        return record


@dataclass(frozen=True)
class Performance:
    """How one estimator or baseline did. A figure that it cannot have is None.

    Attributes:
        estimator: Its spec.
        loglik: The mean log probability that it gave to held-out moves, in nats.
        accuracy: The share of held-out moves that it took for the likeliest.
        angle: The mean angle between its rows and the true ones, in degrees.
        coverage: The share of true weights that lie in its 95% intervals.
        width: The mean width of those intervals.
        seconds: The median processor time of one fit.
        curve: The angle as the moves come in. The last point is ``angle``.
        error: Why it failed, in which case it has no figures.
        sides: Where it names sides, and the log has the true ones.
    """

    estimator: str
    loglik: Figure | None = None
    accuracy: Figure | None = None
    angle: Figure | None = None
    coverage: Figure | None = None
    width: float | None = None
    seconds: float | None = None
    curve: tuple[CurvePoint, ...] = ()
    error: str | None = None
    sides: SidesScore | None = None


@dataclass(frozen=True)
class Difference:
    """``estimator`` minus ``other`` on the same moves or rows, with a paired 95% interval."""

    metric: Metric
    estimator: str
    other: str
    difference: Figure


@dataclass(frozen=True)
class ClaimRate:
    """The ``share`` of so many ``tables`` at which a claim was made, with Wilson's interval.

    Attributes:
        source: What made it: an estimator's spec, ``rank_pairs`` or ``teams``.
        styles: The players': ``usual`` or ``held out``.
        games: How many games of each table had been seen.
    """

    source: str
    claim: str
    styles: str
    games: int
    tables: int
    share: Figure

    def to_json(self) -> dict[str, Any]:
        return vars(self) | flat("share", self.share)


def flat(name: str, figure: Figure | None) -> dict[str, float | None]:
    """A figure as three JSON keys or CSV columns."""
    numbers = [each if math.isfinite(each) else None for each in figure or [math.nan] * 3]
    return dict(zip([name, f"{name}_low", f"{name}_high"], numbers, strict=True))
