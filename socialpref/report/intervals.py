"""The chart that most results come down to: a line for each name, with a dot and its interval."""

from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.axes import Axes

from socialpref.report.figures import ACCENT, CARD, INK
from socialpref.report.page import is_narrow

_LINE_INCHES, _PHONE_LINE_INCHES, _FRAME_INCHES = 0.27, 0.42, 0.9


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
    axes.text(0, at - 0.2, label, transform=place, va="bottom", weight=weight, bbox=backing)
