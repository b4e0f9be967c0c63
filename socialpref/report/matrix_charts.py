"""A fit's matrix as specks, as a graph, and as a list of its surest weights."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import FigureBase
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from socialpref.base.arrays import Floats
from socialpref.display.heat_map import SCALE, shade
from socialpref.display.labels import short
from socialpref.display.order import in_natural_order
from socialpref.inference.data.roles import COPY
from socialpref.inference.results.figures import (
    MOST_IN_A_GRID,
    Pairs,
    among_players,
    in_display_order,
    weights_at,
)
from socialpref.inference.results.findings import Finding
from socialpref.inference.results.fit import Fit
from socialpref.report.chart import Chart, is_narrow
from socialpref.report.figures import FAVOURS, INK, LETTER_INCHES, MUTED, OPPOSES
from socialpref.report.intervals import Line, height_for, interval_chart, label_row
from socialpref.report.relations import in_order

_MOST_LINKS, _FEW_NODES = 24, 6
_MOST_LINES, _MOST_NAMES = 20, 48
_PHONE_LETTERS = 10
# Doubt fades into the page, where white would be the brightest speck of a dark theme.
_FADING = (SCALE[0], f"{SCALE[0]}90", "#99999920", f"{SCALE[-1]}90", SCALE[-1])
_DASHES = {"favours": "solid", "opposes": "dashed"}


def whole_matrix(fit: Fit) -> Chart:
    """A speck for each weight. A table's players are sorted by their last column."""
    shades = shade(fit.matrix, fit.low, fit.high)
    is_square = among_players(fit)
    rows, columns = in_display_order(fit, np.arange(len(shades)))
    rows = rows if is_square else np.argsort(-shades[:, -1])

    def draw(figure: FigureBase) -> None:
        axes = figure.subplots()
        colours = LinearSegmentedColormap.from_list("weights", _FADING).with_extremes(bad="none")
        known = np.where(np.isnan(fit.matrix), np.nan, shades)[np.ix_(rows, columns)]
        image = axes.imshow(
            known if is_square else known.T, colours, vmin=-1, vmax=1, interpolation="none"
        )
        figure.colorbar(image, shrink=0.7, label="weight, faded by doubt")
        axes.set(
            xticks=[],
            yticks=[],
            aspect="auto",
            xlabel=f"all {len(shades):,} players, one to a column",
        )
        if is_square:
            _name_the_axes(axes, [fit.players[at] for at in rows])
        axes.spines[:].set_visible(True)
        for at, name in enumerate(
            () if is_square or len(fit.columns) > _MOST_LINES else fit.columns
        ):
            label_row(axes, at, short(name))

    height = 6.2 if is_square else height_for(min(len(fit.columns), _MOST_LINES)) + 0.6
    return Chart("Every weight", 7.4, height, draw, 3.6 if is_square else height)


def _name_the_axes(axes: Axes, names: Sequence[str]) -> None:
    """Name as many of the players as there is room for, evenly spread."""
    step = -(-len(names) // (_MOST_LINES if is_narrow(axes.figure) else _MOST_NAMES))
    places = range(0, len(names), step)
    labels = [short(names[at], _PHONE_LETTERS) for at in places]
    axes.set_xticks(places, labels, rotation=90, size=7)
    axes.set_yticks(places, labels, size=7)
    named = "" if step == 1 else f"; 1 in {step:,} is named"
    axes.set(xlabel=f"whose score it is{named}", ylabel="who cares")


def graph(fit: Fit) -> Chart:
    """An arrow for each finding; the first, if there are many."""
    is_crowded = len(fit.players) > MOST_IN_A_GRID
    links = [
        link._replace(toward=f"copy of {link.player}") if link.toward == link.player else link
        for link in in_order(fit.findings)[:_MOST_LINKS]
    ]
    linked = dict.fromkeys(name for link in links for name in (link.player, link.toward))
    nodes = list(linked if is_crowded else dict.fromkeys([*in_natural_order(fit.players), *linked]))
    turns = np.pi / 2 - 2 * np.pi * (np.arange(len(nodes)) - 0.5) / max(len(nodes), 1)
    places = dict(zip(nodes, np.column_stack([np.cos(turns), np.sin(turns)]), strict=True))

    def draw(figure: FigureBase) -> None:
        axes = figure.subplots()
        is_tight = is_crowded or (is_narrow(figure) and len(nodes) > _FEW_NODES)
        for link in links:
            _arrow(axes, places[link.player], places[link.toward], link, is_crowded=is_tight)
        for node, (x, y) in places.items():
            name = short(node, _PHONE_LETTERS) if is_narrow(figure) else short(node)
            _node(axes, x, y, name, is_crowded=is_tight)
        if not links:
            nothing = "no finding" if fit.adjusted_for else "not tested"
            axes.text(0, 0, nothing, ha="center", va="center", color=MUTED)
        axes.set(xlim=(-1.1, 1.1), ylim=(-1.1, 1.1), aspect=1)
        axes.set_axis_off()
        _legend(figure)

    side = 6.4 if is_crowded else 3.6 if len(nodes) <= _FEW_NODES else 5
    longest = max((len(short(node)) for node in nodes), default=0)
    width = side + LETTER_INCHES * longest * (1 if is_crowded else 2)
    return Chart("Who favours and opposes whom", width, side, draw, 4.4 if width > 4.6 else None)


def surest_weights(fit: Fit, ranked: Pairs) -> Chart:
    sources, targets = ranked.source[:_MOST_LINES], ranked.target[:_MOST_LINES]
    figures = weights_at(fit, sources, targets)
    lines = [
        Line(pair_name(fit.players[source], fit.columns[target]), weight, low, high, tint(weight))
        for source, target, (weight, low, high) in zip(sources, targets, figures, strict=True)
    ]
    label = "weight, with 95% interval" if fit.pairs.has_intervals else "weight"
    return interval_chart("The surest weights", label, sorted(lines, key=lambda line: -line.value))


def pair_name(player: str, toward: str) -> str:
    return f"{short(player)} → {COPY if toward == player else short(toward)}"


def tint(weight: float) -> str:
    return FAVOURS if weight > 0 else OPPOSES


def _arrow(axes: Axes, start: Floats, end: Floats, link: Finding, *, is_crowded: bool) -> None:
    """Shaft and head are drawn apart, so that dashes leave the head whole."""
    bend, gap, head, thickest = (0.45, 4, 11, 2) if is_crowded else (0.16, 15, 21, 3.5)
    shared: dict[str, Any] = {
        "posA": tuple(start),
        "posB": tuple(end),
        "connectionstyle": f"arc3,rad={bend}",
        "color": tint(link.z),
        "shrinkA": gap,
    }
    shaft = FancyArrowPatch(arrowstyle="-", shrinkB=gap + head / 3, capstyle="butt", **shared)
    shaft.set(linewidth=0.6 + thickest * min(abs(link.effect), 1), linestyle=_DASHES[link.kind])
    axes.add_patch(shaft)
    axes.add_patch(
        FancyArrowPatch(arrowstyle="-|>", mutation_scale=head, shrinkB=gap, lw=0, **shared)
    )


def _node(axes: Axes, x: float, y: float, name: str, *, is_crowded: bool) -> None:
    axes.plot(x, y, "o", ms=5 if is_crowded else 13, color=INK)
    if is_crowded:
        lie = {"rotation": np.degrees(np.arctan2(y, x)) + 180 * (x < 0), "rotation_mode": "anchor"}
        lie |= {"ha": "right" if x < 0 else "left", "va": "center", "size": 8.5}
    else:
        lie = {"ha": _side(x, ("right", "center", "left")), "size": 10.5}
        lie["va"] = _side(y, ("top", "center", "bottom"))
    gap = 8 if is_crowded else 11
    axes.annotate(name, (x, y), (gap * x, gap * y), textcoords="offset points", **lie)


def _side(coordinate: float, alignments: Sequence[str]) -> str:
    return alignments[int(np.digitize(coordinate, (-0.2, 0.2)))]


def _legend(figure: FigureBase) -> None:
    keys = [
        Line2D([0, 1], [0, 0], color=FAVOURS, lw=2, label="favours"),
        Line2D([0, 1], [0, 0], color=OPPOSES, lw=2, ls="dashed", label="opposes"),
    ]
    figure.legend(handles=keys, loc="outside lower center", ncols=2)
