"""A comparison as text."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

from socialpref.base.text import printable
from socialpref.comparison.figures import ClaimRate, Figure, Metric, Performance
from socialpref.display.wording import aligned, counted

_NOTHING = "-"
# For each figure: what it is multiplied by, its decimals and its unit.
_STYLES = {
    "loglik": (1, 3, ""),
    "accuracy": (100, 1, "%"),
    "angle": (1, 1, "°"),
    "coverage": (100, 1, "%"),
    "share": (100, 0, "%"),
}


class Ranking(Protocol):
    """Which estimator leads on a metric, and by how much."""

    def best(self, metric: Metric) -> Performance | None: ...

    def against_best(self, metric: Metric, estimator: str) -> Figure | None: ...


class FigureTable(NamedTuple):
    """Cells under a header.

    Attributes:
        hint: How to read the figures, as a phrase.
        labels: How many of the first columns are text.
    """

    title: str
    hint: str
    rows: list[list[str]]
    labels: int = 1

    @property
    def heading(self) -> str:
        return f"{self.title} ({self.hint}):" if self.hint else f"{self.title}:"

    def lines(self) -> list[str]:
        return [self.heading, *aligned(self.rows, self.labels)]


def paragraphs(*sections: Iterable[str]) -> str:
    """Each section's lines, with a blank line between those that have any."""
    texts = ("\n".join(map(printable, lines)) for lines in sections)
    return "\n\n".join(filter(None, texts))


def failures(rows: Iterable[Performance]) -> list[str]:
    return [f"{row.estimator} failed: {row.error}" for row in rows if row.error]


def prediction_table(
    rows: Sequence[Performance], ranking: Ranking, decisions: int
) -> Iterator[FigureTable]:
    headings = ["log likelihood", "against the best", "accuracy", "against the best", "seconds"]
    cells = [
        [
            row.estimator,
            *_pair(ranking, "loglik", row),
            *_pair(ranking, "accuracy", row),
            f"{row.seconds:.3f}",
        ]
        for row in rows
        if not row.error
    ]
    title = f"Predicting {decisions:,} held-out moves"
    hint = "per move; higher is better; 95% intervals"
    yield FigureTable(title, hint, [["", *headings], *cells])


def claims_table(rates: Sequence[ClaimRate]) -> Iterator[FigureTable]:
    rows: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for rate in rates:
        rows[rate.source, rate.claim].append(_figure("share", rate.share))
    if rows:
        columns = dict.fromkeys(f"{rate.styles}, {counted(rate.games, 'game')}" for rate in rates)
        title = "The share of tables at which a claim was made"
        hint = "95% intervals"
        cells = ([*labels, *shares] for labels, shares in rows.items())
        yield FigureTable(title, hint, [["", "", *columns], *cells], labels=2)


def recovery_table(rows: Sequence[Performance], ranking: Ranking) -> Iterator[FigureTable]:
    cells = [
        [
            row.estimator,
            *_pair(ranking, "angle", row),
            _figure("coverage", row.coverage),
            _NOTHING if row.width is None else f"{row.width:.2f}",
        ]
        for row in rows
        if row.angle
    ]
    if cells:
        title = "Finding the true rows"
        hint = "a lower angle is better; coverage should be near 95%"
        yield FigureTable(
            title, hint, [["", "angle", "against the best", "coverage", "width"], *cells]
        )


def sides_table(rows: Sequence[Performance]) -> Iterator[FigureTable]:
    cells = [
        [
            row.estimator,
            f"{score.games:,}",
            _figure("accuracy", score.accuracy),
            _figure("accuracy", score.claimed),
            _figure("loglik", score.log_score),
        ]
        for row in rows
        if (score := row.sides)
    ]
    if cells:
        title = "Naming each held-out game's sides"
        hint = "the probability claimed should match accuracy"
        yield FigureTable(title, hint, [["", "games", "accuracy", "claimed", "log score"], *cells])


def curve_table(estimators: Sequence[Performance]) -> Iterator[FigureTable]:
    if rows := [row for row in estimators if row.curve]:
        header = ["", *(f"{point.moves:,.0f}" for point in rows[0].curve)]
        cells = [
            [row.estimator, *(f"{angle.value:.0f}°" for _, angle in row.curve)] for row in rows
        ]
        yield FigureTable("Angle by moves seen", "", [header, *cells])


def _pair(ranking: Ranking, metric: Metric, row: Performance) -> tuple[str, str]:
    """A figure, and its paired difference from the best."""
    gap = _figure(metric, ranking.against_best(metric, row.estimator), sign="+")
    return _figure(metric, getattr(row, metric)), "best" if row is ranking.best(metric) else gap


def _figure(name: str, figure: Figure | None, sign: str = "") -> str:
    if figure is None:
        return _NOTHING
    factor, decimals, unit = _STYLES[name]
    value, low, high = (f"{factor * number:{sign}z.{decimals}f}" for number in figure)
    return f"{value}{unit}" if math.isnan(figure.low) else f"{value}{unit} ({low}, {high})"
