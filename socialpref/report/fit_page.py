"""The page of a fit."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.base.errors import InputError
from socialpref.inference import Fit
from socialpref.inference.data.roles import COPY
from socialpref.inference.results.figures import (
    MOST_IN_A_GRID,
    Pairs,
    among_players,
    in_display_order,
)
from socialpref.inference.results.listing import meanings_of
from socialpref.inference.results.notice import Standing, notes_that_are
from socialpref.inference.results.reading import doubts
from socialpref.inference.results.spectrum import place_on_spectrum
from socialpref.inference.results.summary import extent
from socialpref.report import deals, grounds, history, in_short, matrix_charts
from socialpref.report.chart import Chart
from socialpref.report.figures import SERIES
from socialpref.report.groups import groups_section
from socialpref.report.heat_map import heat_map
from socialpref.report.page import Moves, Page, Section
from socialpref.report.relations import in_order
from socialpref.report.roster import roster_of_players, roster_of_weights
from socialpref.report.spectrum_chart import spectrum
from socialpref.report.study import Study

_MOST_IN_AN_IMAGE = 1_000  # players or columns
_PANELS_OF_A_LEAGUE, _LINES_OF_A_LEAGUE = 6, 2
_MOST_POINTS = 20

_MATRIX = "How much each player weighs each score, scaled to unit length: blue for, red against."
_DOUBT = (
    " Colour fades with doubt. A bar is the 95% interval on a scale from −1 to +1, and a figure is"
    " bold where that excludes 0."
)
_UNKNOWN = " A question mark is a weight that no move tested."
_CENTRED = " The scores have a constant sum, so rows are centred and only differences count."
_DESCRIBES = " It describes the choices and claims nothing."
_OF_A_GAME = " Whoever blocks the leader has a negative weight on the player who most often leads."
_NO_FINDINGS = " These describe the moves, as the matrix does, and are not findings."
_LEAGUE = " These are the players of the first findings, and then those with the surest weights."
_SPECTRUM = (
    "The angle of a player's weights on their own score and on another's. Grey is where the"
    " interval is too wide for a label, or there is none."
)
_ROSTER = "In the order of their names. The browser's Find goes straight to one."
_EVIDENCE = (
    "The choices that weigh most for each. They were picked for that, so they illustrate it and do"
    " not test it; and poor play can look like kindness or spite."
)
_ONLY_THE_FIRST = (
    "These are the moves behind the first {} of {:,} findings. The command serve has those of every"
    " pair."
)
_ON_A_BOARD = " On a board, the move made is in the player's colour, and the other is dashed."


def fit_page(study: Study) -> Page:
    fit, ranked = study.fit, study.leanings
    if not len(fit.pairs.source):
        raise InputError("the fit has no weights to draw")
    facts = f"From {extent(fit)}, by {fit.estimator}."
    plot = _main_charts(fit, ranked, _in_focus(study, ranked))
    title = "What players care about" if fit.scoring is None else "Who cares about whom"
    if fit.sections.sides:
        return Page(
            "Who is on whose side", facts, plot, lambda: _of_sides(study, plot), study.files
        )
    return Page(title, facts, plot, lambda: list(_sections(study, ranked, plot)), study.files)


def _main_charts(fit: Fit, ranked: Pairs, players: Ints) -> list[Chart]:
    players, columns = in_display_order(fit, players)
    if among_players(fit):
        return [heat_map(fit, players, columns), matrix_charts.graph(fit)]
    if len(fit.players) > MOST_IN_A_GRID and _fits_an_image(fit):
        return [matrix_charts.whole_matrix(fit)]
    columns = _first_few(ranked.target.tolist(), len(fit.columns))
    return [heat_map(fit, players, columns)]


def _sections(study: Study, ranked: Pairs, main: list[Chart]) -> Iterator[Section]:
    fit = study.fit
    is_square, is_large = among_players(fit), len(fit.players) > MOST_IN_A_GRID
    lines = [*in_short.of_fit(fit), *in_short.of_partners(study), *in_short.left_out(fit)]
    yield Section("In short", points=[*lines, *doubts(fit)])
    yield groups_section(fit)
    yield replace(grounds.findings_table(fit), charts=main[1:] if fit.findings else ())
    yield from grounds.grounds(fit)
    about = _MATRIX + _DOUBT * (fit.pairs.has_intervals and (is_square or not is_large))
    about += _UNKNOWN * bool(np.isnan(fit.pairs.weight).any() or (is_large and is_square))
    about += _CENTRED * (fit.centred and is_square) + _DESCRIBES * is_square
    about += _OF_A_GAME * (is_square and fit.scoring is not None)
    about += _LEAGUE * (is_large and is_square)
    yield Section("The matrix", about, main[:1], points=notes_that_are(Standing.TRUST, fit.notices))
    if is_large:
        charts = [matrix_charts.surest_weights(fit, ranked)]
        if is_square and _fits_an_image(fit):
            charts.append(matrix_charts.whole_matrix(fit))
        about = "The surest weights of each sign" + ", and then every weight" * (len(charts) > 1)
        about += f".{_NO_FINDINGS if is_square else ''}"
        yield Section(f"Among all {len(fit.players):,} players", about, charts)
    yield _parameters(fit, _MOST_POINTS)
    if places := place_on_spectrum(fit):
        yield Section(
            "The orientation spectrum",
            _SPECTRUM + (_NO_FINDINGS if is_square else ""),
            [spectrum(places)],
        )
    yield from _over_time(study, ranked)
    shown = [Moves(each.title(), each.exhibits) for each in study.evidence]
    about = _EVIDENCE + ("" if fit.scoring is None else _ON_A_BOARD)
    if len(shown) < len(fit.findings):
        about = f"{_ONLY_THE_FIRST.format(len(shown), len(fit.findings))} {about}"
    yield Section("The evidence", about, evidence=shown)
    weights = () if is_large else roster_of_weights(fit)
    yield Section("The figures", table=weights, text=fit.summary(details=True))
    yield grounds.warnings(fit)
    if is_square:
        yield Section("Every player", _ROSTER, table=roster_of_players(fit), is_wordy=True)
    elif is_large:
        yield Section("Every player", _ROSTER, table=roster_of_weights(fit))


def _of_sides(study: Study, main: list[Chart]) -> list[Section]:
    fit = study.fit
    return [
        Section("In short", points=[*in_short.of_fit(fit), *in_short.left_out(fit)]),
        deals.drawn(study),
        Section("How partners play", _MATRIX + _DOUBT, main),
        _parameters(fit, len(fit.parameters)),
        deals.listed(fit),
        grounds.warnings(fit),
    ]


def _parameters(fit: Fit, most: int) -> Section:
    names = {name: f"{words} ({name})" for name, words in meanings_of(fit).items()}
    table = [["", "estimate", "standard error"]]
    for name, parameter in fit.parameters.items() if len(fit.parameters) <= most else ():
        figures = ("unknown" if np.isnan(number) else f"{number:.4g}" for number in parameter)
        table.append([names.get(name, name), *figures])
    return Section("The parameters", "These are not scaled to unit length.", table=table)


def _over_time(study: Study, ranked: Pairs) -> Iterator[Section]:
    fit = study.fit
    if len(fit.players) <= MOST_IN_A_GRID and len(fit.columns) <= len(SERIES):
        shown = {player: list(fit.columns) for player in fit.players}
    elif fit.findings:
        shown = defaultdict(list)
        for finding in in_order(fit.findings)[:_PANELS_OF_A_LEAGUE]:
            shown[finding.player].append(
                COPY if finding.toward == finding.player else finding.toward
            )
    else:
        shown = {
            fit.players[source]: [
                fit.columns[at]
                for at in ranked.target[ranked.source == source][:_LINES_OF_A_LEAGUE]
            ]
            for source in list(dict.fromkeys(ranked.source.tolist()))[:_PANELS_OF_A_LEAGUE]
        }
    if fit.sections.timeline:
        past = history.eras(fit.sections.timeline, fit.games)
    elif study.estimator is not None and fit.scoring is not None:  # A table's rows have no time.
        past = history.refitted(study.estimator, shown)
    else:
        return
    if shown and past.stretches:
        bands = " Bands are 95% intervals." * fit.pairs.has_intervals
        about = f"A panel has one player's weights. {past.about}{bands}"
        yield Section("The matrix over time", about, [history.history_chart(past, shown)])


def _in_focus(study: Study, ranked: Pairs) -> Ints:
    """Everyone; or, of many, those of the first findings and those with the surest weights."""
    fit = study.fit
    found = fit.player_indices([name for it in in_order(fit.findings) for name in it[:2]])
    ends = [ranked.source, ranked.target] if among_players(fit) else [ranked.source]
    surest = np.column_stack(ends).ravel()
    return _first_few([*found, *surest[surest < len(fit.players)].tolist()], len(fit.players))


def _first_few(preferred: list[int], count: int) -> Ints:
    if count <= MOST_IN_A_GRID:
        return np.arange(count)
    return np.array(list(dict.fromkeys([*preferred, *range(MOST_IN_A_GRID)]))[:MOST_IN_A_GRID])


def _fits_an_image(fit: Fit) -> bool:
    return max(len(fit.players), len(fit.columns)) <= _MOST_IN_AN_IMAGE
