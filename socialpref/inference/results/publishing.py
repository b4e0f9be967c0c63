"""A fit as a table for a paper: tidy CSV, or LaTeX."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr, stdtr

from socialpref.base.confidence import Z_95, t_95
from socialpref.base.text import inert_cell, printable
from socialpref.inference.results.figures import Figures, among_players
from socialpref.inference.results.hypotheses import clusters
from socialpref.inference.results.parameters import Label, Parameter, Scale

_ON_ERRORS = "model_errors", "clustered_errors"  # codes of notices
_MOST_LOG_FACTOR = 50
_STARS = (0.01, 0.05, 0.1)
_MOST_ON_A_PAGE = 40  # lines
_GREEK = re.compile(r"\b(alpha|beta|gamma|delta|sigma|rho)\b")
_LATEX = str.maketrans(
    {letter: f"\\{letter}" for letter in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "]": "{]}", "*": "{*}"}
)


class Line(NamedTuple):
    """One figure, with its 95% interval and the p of its being 0."""

    player: str
    partner: str
    parameter: str
    estimate: float
    se: float = math.nan
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan


def _inference(label: Label, parameter: Parameter, fit: Figures) -> tuple[float, float, float]:
    """Find the interval and p. A parameter's scale keeps its interval in range."""
    count, scale = clusters(fit), label.scale
    (value, error), critical = parameter, t_95(count) if count > 1 else Z_95
    if not error > 0:
        return math.nan, math.nan, math.nan
    if scale is Scale.POSITIVE and value > 0 and fit.sections.population is not None:
        factor = math.exp(min(critical * error / value, _MOST_LOG_FACTOR))
        return value / factor, value * factor, math.nan
    back: Callable[[float], float] = float
    least, most = scale.limits if scale.limits[0] <= value <= scale.limits[1] else Scale.REAL.limits
    if scale is Scale.CORRELATION and abs(value) < 1:  # Fisher's transformation
        value, error, back = math.atanh(value), error / (1 - value**2), math.tanh
    z = -abs(value) / error
    p = 2 * float(stdtr(count - 1, z) if count > 1 else ndtr(z))
    low, high = back(value - critical * error), back(value + critical * error)
    return max(low, least), min(high, most), p if scale.can_be_zero else math.nan


def _parameter_lines(fit: Figures) -> Iterator[Line]:
    """List the shared parameters, and each player's own."""
    for label, parameter in fit.parameter_table.items():
        name = label._replace(owner="").name
        yield Line(label.owner, "", name, *parameter, *_inference(label, parameter, fit))
    for name in ("type", "type_probability", "slip"):
        for player, value in zip(fit.players, fit.traits.get(name, ()), strict=False):
            yield Line(player, "", name, float(value))


def _weight_columns(
    fit: Figures, as_cell: Callable[[str], str], unknown: Any
) -> Iterator[list[Any]]:
    """Yield the weights on named people in blocks, each as the columns of some ``Line``s."""
    if fit.parameters and not among_players(fit):
        return
    players, columns = (
        np.array([*map(as_cell, names)], dtype=object) for names in (fit.players, fit.columns)
    )
    for pairs in fit.pairs.in_blocks():
        weight, low, high = (
            np.where(np.isnan(each), np.array(unknown, dtype=object), each).tolist()
            for each in (pairs.weight, pairs.low, pairs.high)
        )
        kind, blank = ["weight"] * len(weight), [unknown] * len(weight)
        yield [players[pairs.source], columns[pairs.target], kind, weight, blank, low, high, blank]


def lines(fit: Figures) -> Iterator[Line]:
    """List the parameters, and any weights on named people."""
    yield from _parameter_lines(fit)
    for block in _weight_columns(fit, str, math.nan):
        yield from map(Line, *block)


def to_csv(fits: Sequence[Figures]) -> Iterator[str]:
    """Write a tidy table in pieces. A first column names any of several games or estimators."""
    by_game = [fit.sections.source for fit in fits if fit.sections.source is not None]
    labels = by_game or ([fit.estimator for fit in fits] if fits[1:] else [])
    fields = [
        *Line._fields,
        *(["category"] if any(fit.sections.slider for fit in fits) else []),
    ]
    yield _csv_text([["game" if by_game else "estimator"] * bool(labels) + fields])
    for at, fit in enumerate(fits):
        label = [*map(inert_cell, labels[at : at + 1])]
        yield _csv_text(label + _cells(line, len(fields)) for line in _parameter_lines(fit))
        for block in _weight_columns(fit, inert_cell, ""):
            columns = [*map(repeat, label), *block, repeat("")][: len(label) + len(fields)]
            yield _csv_text(zip(*columns, strict=False))
        tests = [
            Line("", "", f"test: {each.hypothesis}", each.estimate, each.se, p=each.p)
            for each in fit.sections.tests or ()
        ]
        yield _csv_text(label + _cells(row, len(fields)) for row in (*tests, *_slider_rows(fit)))


def _cells(row: Sequence[Any], width: int) -> list[Any]:
    """Make a row's text inert, leave its unknown figures blank, and fill it out to ``width``."""
    cells = (inert_cell(it) if isinstance(it, str) else it if it == it else "" for it in row)
    return [*cells, *[""] * (width - len(row))]


def _csv_text(rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _slider_rows(fit: Figures) -> list[tuple[Any, ...]]:
    """Each player's angle on the SVO slider, followed by its category."""
    return [
        (*Line(player, "", "slider_angle", score.angle), score.label)
        for player, score in (fit.sections.slider or {}).items()
    ]


def to_latex(fits: Sequence[Figures]) -> str:
    """Write a column for each fit's shared parameters, or else a line for each player."""
    figures = [[*lines(fit)] for fit in fits]
    shared = [{line.parameter: line for line in each if not line.player} for each in figures]
    if fits[1:] and (fits[0].sections.source or not all(shared)):
        return "\n".join(to_latex([fit]) for fit in fits)
    if all(shared):
        head, body = ["", *(f"({at + 1})" for at in range(len(fits)))], _by_parameter(shared)
        body += [[r"\midrule"], *_totals(fits)]
    else:
        head, body = _by_player([line for line in figures[0] if line.player])
    kind = "tabular" if len(body) <= _MOST_ON_A_PAGE else "longtable"
    about = [
        f"({at + 1}) {fit.estimator} {fit.sections.source or ''}".strip()
        for at, fit in enumerate(fits)
    ]
    about += [str(notice) for notice in fits[0].notices if notice.code in _ON_ERRORS]
    about += [*map(str, fits[0].sections.tests or ()), *(w for fit in fits for w in fit.warnings)]
    rows = [head, [r"\midrule"], *body]
    written = [
        rf"% Needs \usepackage{{booktabs{',longtable' if kind == 'longtable' else ''}}}.",
        "% Standard errors are in parentheses. * p < 0.1, ** p < 0.05, *** p < 0.01.",
        *(f"% {printable(line)}" for line in about),
        rf"\begin{{{kind}}}{{l{'c' * (len(head) - 1)}}}",
        r"\toprule",
        *(" & ".join(row) + r" \\" if row[1:] else row[0] for row in rows),
        r"\bottomrule",
        rf"\end{{{kind}}}",
    ]
    return "\n".join(written) + "\n"


# By a file's suffix, what gives its text in pieces.
WRITERS: dict[str, Callable[[Sequence[Figures]], Iterable[str]]] = {
    ".csv": to_csv,
    ".tex": lambda fits: [to_latex(fits)],
}


def _by_parameter(shared: list[dict[str, Line]]) -> list[list[str]]:
    names = dict.fromkeys(name for each in shared for name in each)
    return [
        [_name(name), *(_cell(each[name]) if name in each else "" for each in shared)]
        for name in names
    ]


def _totals(fits: Sequence[Figures]) -> Iterator[list[str]]:
    yield ["Decisions", *(f"{fit.decisions:,}" for fit in fits)]
    if any(len(fit.players) > 1 for fit in fits):
        yield ["People", *(f"{len(fit.players):,}" if fit.players[1:] else "" for fit in fits)]
    if any(map(clusters, fits)):
        yield ["Clusters", *(f"{clusters(fit):,}" if clusters(fit) else "" for fit in fits)]
    if any(fit.loglik for fit in fits):
        yield ["Log likelihood", *(f"${fit.loglik:.2f}$" if fit.loglik else "" for fit in fits)]
    against = 0
    for test in fits[0].sections.tests or ():
        against += test.method != "Wald"
        title = _name(test.hypothesis) if test.method == "Wald" else f"LR against ({against + 1})"
        if not math.isnan(test.p):
            p = "$<0.001$" if test.p < 0.001 else f"${test.p:.3f}$"
            yield [f"$p$, {title}", p, *[""] * (len(fits) - 1)]


def _by_player(figures: list[Line]) -> tuple[list[str], list[list[str]]]:
    if weights := [line for line in figures if line.partner and not math.isnan(line.estimate)]:
        rows = [
            [
                _text(w.player),
                _text(w.partner),
                f"${w.estimate:z.2f}$",
                "" if math.isnan(w.low) else f"$[{w.low:z.2f}, {w.high:z.2f}]$",
            ]
            for w in weights
        ]
        return ["From", "To", "Weight", r"95\% interval"], rows
    players: dict[str, dict[str, str]] = {}
    for line in figures:
        players.setdefault(line.player, {})[line.parameter] = _cell(line)
    names = dict.fromkeys(line.parameter for line in figures)
    rows = [[_text(who), *(own.get(name, "") for name in names)] for who, own in players.items()]
    return ["Player", *map(_name, names)], rows


def _cell(line: Line) -> str:
    """Show an estimate to three places, or to as many more as give its error two digits."""
    if math.isnan(line.estimate):
        return "--"
    places = min(max(3, 1 - math.floor(math.log10(line.se))), 12) if 0 < line.se < 1 else 3
    stars = "*" * sum(line.p < level for level in _STARS)
    figure = f"${line.estimate:z.{places}f}" + (f"^{{{stars}}}$" if stars else "$")
    return figure if math.isnan(line.se) else f"{figure} $({line.se:.{places}f})$"


def _name(parameter: str) -> str:
    return _GREEK.sub(r"$\\\1$", _text(parameter))


def _text(text: str) -> str:
    return printable(text).translate(_LATEX)
