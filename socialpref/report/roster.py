"""A line for every player, so that anyone can be looked up however many there are."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from socialpref.display.order import in_natural_order
from socialpref.display.wording import figure
from socialpref.inference import Fit
from socialpref.inference.results.figures import MOST_IN_A_GRID, among_players, weights_at
from socialpref.inference.results.spectrum import place_on_spectrum
from socialpref.inference.results.summary import weight_figure

_PASSIVE = {"favours": "favoured by", "opposes": "opposed by"}


def roster_of_players(fit: Fit) -> list[list[str]]:
    """Each player's stance, popularity and findings. Empty columns are left out."""
    cells: dict[tuple[str, str], list[str]] = defaultdict(list)
    for finding in fit.findings:
        cells[finding.player, finding.kind].append(finding.toward)
        cells[finding.toward, _PASSIVE[finding.kind]].append(finding.player)
    used = {column for _, column in cells}
    columns = [column for column in (*_PASSIVE, *_PASSIVE.values()) if column in used]
    popularity = {it.player: figure(it.effect, it.low, it.high) for it in fit.popularity}
    moves = np.zeros(len(fit.players), dtype=np.int64)
    np.maximum.at(moves, fit.pairs.source, fit.pairs.evidence)

    def row(name: str) -> Iterator[str]:
        yield from (name, f"{moves[fit.player_indices([name])[0]]:,}")
        if fit.stances:
            yield figure(*fit.stances[name]) if name in fit.stances else "unknown"
        if popularity:
            yield popularity.get(name, "")
        yield from (", ".join(cells[name, column]) for column in columns)

    header = ["player", "telling moves", *["stance"] * bool(fit.stances)]
    header += [*["popularity"] * bool(popularity), *columns]
    return [header, *([*row(name)] for name in in_natural_order(fit.players))]


def roster_of_weights(fit: Fit) -> list[list[str]]:
    """Each player's weights on the first columns; and, in a table, their place on the spectrum."""
    names, columns = in_natural_order(fit.players), fit.columns[:MOST_IN_A_GRID]
    players = fit.player_indices(names)
    figures = weights_at(fit, players[:, None], np.arange(len(columns))[None])
    places = () if among_players(fit) else place_on_spectrum(fit)
    labels = {place.player: place.label or "unclear" for place in places}
    rows = [
        [name, *(weight_figure(*cell) for cell in row), *([labels.get(name, "")] if labels else [])]
        for name, row in zip(names, figures.tolist(), strict=True)
    ]
    return [["player", *columns, *(["orientation"] if labels else [])], *rows]
