"""The page of a fit."""

from collections.abc import Iterator

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.base.errors import InputError
from socialpref.inference import Fit
from socialpref.inference.results.figures import Pairs
from socialpref.inference.results.reading import reading
from socialpref.inference.results.spectrum import place_on_spectrum
from socialpref.inference.results.summary import MOST_IN_A_GRID
from socialpref.report import deals, history, in_short, matrix_charts
from socialpref.report.figures import SERIES
from socialpref.report.page import Chart, Page, Section
from socialpref.report.roster import roster_of_table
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
_CENTRED = (
    " The scores have a constant sum, so rows are centred and only differences count: an arrow"
    " compares a weight with the player's mean weight on the others."
)
_LEAGUE = (
    " These are the players with the surest leanings. Among many weights some look clear by chance;"
    " to look for collusion, use fit --pairs, which allows for that."
)
_SPECTRUM = (
    "The angle of a player's weights on their own score and on another's. Grey is where the"
    " interval is too wide for a label, or there is none."
)
_ROSTER = "In the order of their names. The browser's Find goes straight to one."
_EVIDENCE = (
    "The choices that each weight explains best. They were picked for that, so they illustrate the"
    " estimate and do not test it; and poor play can look like kindness or spite. On a board, the"
    " move made is in the player's colour, and the other is dashed."
)


def fit_page(study: Study) -> Page:
    fit, ranked = study.fit, study.leanings
    if not len(fit.pairs.source):
        raise InputError("the fit has no weights to draw")
    facts = fit.summary().partition("\n")[0]
    plot = _main_charts(fit, ranked, _in_focus(study, ranked))
    title = "What players care about" if fit.scoring is None else "Who cares about whom"
    if "sides" in fit.details:
        return Page(
            "Who is on whose side", facts, plot, lambda: _of_sides(study, plot), study.files
        )
    return Page(title, facts, plot, lambda: list(_sections(study, ranked, plot)), study.files)


def _main_charts(fit: Fit, ranked: Pairs, players: Ints) -> list[Chart]:
    if fit.players == fit.columns:
        return [matrix_charts.heat_map(fit, players, players), matrix_charts.graph(fit, ranked)]
    if len(fit.players) > MOST_IN_A_GRID and _fits_an_image(fit):
        return [matrix_charts.whole_matrix(fit)]
    columns = _first_few(ranked.target.tolist(), len(fit.columns))
    return [matrix_charts.heat_map(fit, players, columns)]


def _sections(study: Study, ranked: Pairs, main: list[Chart]) -> Iterator[Section]:
    fit = study.fit
    is_square, is_large = fit.players == fit.columns, len(fit.players) > MOST_IN_A_GRID
    pairs = "; ".join(f"{one} and {other}" for one, other in study.flagged[:_MOST_POINTS])
    more = f"; and {len(study.flagged) - _MOST_POINTS:,} more" * (len(study.flagged) > _MOST_POINTS)
    lines = reading(fit) if is_square else in_short.of_table(fit)
    lines = [f"Flagged for favouring each other: {pairs}{more}."] if pairs else lines
    yield Section("In short", points=lines)
    about = _MATRIX + _DOUBT * (fit.pairs.has_intervals and (is_square or not is_large))
    about += _UNKNOWN * bool(np.isnan(fit.pairs.weight).any() or (is_large and is_square))
    about += _CENTRED * (fit.centred and is_square) + _LEAGUE * (is_large and is_square)
    yield Section("The matrix", about, main)
    if is_large:
        charts = [matrix_charts.surest_weights(fit, ranked)]
        if is_square and _fits_an_image(fit):
            charts.append(matrix_charts.whole_matrix(fit))
        about = "The surest weights of each sign" + ", and then every weight" * (len(charts) > 1)
        yield Section(f"Among all {len(fit.players):,} players", f"{about}.", charts)
    yield _parameters(fit, _MOST_POINTS)
    if places := place_on_spectrum(fit):
        yield Section("The orientation spectrum", _SPECTRUM, [spectrum(places)])
    yield from _over_time(study, ranked)
    yield Section("The evidence", _EVIDENCE, evidence=study.evidence)
    if is_large and not is_square:
        yield Section("Every player", _ROSTER, table=roster_of_table(fit))
    yield Section("The figures", text=fit.summary().partition("\n\n")[2])
    skipped = [f"Skipped {entry}" for entry in fit.skipped[:_MOST_POINTS]]
    if len(fit.skipped) > _MOST_POINTS:
        skipped.append(f"Skipped {len(fit.skipped) - _MOST_POINTS:,} more.")
    if fit.warnings or skipped:
        yield Section("Warnings", points=[*fit.warnings, *skipped])


def _of_sides(study: Study, main: list[Chart]) -> list[Section]:
    fit = study.fit
    return [
        Section("In short", points=deals.in_short(fit)),
        deals.drawn(study),
        Section("How partners play", _MATRIX + _DOUBT, main),
        _parameters(fit, len(fit.parameters)),
        deals.listed(fit),
        Section("Warnings", points=fit.warnings),
    ]


def _parameters(fit: Fit, most: int) -> Section:
    table = [["", "estimate", "standard error"]] + [
        [name, *("unknown" if np.isnan(number) else f"{number:.4g}" for number in parameter)]
        for name, parameter in (fit.parameters.items() if len(fit.parameters) <= most else ())
    ]
    return Section("The parameters", "These are not scaled to unit length.", table=table)


def _over_time(study: Study, ranked: Pairs) -> Iterator[Section]:
    fit = study.fit
    if len(fit.players) <= MOST_IN_A_GRID and len(fit.columns) <= len(SERIES):
        shown = {player: list(fit.columns) for player in fit.players}
    else:
        shown = {
            fit.players[source]: [
                fit.columns[at]
                for at in ranked.target[ranked.source == source][:_LINES_OF_A_LEAGUE]
            ]
            for source in list(dict.fromkeys(ranked.source.tolist()))[:_PANELS_OF_A_LEAGUE]
        }
    if fit.details.get("timeline"):
        past = history.eras(fit)
    elif study.estimator is not None and fit.scoring is not None:  # A table's rows have no time.
        past = history.refitted(study.estimator, shown)
    else:
        return
    if shown and past.stretches:
        bands = " Bands are 95% intervals." * fit.pairs.has_intervals
        about = f"A panel is one player's row. {past.about}{bands}"
        yield Section("The matrix over time", about, [history.history_chart(past, shown)])


def _in_focus(study: Study, ranked: Pairs) -> Ints:
    """Everyone; or, of many, those who were flagged and those with the surest leanings."""
    fit = study.fit
    flagged = fit.player_indices([name for pair in study.flagged for name in pair])
    ends = [ranked.source, ranked.target] if fit.players == fit.columns else [ranked.source]
    return _first_few([*flagged, *np.column_stack(ends).ravel().tolist()], len(fit.players))


def _first_few(preferred: list[int], count: int) -> Ints:
    if count <= MOST_IN_A_GRID:
        return np.arange(count)
    return np.array(list(dict.fromkeys([*preferred, *range(MOST_IN_A_GRID)]))[:MOST_IN_A_GRID])


def _fits_an_image(fit: Fit) -> bool:
    return max(len(fit.players), len(fit.columns)) <= _MOST_IN_AN_IMAGE
