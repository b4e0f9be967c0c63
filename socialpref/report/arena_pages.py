"""The pages of a tournament, an experiment and a comparison of estimators."""

import math
from collections.abc import Iterator, Sequence
from itertools import cycle, groupby

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.ticker import LogLocator, PercentFormatter

from socialpref.arena.experiments.lab import ExperimentResult, WinRate, further_columns, rates_table
from socialpref.arena.standings import Tournament, standings_table
from socialpref.comparison.advice import advice
from socialpref.comparison.figures import Performance
from socialpref.comparison.result import Comparison
from socialpref.comparison.summary import failures
from socialpref.display.labels import short
from socialpref.report import calibration, in_short
from socialpref.report.chart import Chart, is_narrow
from socialpref.report.figures import ACCENT, MARKERS, MUTED, SERIES
from socialpref.report.intervals import Line, draw_intervals, height_for, phone_height_for
from socialpref.report.page import Page, Section

_LONGEST_SPEC = 44
_MOST_AGENTS = 40  # in a chart
_MOST_FAILURES = 20
_NOTHING = (math.nan,) * 3
_METRICS = {
    "loglik": "held-out log likelihood\n(higher is better)",
    "accuracy": "next-move accuracy\n(higher is better)",
    "angle": "degrees from the true rows\n(lower is better)",
    "coverage": "coverage of 95% intervals\n(near the line is better)",
}


def tournament_page(result: Tournament) -> Page:
    standings = sorted(result.standings, key=lambda row: -row.wins / max(row.games, 1))
    lines = [Line(_spec(row.agent), row.rate, row.low, row.high) for row in standings]
    title = f"Win rates of the best {_MOST_AGENTS}" if len(lines) > _MOST_AGENTS else "Win rates"
    rates = _shares(title, "games won, with 95% interval", lines[:_MOST_AGENTS])
    table = standings_table(standings)
    early = "The match stopped at a clear difference. The intervals allow for that."
    sections = [
        Section("In short", points=[*in_short.of_tournament(result)]),
        Section(title, early if result.stopped_early else "", [rates], table),
    ]
    first = result.standings[0].agent
    leads = [
        Line(
            f"over {_spec(row.other)}", row.difference, row.low, row.high, _tint(row.low, row.high)
        )
        for row in result.differences
        if row.agent == first
    ]
    if leads:
        about = "Its win rate less each other agent's, paired by round. Grey may be chance."
        chart = _shares("Lead", "lead, with 95% interval", leads)
        sections.append(Section(f"The lead of {first}", about, [chart]))
    if result.failures:
        points = [
            f"Game {each.game}, move {each.move}: {each.agent}: {each.message}"
            for each in result.failures[:_MOST_FAILURES]
        ]
        about = f"{len(result.failures):,} in all. Each is that agent's loss."
        sections.append(Section("Games that an agent broke off", about, points=points))
    facts = (
        f"{result.games:,} games with seed {result.seed}: "
        f"{result.draws:,} drawn, {result.capped:,} at the move limit"
    )
    return Page(f"A tournament of {result.game}", facts, [rates], lambda: sections)


def experiment_page(result: ExperimentResult) -> Page:
    lines, rows = [], {}
    for group, members in groupby(result.rows, lambda row: row.group):
        lines.append(Line(_spec(group), *_NOTHING, is_heading=True))
        for row in members:
            rows[len(lines)] = row
            lines.append(Line(_spec(row.label), row.rate, row.low, row.high))
    # Leads are differences, so they do not belong on the scale of win rates.
    beside = {
        key.replace("_", " "): shares
        for key in further_columns(result.rows)
        if not key.startswith("lead") and (shares := _shares_of(rows, key))
    }
    chart = _shares(result.title, "games won, with 95% interval", lines, beside)
    table = [
        [group and f"{group}: {label}", *rest] for group, label, *rest in rates_table(result.rows)
    ]
    sections = [
        Section("In short", points=[*in_short.of_experiment(result)]),
        Section("Win rates", charts=[chart]),
        Section("The figures", table=table),
        Section("How it was run", points=result.notes),
    ]
    return Page(result.title, f"The experiment {result.name}", [chart], lambda: sections)


def comparison_page(result: Comparison) -> Page:
    if result.claims:
        return _claims_page(result)
    rows = [row for row in result.rows if not row.error]
    metrics = [name for name in _METRICS if any(getattr(row, name) for row in rows)]
    count = len(metrics) or 1

    def draw(figure: FigureBase) -> None:
        across = 1 if is_narrow(figure) else min(count, 2)
        panels = figure.subplots(-(-count // across), across, squeeze=False)
        for at, (axes, name) in enumerate(zip(panels.flat, metrics, strict=False)):
            lines = [
                Line(_spec(row.estimator), *getattr(row, name) or _NOTHING)._replace(
                    colour=ACCENT if index < len(rows) - len(result.baselines) else MUTED
                )
                for index, row in enumerate(rows)
            ]
            draw_intervals(axes, lines, labelled=at % across == 0)
            axes.set_xlabel(_METRICS[name])
            axes.locator_params(axis="x", nbins=4)
            if name in ("accuracy", "coverage"):
                axes.xaxis.set_major_formatter(PercentFormatter(1))
            if name == "coverage":
                axes.axvline(0.95, color=MUTED, lw=0.8)
        for axes in panels.flat[len(metrics) :]:
            axes.set_axis_off()

    heights = -(-count // 2) * height_for(len(rows)), count * phone_height_for(len(rows))
    plot = [Chart("Estimators side by side", 9, heights[0], draw, heights[1])]
    about = (
        "Lines are 95% intervals, and baselines are grey. The figures below pair the differences."
    )
    sections = [
        Section("In short", points=[*advice(result.estimators, result)]),
        Section("Side by side", about, plot[:1]),
    ]
    if curved := [row for row in result.estimators if len(row.curve) > 1]:
        title, height = "Learning as the moves come in", 3.6 + 0.2 * len(curved)
        plot.append(Chart(title, 6.5, height, lambda it: _curves(it.subplots(), curved), height))
        sections.append(Section(title, charts=plot[1:]))
    if naming := [row for row in result.estimators if row.sides]:
        plot.append(chart := calibration.calibration_chart(naming))
        sections.append(Section(chart.title, calibration.ABOUT, [chart]))
    sections += _figures(result)
    return Page("Estimators compared", result.description, plot, lambda: sections)


def _claims_page(result: Comparison) -> Page:
    lines: list[Line] = []
    for source, claim in dict.fromkeys((rate.source, rate.claim) for rate in result.claims):
        lines.append(Line(_spec(f"{claim} ({source})"), *_NOTHING, is_heading=True))
        lines += [
            Line(f"{rate.styles}, {rate.games:,} games", *rate.share)
            for rate in result.claims
            if (rate.source, rate.claim) == (source, claim)
        ]
    chart = _shares("Claims", "share of tables, with 95% interval", lines)
    sections = [Section("How often each claim was made", charts=[chart]), *_figures(result)]
    return Page("False and true findings", result.description, [chart], lambda: sections)


def _figures(result: Comparison) -> Iterator[Section]:
    for title, hint, rows, labels in result.tables():
        table = [[": ".join(filter(None, row[:labels])), *row[labels:]] for row in rows]
        yield Section(title, hint and f"{hint[0].upper()}{hint[1:]}.", table=table)
    yield Section("Notes", points=[*failures(result.rows), *result.notes])


def _curves(axes: Axes, rows: Sequence[Performance]) -> None:
    keys = []
    for row, tint, marker in zip(rows, cycle(SERIES), cycle(MARKERS), strict=False):
        moves, angle, low, high = np.transpose([(point.moves, *point.angle) for point in row.curve])
        axes.fill_between(moves, low, high, color=tint, alpha=0.15, lw=0)
        keys += axes.plot(moves, angle, marker=marker, color=tint, ms=5)
    axes.set(xscale="log", xlabel="moves seen", ylabel="degrees from the true rows", ylim=(0, None))
    axes.xaxis.set_major_locator(LogLocator(base=2, numticks=6))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.minorticks_off()
    axes.grid()
    axes.figure.legend(keys, [_spec(row.estimator) for row in rows], loc="outside lower center")


def _shares(
    title: str,
    meaning: str,
    lines: Sequence[Line],
    beside: dict[str, dict[int, float]] | None = None,
) -> Chart:
    """``beside`` holds further shares to mark, by name and then by line."""

    def draw(figure: FigureBase) -> None:
        axes = figure.subplots()
        draw_intervals(axes, lines)
        axes.axvline(0, color=MUTED, lw=0.8)
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.set_xlabel(meaning)
        styles = zip(cycle(SERIES[1:]), cycle(MARKERS[1:]), strict=False)
        for (name, shares), (tint, marker) in zip((beside or {}).items(), styles, strict=False):
            axes.plot([*shares.values()], [*shares], marker, color=tint, mfc="none", label=name)
        if beside:
            figure.legend(loc="outside lower center", ncols=1 if is_narrow(figure) else len(beside))

    return Chart(title, 8, height_for(len(lines)), draw, phone_height_for(len(lines)))


def _shares_of(rows: dict[int, WinRate], key: str) -> dict[int, float]:
    return {at: share for at, row in rows.items() if isinstance(share := row.more.get(key), float)}


def _spec(name: str) -> str:
    return short(name, _LONGEST_SPEC)


def _tint(low: float, high: float) -> str:
    return ACCENT if low > 0 or high < 0 else MUTED
