"""A line for every player, so that anyone can be looked up however many there are."""

import re
from collections.abc import Iterable

import numpy as np

from socialpref.inference import Fit
from socialpref.inference.results.figures import weights_at
from socialpref.inference.results.spectrum import place_on_spectrum
from socialpref.inference.results.summary import MOST_IN_A_GRID, figure


def in_natural_order(names: Iterable[str]) -> list[str]:
    """Whatever the case, and with P2 before P10."""

    def key(name: str) -> tuple[list[str], str]:
        parts = re.split("([0-9]+)", name.casefold())
        return [part.zfill(20) if part.isdigit() else part for part in parts], name

    return sorted(names, key=key)


def roster_of_table(fit: Fit) -> list[list[str]]:
    """Each player's weights on a table's columns, and their place on the spectrum."""
    names, columns = in_natural_order(fit.players), fit.columns[:MOST_IN_A_GRID]
    figures = weights_at(fit, fit.player_indices(names)[:, None], np.arange(len(columns))[None])
    labels = {place.player: place.label or "unclear" for place in place_on_spectrum(fit)}
    rows = [
        [name, *(figure(*cell) for cell in row), *([labels.get(name, "")] if labels else [])]
        for name, row in zip(names, figures.tolist(), strict=True)
    ]
    return [["player", *columns, *(["orientation"] if labels else [])], *rows]
