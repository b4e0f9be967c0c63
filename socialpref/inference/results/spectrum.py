"""The orientation spectrum: the angle of the weights on self and on another, in eight sectors."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.display.wording import some
from socialpref.inference.data.roles import OTHER, Role
from socialpref.inference.results.figures import (
    Figures,
    Pairs,
    among_players,
    columns_with,
    own_columns,
    weights_at,
)

# Centred on 0°, 45°, 90° and so on.
SECTORS = (
    "individualist",
    "cooperative",
    "altruist",
    "martyr",
    "masochist",
    "sadomasochist",
    "aggressive",
    "competitive",
)
_NEIGHBOURS = zip(SECTORS, (*SECTORS[1:], SECTORS[0]), strict=True)
LABELS = (*SECTORS, *map(" or ".join, _NEIGHBOURS), None)
_SECTOR_DEGREES = 360 / len(SECTORS)
_MOST_SECTORS = 2  # in a label; an interval that spans more says too little to be put in words


class Placement(NamedTuple):
    """Where a player stands toward another, in degrees.

    Attributes:
        low, high: The ends of the angle's interval, NaN if it could be anything.
        label: The sector that holds the whole interval; two of them, joined by "or"; or None.
    """

    player: str
    toward: str
    angle: float
    low: float
    high: float
    label: str | None


def place_on_spectrum(fit: Figures) -> list[Placement]:
    """Each player's place toward each other whom they met. Centred rows have no angle."""
    at, angle, low, high = _angles(fit.pairs, _Selves.of(fit))
    names = (
        [fit.players[source] for source in fit.pairs.source[at].tolist()],
        [fit.columns[target] for target in fit.pairs.target[at].tolist()],
    )
    labels = [LABELS[index] for index in _labels(low, high).tolist()]
    return [*map(Placement, *names, angle.tolist(), low.tolist(), high.tolist(), labels)]


def labelled_blocks(fit: Figures) -> Iterator[tuple[Pairs, Ints]]:
    """Yield the fit's pairs in blocks, with each one's index into ``LABELS``."""
    selves = _Selves.of(fit)
    for pairs in fit.pairs.in_blocks():
        at, _, low, high = _angles(pairs, selves)
        labels = np.full(len(pairs.source), -1)
        labels[at] = _labels(low, high)
        yield pairs, labels


def describe(fit: Figures, most_players: int) -> list[str]:
    """The labels that the intervals allow: by name, or as counts if the players are many.

    There are none toward named players, where a label would read as a finding.
    """
    if among_players(fit):
        return []
    title = "On the orientation spectrum, as far as the intervals allow:"
    if len(fit.players) > most_players:
        labels = (LABELS[index] for _, block in labelled_blocks(fit) for index in block.tolist())
        counts = Counter(filter(None, labels))
        tally = [*counts.most_common(), ("unclear", len(fit.players) - counts.total())]
        listed = ", ".join(f"{count:,} {label}" for label, count in tally if count)
        return [title, f"  {listed}"] if counts else []
    towards: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for place in place_on_spectrum(fit):
        if place.label:
            towards[place.player][place.label].append(place.toward)
    lines = []
    for player, labelled in towards.items():
        clauses = (
            label if whom == [OTHER] else f"{label} toward {some(whom)}"
            for label, whom in labelled.items()
        )
        lines.append(f"  {player}: {'; '.join(clauses)}")
    return [title, *lines] if lines else []


class _Selves(NamedTuple):
    """What the angles of a fit are measured from.

    Attributes:
        column: For each player, the column of their own score.
        figures: Their weight on it, and its interval's ends: ``(3, players)``.
        is_other: For each column, whether a weight on it can have an angle.
    """

    column: Ints
    figures: Floats
    is_other: Bools

    @classmethod
    def of(cls, fit: Figures) -> Self:
        own, is_other = own_columns(fit), np.full(len(fit.columns), among_players(fit))
        is_other[columns_with(fit, Role.OTHERS)[:1]] = True
        figures = weights_at(fit, np.arange(len(fit.players)), own).T
        return cls(own, figures, is_other & (not fit.centred))


def _angles(pairs: Pairs, own: _Selves) -> tuple[Ints, Floats, Floats, Floats]:
    """The pairs that have an angle, and each one's with its interval.

    The interval holds every direction in the box that the two weights' own intervals span.
    """
    wanted = own.is_other[pairs.target] & (pairs.target != own.column[pairs.source])
    at = np.flatnonzero(wanted & ~np.isnan(own.figures[0, pairs.source] + pairs.weight))
    selves = own.figures[:, pairs.source[at]]
    others = np.array([pairs.weight[at], pairs.low[at], pairs.high[at]])

    angle = np.degrees(np.arctan2(others[0], selves[0]))
    corners = np.degrees(np.arctan2(others[[1, 1, 2, 2]], selves[[1, 2, 1, 2]]))
    turns = (corners - angle + 180) % 360 - 180
    holds_zero = (selves[1] * selves[2] <= 0) & (others[1] * others[2] <= 0)
    low, high = (np.where(holds_zero, np.nan, angle + end) for end in (turns.min(0), turns.max(0)))
    return at, angle, low, high


def _labels(low: Floats, high: Floats) -> Ints:
    """Index ``LABELS`` by the intervals of some angles."""
    first, last = (np.floor(end / _SECTOR_DEGREES + 0.5) for end in (low, high))
    clear = last - first < _MOST_SECTORS
    count = len(SECTORS)
    return np.where(clear, first % count + count * (last - first), -1).astype(np.int64)
