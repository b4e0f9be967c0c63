"""A comparison as text."""

import math
from collections.abc import Iterator

from socialpref.base.text import printable
from socialpref.comparison.result import Comparison, Figure, Metric, Performance
from socialpref.display.wording import aligned

_NOTHING = "-"
# For each figure: what it is multiplied by, its decimals and its unit.
_STYLES = {
    "loglik": (1, 3, ""),
    "accuracy": (100, 1, "%"),
    "angle": (1, 1, "°"),
    "coverage": (100, 1, "%"),
}


def summarise(comparison: Comparison) -> str:
    failed = [f"{row.estimator} failed: {row.error}" for row in comparison.rows if row.error]
    sections = [
        [comparison.description],
        _predictions(comparison),
        _recovery(comparison),
        _curves(comparison),
        failed,
        comparison.notes,
    ]
    texts = ("\n".join(map(printable, lines)) for lines in sections)
    return "\n\n".join(filter(None, texts))


def _predictions(comparison: Comparison) -> Iterator[str]:
    rows = [row for row in comparison.rows if not row.error]
    headings = ["log likelihood", "against the best", "accuracy", "against the best", "seconds"]
    cells = [
        [
            row.estimator,
            *_pair(comparison, "loglik", row),
            *_pair(comparison, "accuracy", row),
            f"{row.seconds:.3f}",
        ]
        for row in rows
    ]
    yield f"Predicting {comparison.decisions:,} held-out moves (higher is better; 95% intervals):"
    yield from aligned([["", *headings], *cells])


def _recovery(comparison: Comparison) -> Iterator[str]:
    cells = [
        [
            row.estimator,
            *_pair(comparison, "angle", row),
            _figure("coverage", row.coverage),
            _NOTHING if row.width is None else f"{row.width:.2f}",
        ]
        for row in comparison.rows
        if row.angle
    ]
    if cells:
        yield "Finding the true rows (a lower angle is better; coverage should be near 95%):"
        yield from aligned([["", "angle", "against the best", "coverage", "width"], *cells])


def _curves(comparison: Comparison) -> Iterator[str]:
    if rows := [row for row in comparison.estimators if row.curve]:
        yield "Angle by moves seen:"
        header = ["", *(f"{point.moves:,.0f}" for point in rows[0].curve)]
        cells = [
            [row.estimator, *(f"{angle.value:.0f}°" for _, angle in row.curve)] for row in rows
        ]
        yield from aligned([header, *cells])


def _pair(comparison: Comparison, metric: Metric, row: Performance) -> tuple[str, str]:
    """A figure, and its paired difference from the best."""
    gap = _figure(metric, comparison.against_best(metric, row.estimator), sign="+")
    return _figure(metric, getattr(row, metric)), "best" if row is comparison.best(metric) else gap


def _figure(name: str, figure: Figure | None, sign: str = "") -> str:
    if figure is None:
        return _NOTHING
    factor, decimals, unit = _STYLES[name]
    value, low, high = (f"{factor * number:{sign}z.{decimals}f}" for number in figure)
    return f"{value}{unit}" if math.isnan(figure.low) else f"{value}{unit} ({low}, {high})"
