"""Players on the orientation spectrum, which is unrolled from a circle into a line."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from socialpref.inference.results.spectrum import SECTORS, Placement
from socialpref.report.chart import Chart, is_narrow
from socialpref.report.figures import ACCENT, FAINT, MUTED
from socialpref.report.intervals import Line, draw_intervals, height_for, phone_height_for
from socialpref.report.matrix_charts import pair_name

_MOST_LINES = 30
_BINS = 72
_TURN = 360
_SECTOR = _TURN / len(SECTORS)
_CENTRES = _SECTOR * np.arange(-3, 5)
_EDGES = (_CENTRES[0] - _SECTOR / 2, _CENTRES[-1] + _SECTOR / 2)
_UNCLEAR = "#b4b8bf"


def spectrum(places: Sequence[Placement]) -> Chart:
    """A line for each place; or, if they are many, how many lie at each angle."""
    is_crowded = len(places) > _MOST_LINES

    def draw(figure: FigureBase) -> None:
        axes = figure.subplots()
        (_count if is_crowded else _list)(axes, places)
        for centre in _CENTRES[::2]:
            axes.axvspan(centre - _SECTOR / 2, centre + _SECTOR / 2, color=FAINT, zorder=0)
        gap, turn = (" ", 90) if is_narrow(figure) else ("\n", 0)
        names = [f"{SECTORS[round(centre / _SECTOR)]}{gap}{centre:.0f}°" for centre in _CENTRES]
        axes.set_xticks(_CENTRES, [name.replace("-", "−") for name in names], size=9, rotation=turn)
        axes.set_xlim(_EDGES)
        axes.grid(visible=False)

    lines = 8 if is_crowded else len(places)
    return Chart(
        "The orientation spectrum", 9, height_for(lines), draw, phone_height_for(lines) + 1
    )


def _list(axes: Axes, places: Sequence[Placement]) -> None:
    lines = []
    for at, place in enumerate(places):
        shift = _unrolled(place.angle) - place.angle
        angle, low, high = np.add([place.angle, place.low, place.high], shift)
        tint = ACCENT if place.label else MUTED
        lines.append(Line(pair_name(place.player, place.toward), angle, low, high, tint))
        for turn in (-_TURN, _TURN):  # An interval that runs off one end comes in at the other.
            axes.plot([low + turn, high + turn], [at, at], color=tint, lw=2, alpha=0.55)
    draw_intervals(axes, lines)


def _count(axes: Axes, places: Sequence[Placement]) -> None:
    angles = [
        [_unrolled(place.angle) for place in places if bool(place.label) == is_clear]
        for is_clear in (True, False)
    ]
    labels = ["the interval allows a label", "too unsure for a label"]
    axes.hist(
        angles,
        _BINS,
        range=_EDGES,
        stacked=True,
        color=[ACCENT, _UNCLEAR],
        label=labels,
        rwidth=0.88,
    )
    axes.set_ylabel("count")
    axes.figure.legend(loc="outside upper center", ncols=1 if is_narrow(axes.figure) else 2)


def _unrolled(angle: float) -> float:
    return float((angle - _EDGES[0]) % _TURN + _EDGES[0])
