"""Some of a fit's weights as a grid of coloured cells."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.patches import Rectangle

from socialpref.base.arrays import Floats, Ints
from socialpref.display.heat_map import colour, is_open
from socialpref.display.labels import short
from socialpref.inference.results.figures import weights_at
from socialpref.inference.results.fit import Fit
from socialpref.report.chart import PHONE_INCHES, Chart, is_narrow
from socialpref.report.figures import CARD, INK_ON_COLOUR, LETTER_INCHES, MUTED, RULE
from socialpref.report.intervals import label_row

_LARGE_CELL, _SMALL_CELL = (0.95, 0.72), (0.62, 0.46)
_PHONE_COLUMNS, _PHONE_LETTERS = 4, 10
_SMALLEST_SCALE = 0.8  # at which a chart that is shrunk to fit can still be read


def heat_map(fit: Fit, players: Ints, columns: Ints) -> Chart:
    figures = weights_at(fit, players[:, None], columns[None])
    names, headings = [fit.players[at] for at in players], [fit.columns[at] for at in columns]
    meaning = "weight of row on column" + "; bars: 95%" * fit.pairs.has_intervals
    title = "The matrix" if len(players) == len(fit.players) else "Part of the matrix"
    return cell_chart(title, names, headings, figures, meaning)


def cell_chart(
    title: str, names: Sequence[str], headings: Sequence[str], figures: Floats, meaning: str
) -> Chart:
    """Each cell has its figure, and its interval as a bar on a scale from -1 to 1.

    On a phone, it is cut into blocks of a few columns, one under another.
    """
    if any(is_open(low, high) for _, low, high in figures.reshape(-1, 3)):
        meaning += "\n? after a weight: the moves leave it open"
    whole = _Grid([*map(short, names)], [*map(short, headings)], figures)
    whole = whole._replace(cell=_LARGE_CELL) if len(headings) <= 6 else whole
    names, headings = ([short(it, _PHONE_LETTERS) for it in each] for each in (names, headings))
    cuts = np.array_split(np.arange(len(headings)), -(-len(headings) // _PHONE_COLUMNS) or 1)
    blocks = [_Grid(names, headings, figures).block(cut) for cut in cuts]
    fits_a_phone = whole.width < PHONE_INCHES / _SMALLEST_SCALE

    def draw(figure: FigureBase) -> None:
        grids = blocks if is_narrow(figure) and not fits_a_phone else [whole]
        heights = [max(len(grid.names), 1) for grid in grids]
        panels = figure.subplots(len(grids), squeeze=False, height_ratios=heights)[:, 0]
        for grid, axes in zip(grids, panels, strict=True):
            grid.draw(axes)
        panels[-1].set_xlabel(meaning)

    phone_height = None if fits_a_phone else sum(block.height for block in blocks)
    return Chart(title, max(whole.width, 3.4), whole.height, draw, phone_height)


class _Grid(NamedTuple):
    """Cells under their headings. Sizes are in inches."""

    names: Sequence[str]
    headings: Sequence[str]
    figures: Floats
    cell: tuple[float, float] = _SMALL_CELL

    @property
    def slanted(self) -> float:
        """The length of the longest heading, if it is too long to lie flat; or else 0."""
        longest = _length(self.headings)
        return longest if longest > self.cell[0] else 0

    @property
    def width(self) -> float:
        return self.cell[0] * len(self.headings) + _length(self.names) + 0.4 + 0.5 * self.slanted

    @property
    def height(self) -> float:
        return self.cell[1] * len(self.names) + 0.7 + 0.65 * self.slanted

    def block(self, columns: Ints) -> "_Grid":
        """Some columns, without the rows of which nothing is known there."""
        rows = np.flatnonzero(~np.isnan(self.figures[:, columns, 0]).all(axis=1)).tolist()
        names, headings = [self.names[at] for at in rows], [self.headings[at] for at in columns]
        return _Grid(names, headings, self.figures[rows][:, columns])

    def draw(self, axes: Axes) -> None:
        down, across = self.figures.shape[:2]
        for row, column in np.ndindex(down, across):
            _cell(axes, column, row, *self.figures[row, column])
        for row, name in enumerate(self.names):
            label_row(axes, row, name)
        slant = {"rotation": 40, "rotation_mode": "anchor"} if self.slanted else {"ha": "center"}
        for column, heading in enumerate(self.headings):
            axes.text(column, -0.6, heading, slant, va="bottom")
        axes.set(xlim=(-0.5, max(across, 1) - 0.5), ylim=(max(down, 1) - 0.5, -0.5))
        axes.set(xticks=[], yticks=[], frame_on=False)
        if not is_narrow(axes.figure):  # There a fixed shape would push the names off the edge.
            axes.set_aspect(self.cell[1] / self.cell[0])


def _length(labels: Sequence[str]) -> float:
    return LETTER_INCHES * max(map(len, labels), default=0)


def _cell(axes: Axes, x: int, y: int, weight: float, low: float, high: float) -> None:
    paint = CARD if np.isnan(weight) else colour(weight, low, high)
    rim = RULE if np.isnan(weight) else "none"
    axes.add_patch(Rectangle((x - 0.48, y - 0.475), 0.96, 0.95, fc=paint, ec=rim, lw=0.6))
    if np.isnan(weight):
        axes.text(x, y, "?", ha="center", va="center", color=MUTED)
        return
    text = f"{weight:+z.2f}".replace("-", "−") + "?" * is_open(low, high)
    boldness = "bold" if low > 0 or high < 0 else "normal"
    place = x, y if np.isnan(low) else y - 0.1
    axes.text(*place, text, ha="center", va="center", weight=boldness, color=INK_ON_COLOUR)
    if not np.isnan(low):
        level, reach = y + 0.26, 0.4
        scale = [x - reach, x + reach, np.nan, x, x], [level, level, np.nan, y + 0.18, y + 0.34]
        axes.plot(*scale, color=INK_ON_COLOUR, lw=0.6, alpha=0.4)
        bar = x + reach * np.clip([low, high], -1, 1)
        axes.plot(bar, [level, level], color=INK_ON_COLOUR, lw=2.4, marker="o", ms=2.4, mew=0)
