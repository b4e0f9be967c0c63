"""The orientation spectrum: the angle of the weights on self and on another, in eight sectors."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.display.wording import some
from socialpref.inference.data.roles import OTHER, Role
from socialpref.inference.results.figures import Figures, among_players, columns_with, own_columns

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
    at, angle, low, high = _angles(fit)
    names = (
        [fit.players[source] for source in fit.pairs.source[at].tolist()],
        [fit.columns[target] for target in fit.pairs.target[at].tolist()],
    )
    return [
        *map(Placement, *names, angle.tolist(), low.tolist(), high.tolist(), _labels(low, high))
    ]


def pair_labels(fit: Figures) -> list[str | None]:
    """A label, or None, for each of the fit's pairs."""
    at, _, low, high = _angles(fit)
    labels = np.full(len(fit.pairs.source), None)
    labels[at] = _labels(low, high)
    return list(labels)


def describe(fit: Figures, most_players: int) -> list[str]:
    """The labels that the intervals allow: by name, or as counts if the players are many.

    There are none toward named players, where a label would read as a finding.
    """
    if among_players(fit):
        return []
    title = "On the orientation spectrum, as far as the intervals allow:"
    if len(fit.players) > most_players:
        counts = Counter(filter(None, pair_labels(fit)))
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


def _angles(fit: Figures) -> tuple[Ints, Floats, Floats, Floats]:
    """The pairs that have an angle, and each one's with its interval.

    The interval holds every direction in the box that the two weights' own intervals span.
    """
    pairs = fit.pairs
    own = own_columns(fit)[pairs.source]
    is_other = np.isin(pairs.target, columns_with(fit, Role.OTHERS)[:1])
    wanted = pairs.target != own if among_players(fit) else is_other
    figures = pairs.weight, pairs.low, pairs.high
    selves = np.array([fit.look_up(figure, pairs.source, own) for figure in figures])
    at = np.flatnonzero(wanted & ~np.isnan(selves[0] + pairs.weight) & (not fit.centred))
    selves, others = selves[:, at], np.array(figures)[:, at]

    angle = np.degrees(np.arctan2(others[0], selves[0]))
    corners = np.degrees(np.arctan2(others[[1, 1, 2, 2]], selves[[1, 2, 1, 2]]))
    turns = (corners - angle + 180) % 360 - 180
    holds_zero = (selves[1] * selves[2] <= 0) & (others[1] * others[2] <= 0)
    low, high = (np.where(holds_zero, np.nan, angle + end) for end in (turns.min(0), turns.max(0)))
    return at, angle, low, high


def _labels(low: Floats, high: Floats) -> list[str | None]:
    first, last = (np.floor(end / _SECTOR_DEGREES + 0.5) for end in (low, high))
    clear = last - first < _MOST_SECTORS
    count = len(SECTORS)
    words = [*SECTORS, *(f"{SECTORS[at]} or {SECTORS[(at + 1) % count]}" for at in range(count))]
    index = np.where(clear, first % count + count * (last - first), -1).astype(np.int64)
    return list(np.array([*words, None])[index])
