"""The figures of a fit, and how to look them up."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.base.columns import blocks
from socialpref.base.confidence import Z_95
from socialpref.base.errors import warn
from socialpref.display.order import in_natural_order
from socialpref.files.places import Skipped
from socialpref.files.spelling import NameIndex
from socialpref.inference.data.copies import as_seen_from
from socialpref.inference.data.roles import EVERYONE, Role, roles_of
from socialpref.inference.results.findings import (
    EffectUnit,
    Finding,
    ModelCheck,
    Popularity,
    Stance,
)
from socialpref.inference.results.notice import Notice, lines_of
from socialpref.inference.results.parameters import Block, Label, Parameter
from socialpref.inference.results.sections import Sections
from socialpref.orientation import unit

if TYPE_CHECKING:
    import pandas as pd

MOST_IN_A_GRID = 12  # players or columns


class Pairs(NamedTuple):
    """Weights, one for each player (``source``) and column (``target``) that met.

    A player's weight on themselves is a pair too. NaN is a weight that the data never tested, or
    an interval that the estimator does not give. ``evidence`` counts the moves that bore on it.
    """

    source: Ints
    target: Ints
    weight: Floats
    low: Floats
    high: Floats
    evidence: Ints

    @property
    def has_intervals(self) -> bool:
        return not np.isnan(self.low).all()

    @property
    def sureness(self) -> Floats:
        """How far each interval lies from 0, or the weight itself where there is none."""
        return np.where(np.isnan(self.low), np.abs(self.weight), np.maximum(self.low, -self.high))

    def take(self, index: Ints | slice) -> "Pairs":
        return Pairs._make(column[index] for column in self)

    def in_blocks(self) -> Iterator["Pairs"]:
        """A few thousand at a time, so that work on a league's pairs takes little memory."""
        return map(self.take, blocks(len(self.source)))


PAIR_TYPES = np.int64, np.int64, np.float64, np.float64, np.float64, np.int64


class PlayerModels(NamedTuple):
    """Draws of how n players choose.

    Attributes:
        rows: Each of unit length: ``(count, n, n)``.
        precision: Odds go as exp(precision × utility); infinite if greedy: ``(count, n)``.
        slip: The chance of a move made uniformly at random: ``(count, n)``.
        depth: Plies of search: ``(count, n)``.
    """

    rows: Floats
    precision: Floats
    slip: Floats
    depth: Ints


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Figures:
    """Rows of unit length with 95% intervals, and what they rest on.

    Attributes:
        estimator: Its spec.
        players: The matrix's rows.
        columns: Its columns: the players again, or a table's payoffs. Where a name fills several
            seats of a game, a last column has each player's weight on their ``own copy``.
        roles: What each column means, and each coefficient outside the row, by name.
        traits: By name, a number for each player, such as ``precision``, ``slip`` and ``depth``.
        teams: Groups whose members clearly favour one another.
        findings: Who favours or opposes whom, once situations are allowed for; the surest first.
        adjusted_for: The names of those situations. Empty if nothing was put to the test.
        popularity: Those whom the others as a whole clearly treat better or worse than the rest.
        detectable: The effect that a typical test finds four times in five.
        effect_unit: The unit of ``detectable`` and of the effects in ``findings`` and
            ``popularity``. A ``weight`` is an extra weight on a rival, where the rest of the row
            has unit length. Where no choice costs the chooser anything, there is no own score to
            scale by, and effects are ``log odds`` per typical difference in the rival's payoff.
        stances: By player, how they treat everyone.
        check: How well held-out moves are predicted, if there are enough.
        decisions: The moves that were evidence, so no forced ones.
        loglik: The log likelihood of those moves, if the estimator has one.
        scoring: What the scores meant; None for a table.
        view: ``player`` if moves were valued from what their player saw, and not face up.
        centred: Whether the scores have a constant sum, so that each row was centred.
        parameter_table: A table's coefficients and any controls, not normalised. Each one's label
            gives its owner, its term, its covariate and its scale.
        covariance: Of the parameters: a block for each player, or one for all the types.
        columns_used: The part that each column of a table played, or ``ignored``.
        sections: The results that only some fits have, such as a mixture's ``types``.
        notices: The warnings and notes, each with its code and its figures.
        other_keys: Those of the fit's file that this version does not know, as JSON values.
    """

    estimator: str
    players: tuple[str, ...]
    columns: tuple[str, ...]
    pairs: Pairs
    traits: Mapping[str, Floats] = field(default_factory=dict)
    teams: tuple[tuple[str, ...], ...] = ()
    games: int = 0
    decisions: int = 0
    scoring: str | None = None
    view: Literal["full", "player"] = "full"
    centred: bool = False
    skipped: tuple[Skipped, ...] = ()
    notices: tuple[Notice, ...] = ()
    parameter_table: Mapping[Label, Parameter] = field(default_factory=dict)
    loglik: float | None = None
    sections: Sections = field(default_factory=Sections)
    other_keys: Mapping[str, Any] = field(default_factory=dict)
    roles: Mapping[str, Role] = field(default_factory=dict)
    covariance: tuple[Block, ...] = ()
    columns_used: Mapping[str, str] = field(default_factory=dict)
    findings: tuple[Finding, ...] = ()
    adjusted_for: tuple[str, ...] = ()
    popularity: tuple[Popularity, ...] = ()
    detectable: float | None = None
    effect_unit: EffectUnit = "weight"
    stances: Mapping[str, Stance] = field(default_factory=dict)
    check: ModelCheck | None = None

    def __post_init__(self) -> None:
        if not all(name in self.roles for name in self.columns):  # As in an older file.
            roles = dict(zip(self.columns, roles_of(self.columns, self.players), strict=True))
            object.__setattr__(self, "roles", roles)

    @cached_property
    def parameters(self) -> Mapping[str, Parameter]:
        """The ``parameter_table`` by name, such as ``alpha`` or ``Ann: other``."""
        return {label.name: parameter for label, parameter in self.parameter_table.items()}

    @property
    def mix(self) -> dict[str, float]:
        """Each measure's weight in the scores that the rows weigh. It is empty without a mix."""
        table = self.parameter_table.items()
        return {label.term: each.estimate for label, each in table if label.kind == "mix"}

    @property
    def warnings(self) -> tuple[str, ...]:
        """The warnings among the ``notices``, as sentences."""
        return lines_of(self.notices, warnings=True)

    @property
    def notes(self) -> tuple[str, ...]:
        """The lines that the other ``notices`` add to the summary."""
        return lines_of(self.notices, warnings=False)

    @property
    def matrix(self) -> Floats:
        """The dense view, ``(players, columns)``. NaN is unknown."""
        return self._dense(self.pairs.weight)

    @property
    def low(self) -> Floats:
        return self._dense(self.pairs.low)

    @property
    def high(self) -> Floats:
        return self._dense(self.pairs.high)

    def rows(self, players: Sequence[str]) -> Floats:
        """The unit rows of these players over one another. The unknown is taken to be selfish."""
        if self.scoring and not weighs_scores(self):
            warn("a utility family gives no weights on players' scores, so all count as selfish")
        return usable_rows(self.grid(players, self.pairs.weight))

    def sample(self, players: Sequence[str], count: int, rng: np.random.Generator) -> PlayerModels:
        """Draws around :meth:`rows`, each weight varying on its own as its interval says."""
        weights = self.grid(players, self.pairs.weight)
        widths = self.grid(players, self.pairs.high) - self.grid(players, self.pairs.low)
        noise = rng.standard_normal((count, *weights.shape)) * np.nan_to_num(widths) / (2 * Z_95)
        known = self.player_indices(players)
        # The players who are absent take their share of the row's length with them.
        length = np.sqrt(np.nansum(weights**2, axis=1))
        precision = self.trait("precision", known, np.inf) * np.where(length > 0, length, 1)
        return PlayerModels(
            usable_rows(weights + noise),
            np.tile(precision, (count, 1)),
            np.tile(self.trait("slip", known, 0), (count, 1)),
            np.tile(np.rint(self.trait("depth", known, 1)).astype(np.int64), (count, 1)),
        )

    def to_frame(self) -> "pd.DataFrame":
        """A row for each pair: ``from``, ``to``, ``weight``, ``low``, ``high``, ``evidence``."""
        import pandas as pd

        figures = self.pairs._asdict()
        names = {
            "from": np.array(self.players, dtype=object)[figures.pop("source")],
            "to": np.array(self.columns, dtype=object)[figures.pop("target")],
        }
        return pd.DataFrame(names | figures)

    def player_indices(self, names: Sequence[str]) -> Ints:
        """Where each name's row is, or -1. In a pooled fit, everyone has the one row."""
        missing = 0 if self.players == (EVERYONE,) else -1
        return np.array([self._player_numbers.get(name, missing) for name in names], dtype=np.int64)

    def column_indices(self, names: Sequence[str]) -> Ints:
        return np.array([self._column_numbers.get(name, -1) for name in names], dtype=np.int64)

    def look_up(self, figures: Floats, sources: Ints, targets: Ints) -> Floats:
        """From a figure for each pair, those of some pairs: NaN where there is no such pair."""
        keys, order = self._sorted_keys
        wanted = np.where((sources < 0) | (targets < 0), -1, sources * len(self.columns) + targets)
        if not len(keys):
            return np.full(wanted.shape, np.nan)
        places = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
        found = figures[places if order is None else order[places]]
        return np.where(keys[places] == wanted, found, np.nan)

    def trait(self, name: str, players: Ints, default: float) -> Floats:
        if name not in self.traits:
            return np.full(len(players), float(default))
        known = self.traits[name][players]
        return np.where((players < 0) | np.isnan(known), default, known)

    def grid(self, players: Sequence[str], figures: Floats) -> Floats:
        """Lay out a figure for each pair as these players' rows over one another: ``(n, n)``.

        A fit that tells only self from others gives every other player the same figure.
        """
        sources = self.player_indices(players)[:, None]
        if among_players(self) or not len(others := columns_with(self, Role.OTHERS)):
            columns = [self.column_indices(as_seen_from(at, players)) for at in range(len(players))]
            return self.look_up(
                figures, sources, np.reshape(columns, (len(players),) * 2).astype(int)
            )
        own = self.look_up(figures, sources, np.append(columns_with(self, Role.OWN), -1)[:1])
        on_others = self.look_up(figures, sources, others).mean(axis=1, keepdims=True)
        return np.where(np.eye(len(players)), own, on_others)

    def _dense(self, figures: Floats) -> Floats:
        dense = np.full((len(self.players), len(self.columns)), np.nan)
        dense[self.pairs.source, self.pairs.target] = figures
        return dense

    @cached_property
    def _player_numbers(self) -> NameIndex:
        return NameIndex(self.players)

    @cached_property
    def _column_numbers(self) -> NameIndex:
        return NameIndex(self.columns)

    @cached_property
    def _sorted_keys(self) -> tuple[Ints, Ints | None]:
        """The pairs' keys, and the order that sorts them, unless they are sorted as they stand."""
        keys = self.pairs.source * len(self.columns) + self.pairs.target
        if (keys[:-1] <= keys[1:]).all():
            return keys, None
        order = np.argsort(keys, kind="stable")
        return keys[order], order


def among_players(fit: Figures) -> bool:
    """Whether the columns are the players themselves."""
    return bool(fit.columns) and fit.roles[fit.columns[0]] == Role.PARTY


def weighs_scores(fit: Figures) -> bool:
    """Whether the rows say how players weigh one another's scores, by name or all alike."""
    return among_players(fit) or len(columns_with(fit, Role.OTHERS)) > 0


def columns_with(fit: Figures, role: Role) -> Ints:
    return np.flatnonzero([fit.roles[name] == role for name in fit.columns])


def own_columns(fit: Figures) -> Ints:
    """For each player, the column of their own score, or -1."""
    named = fit.column_indices(fit.players)
    return np.where(named < 0, np.append(columns_with(fit, Role.OWN), -1)[0], named)


def weights_at(fit: Figures, sources: Ints, targets: Ints) -> Floats:
    """Some pairs' weights with the ends of their intervals, along a last axis of 3."""
    figures = fit.pairs.weight, fit.pairs.low, fit.pairs.high
    return np.stack([fit.look_up(each, sources, targets) for each in figures], axis=-1)


def in_display_order(fit: Figures, players: Ints) -> tuple[Ints, Ints]:
    """Sort some rows by name. Return them with their columns, in like order if those are people."""
    place = {fit.players[at]: at for at in players.tolist()}
    rows = np.array([place[name] for name in in_natural_order(place)], dtype=np.int64)
    further = np.arange(len(fit.players) if among_players(fit) else 0, len(fit.columns))
    return rows, np.append(rows, further) if among_players(fit) else further


def usable_rows(rows: Floats) -> Floats:
    """Fill in what is unknown as selfish, and so too a row of zeros, which prefers nothing."""
    selfish = np.eye(rows.shape[-1])
    filled = np.where(np.isnan(rows), selfish, rows)
    return unit(np.where(filled.any(axis=-1, keepdims=True), filled, selfish))
