"""The chart that most results come down to: a line for each name, with a dot and its interval."""

from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from socialpref.report.chart import Chart, is_narrow
from socialpref.report.figures import ACCENT, CARD, INK, MUTED, RULE

_LINE_INCHES, _PHONE_LINE_INCHES, _FRAME_INCHES = 0.27, 0.46, 0.9
_FURTHEST = 3


class Line(NamedTuple):
    """A line with a NaN ``value`` is empty, and so can head a group."""

    label: str
    value: float
    low: float
    high: float
    colour: str = ACCENT
    is_heading: bool = False


def height_for(lines: int) -> float:
    return _FRAME_INCHES + _LINE_INCHES * max(lines, 3)


def phone_height_for(lines: int) -> float:
    return _FRAME_INCHES + _PHONE_LINE_INCHES * max(lines, 2)


def interval_chart(title: str, label: str, lines: Sequence[Line]) -> Chart:
    """Of weights: the scale runs from -1 to 1, or further where an interval does."""
    reach = min(max([1, *(abs(end) for line in lines for end in (line.low, line.high))]), _FURTHEST)

    def draw(figure: FigureBase) -> None:
        axes = figure.subplots()
        draw_intervals(axes, lines)
        axes.axvline(0, color=MUTED, lw=0.8)
        reached = max([reach, *(abs(line.value) for line in lines)])
        axes.set(xlim=(-1.03 * reached, 1.03 * reached), xlabel=label)

    return Chart(title, 7, height_for(len(lines)), draw, phone_height_for(len(lines)))


def draw_intervals(axes: Axes, lines: Sequence[Line], *, labelled: bool = True) -> None:
    """Labels stand to the left; or on a phone, where there is no room for that, above."""
    label = _label_above if is_narrow(axes.figure) else label_row
    for at, line in enumerate(lines):
        axes.plot([line.low, line.high], [at, at], color=line.colour, lw=2, alpha=0.55)
        axes.plot(line.value, at, "o", color=line.colour, ms=6, clip_on=False)
        if labelled:
            label(axes, at, line.label, weight="bold" if line.is_heading else "normal")
    axes.set(yticks=[], ylim=(max(len(lines), 1) - 0.4, -0.8))
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    axes.locator_params(axis="x", nbins=5 if is_narrow(axes.figure) else 9)


def label_row(axes: Axes, at: float, label: str, weight: str = "normal") -> None:
    """Tick labels are made anew at each drawing, which would undo the search for their glyphs."""
    axes.annotate(
        label,
        (0, at),
        xycoords=axes.get_yaxis_transform(),
        xytext=(-8, 0),
        textcoords="offset points",
        ha="right",
        va="center",
        color=INK,
        weight=weight,
    )


def _label_above(axes: Axes, at: float, label: str, weight: str) -> None:
    backing = {"fc": CARD, "ec": "none", "pad": 0.5}
    place = axes.get_yaxis_transform()
    if at:  # Or a dot far from its label might pass for the next one's.
        axes.axhline(at - 0.72, color=RULE, lw=0.6)
    axes.text(0, at - 0.2, label, transform=place, va="bottom", weight=weight, bbox=backing)
