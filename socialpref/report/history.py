"""The matrix over time: the eras that an estimator found, or else its fits of parts of the log."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.ticker import MaxNLocator
from sklearn.base import clone

from socialpref.base.errors import InputError
from socialpref.display.labels import short
from socialpref.inference import Estimator
from socialpref.inference.data.shards import SAMPLE_SIZE
from socialpref.inference.results.figures import weights_at
from socialpref.inference.results.sections import Era, Moment
from socialpref.report.chart import Chart, is_narrow
from socialpref.report.figures import MARKERS, MUTED, SERIES

_PERIODS = 8
_GAMES_FOR_PERIODS = 16  # With fewer, a period would hold too little to be fitted alone.


class Stretch(NamedTuple):
    """A weight over a span of time."""

    start: float
    end: float
    weight: float
    low: float
    high: float


class History(NamedTuple):
    """``stretches`` are by player and column. ``about`` says how they were found."""

    unit: str
    about: str
    stretches: Mapping[tuple[str, str], list[Stretch]]


def eras(timeline: Sequence[Era], games: int) -> History:
    """From the ``timeline`` of a fit that follows change."""
    longest, is_long = max(era.end.move for era in timeline), games > 1

    def time(moment: Moment) -> float:
        share = min(moment.move / longest, 1)
        return moment.game - 1 + share if is_long else moment.move

    stretches = defaultdict(list)
    for era in timeline:
        for column, weight in era.weight.items():
            ends = era.low.get(column, np.nan), era.high.get(column, np.nan)
            stretch = Stretch(time(era.start), time(era.end), weight, *ends)
            stretches[era.player, column].append(stretch)
    about = "A step is where the estimator found that a player changed."
    return History("game" if is_long else "move", about, stretches)


def refitted(estimator: Estimator, shown: Mapping[str, Sequence[str]]) -> History:
    """Fit periods of the log, for some players' weights on some columns."""
    fit, data = estimator.result_, estimator.fitting_.problem.data
    is_long = fit.games >= _GAMES_FOR_PERIODS
    is_shown = np.isin(fit.player_indices(data.players), fit.player_indices(list(shown)))
    if is_long:
        choices = data.drawn(SAMPLE_SIZE, among=np.flatnonzero(is_shown))
        times, last = choices.game, max(choices.game.max(initial=0), data.sample.game.max())
    else:
        choices, times, last = data.whole(), np.arange(len(data)), len(data) - 1
    cuts = np.unique(np.linspace(0, last + 1, _PERIODS + 1).round())
    stretches = defaultdict(list)
    for start, end in pairwise(cuts):
        wanted = (times >= start * is_long) & (times < end) & is_shown[choices.player]
        if not (wanted & choices.is_free).any():
            continue
        try:
            part = clone(estimator).partial_fit(choices[wanted]).estimate_
        except InputError:  # A period may hold too little for this estimator.
            continue
        for player, columns in shown.items():
            figures = weights_at(part, part.player_indices([player]), part.column_indices(columns))
            for column, weight in zip(columns, figures, strict=True):
                stretches[player, column].append(Stretch(start, end, *weight))
    if is_long:
        how = ", from a sample of its moves" * (len(choices) < int(data.decisions[is_shown].sum()))
        return History("game", f"Each period of the log is fitted on its own{how}.", stretches)
    return History("move", "Each step is the fit of all the moves up to its end.", stretches)


def history_chart(history: History, shown: Mapping[str, Sequence[str]]) -> Chart:
    """A panel for each player in ``shown``, with a line for each of their columns.

    If the players' columns differ, no legend could serve them all, so each line gets a panel.
    """
    columns = list(dict.fromkeys(column for each in shown.values() for column in each))
    has_legend = all(list(own) == columns for own in shown.values())
    panels = [(short(player), player, own) for player, own in shown.items()]
    if not has_legend:
        panels = [
            (f"{short(player, 14)} → {short(column, 14)}", player, [column])
            for player, own in shown.items()
            for column in own
        ]
    wide = min(len(panels), 3 if len(panels) > 4 else 2)

    def draw(figure: FigureBase) -> None:
        across = 1 if is_narrow(figure) else wide
        down = -(-len(panels) // across)
        grid = figure.subplots(down, across, sharex=True, sharey=True, squeeze=False)
        for axes, (title, player, own) in zip(grid.flat, panels, strict=False):
            keys = [
                _steps(axes, history.stretches.get((player, column), []), series)
                for series, column in enumerate(own)
            ]
            axes.axhline(0, color=MUTED, lw=0.6)
            axes.set(title=title, ylim=(-1.05, 1.05), yticks=[-1, 0, 1])
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        for axes in grid.flat[len(panels) :]:
            axes.set_axis_off()
        for axes in grid[-1]:
            axes.set_xlabel(history.unit)
        if has_legend:
            labels = [f"on {short(column, 18)}" for column in columns]
            figure.legend(keys, labels, loc="outside upper center", ncols=2 * min(across, 2))

    height = 2 * -(-len(panels) // wide) + 0.6
    return Chart("The matrix over time", 9, height, draw, 1.5 * len(panels) + 0.9)


def _steps(axes: Axes, stretches: Sequence[Stretch], series: int) -> Any:
    start, end, weight, low, high = np.reshape(stretches, (-1, len(Stretch._fields))).T
    times, tint = np.column_stack([start, end]).ravel(), SERIES[series]
    axes.fill_between(times, low.repeat(2), high.repeat(2), color=tint, alpha=0.16, lw=0)
    axes.plot(times, weight.repeat(2), color=tint, lw=1.6)
    return axes.plot((start + end) / 2, weight, MARKERS[series], color=tint, ms=4.5)[0]
