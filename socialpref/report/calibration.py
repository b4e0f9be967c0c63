"""Whether the probabilities that estimators give to sides come true."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
from matplotlib.figure import FigureBase
from matplotlib.ticker import PercentFormatter

from socialpref.comparison.figures import Performance
from socialpref.display.labels import short
from socialpref.report.chart import Chart
from socialpref.report.figures import MARKERS, MUTED, SERIES

ABOUT = (
    "Games are grouped by the probability claimed for the likeliest split. "
    "Honest probabilities lie on the diagonal. Bars are 95% intervals."
)

_LONGEST_SPEC = 40


def calibration_chart(rows: Sequence[Performance]) -> Chart:
    def draw(figure: FigureBase) -> None:
        axes, keys = figure.subplots(), []
        axes.plot([0, 1], [0, 1], color=MUTED, lw=0.8)
        for row, tint, marker in zip(rows, cycle(SERIES), cycle(MARKERS), strict=False):
            bins = row.sides.calibration if row.sides else ()
            claimed, right, low, high = np.transpose([(at.claimed, *at.right) for at in bins])
            axes.vlines(claimed, low, high, color=tint, lw=2, alpha=0.4)
            keys += axes.plot(claimed, right, marker, color=tint, ms=6, clip_on=False)
        axes.set(xlabel="probability claimed", ylabel="share right", xlim=(0, 1), ylim=(0, 1))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(PercentFormatter(1))
        axes.grid()
        names = [short(row.estimator, _LONGEST_SPEC) for row in rows]
        figure.legend(keys, names, loc="outside lower center")

    height = 4 + 0.2 * len(rows)
    return Chart("Calibration of the sides named", 4.6, height, draw, height - 0.6)
