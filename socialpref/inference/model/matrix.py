"""The model matrix: a column for each coefficient, a row for each option."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.inference.data.choices import Choices, check_sound
from socialpref.inference.data.roles import Role
from socialpref.inference.data.storage import Stored
from socialpref.inference.model.curves import Curve
from socialpref.inference.model.standardising import Standardiser
from socialpref.inference.model.units import TypicalSpreads

_ENOUGH_FOR_TWINS = 10  # decisions; in fewer, two scores may agree by chance
_SLOPE_FREEDOM = 5  # A pooled slope is a study's result, so a prior holds it back this much less.
_ROW_ROLES = frozenset(role for role in Role if role.is_in_row)


class Layout(NamedTuple):
    """The coefficients of one player.

    Attributes:
        units: A typical difference between options in each column. Solvers and priors work in
            these *standard units*, where a coefficient is the log odds for such a difference.
        centred: Whether only differences between the row's weights count.
        curve: What the coefficients mean, if they are on their family's own scale.
        standardiser: How the covariates behind any slopes were put in standard form.
    """

    player: str
    names: Sequence[str]
    roles: Sequence[Role]
    units: Floats
    centred: bool
    curve: Curve | None = None
    standardiser: Standardiser | None = None

    @property
    def in_row(self) -> Bools:
        return np.fromiter(map(_ROW_ROLES.__contains__, self.roles), np.bool_, len(self.roles))

    @property
    def is_own(self) -> Bools:
        own, party, player = Role.OWN, Role.PARTY, self.player
        each = zip(self.names, self.roles, strict=True)
        return np.array([role is own or (name == player and role is party) for name, role in each])

    def to_users_terms(self) -> Floats:
        """The matrix that turns θ on standard covariates into θ on the covariates as given."""
        if self.standardiser is None:
            return np.eye(len(self.names))
        is_rival = self.in_row & ~self.is_own if Role.PARTY in self.roles else None
        conversion = self.standardiser.to_users_terms(self.player, self.names, is_rival)
        return self.units[:, None] * conversion / self.units


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ModelMatrix(Choices):
    """Choices whose columns are a model's terms, and whose players are its groups.

    The columns of the row come first. ``constant_sum`` speaks of those alone.

    Attributes:
        roles: One for each of ``columns``.
        choosers: Who made each decision, whatever the grouping: an index into the data's players.
        slip: If players slip, the prior mean and deviation of the logit of their rate.
        ratios: By column, the name of the family's parameter that weighs it.
        curve: Set where the utility is not θ · columns. The columns then only stand for it.
        encoding: How the covariates were made, so that further data can be made alike.
        standardiser: How they were then put in standard form, likewise.
        personal: The covariates that make no slope, since they bear on a person's type.
    """

    roles: tuple[Role, ...]
    choosers: Stored[Ints] = Stored(np.int64)
    slip: tuple[float, float] | None = None
    ratios: Mapping[str, str] = field(default_factory=dict)
    curve: Curve | None = None
    encoding: Any = None
    standardiser: Standardiser | None = None
    personal: tuple[str, ...] = ()

    _PER_DECISION = (*Choices._PER_DECISION, "choosers")

    @cached_property
    def row_columns(self) -> tuple[str, ...]:
        return self.columns[: sum(role.is_in_row for role in self.roles)]

    @property
    def outside_columns(self) -> tuple[str, ...]:
        """The columns that follow the row's: its controls and slopes."""
        return self.columns[len(self.row_columns) :]

    @property
    def row_width(self) -> int:
        """How many of an option's values belong to the row. Among players, these are the seats."""
        return self.width - len(self.outside_columns)

    @property
    def among_players(self) -> bool:
        return self.roles[:1] == (Role.PARTY,)

    @property
    def columns_sharing_a_unit(self) -> int:
        """Players' scores share a unit, so that a prior in standard units favours no direction."""
        return len(self.row_columns) if self.among_players or self.constant_sum else 0

    @cached_property
    def units(self) -> Floats:
        """For each column, how far options typically differ in it where they do."""
        check_sound(self)
        spreads = TypicalSpreads()
        spreads.add(self, self.columns_sharing_a_unit)
        units = spreads.units()
        # A standard covariate is a pure number, so a slope takes the unit of the weight it moves.
        freedom = _SLOPE_FREEDOM if len(self.players) == 1 else 1
        for column, slopes in self.standardiser.slopes.items() if self.standardiser else ():
            moved = 0 if self.among_players else self.columns.index(column)
            units[[*map(self.columns.index, slopes)]] = units[moved] / freedom
        if self.curve:  # Its parameters are pure numbers.
            units[1 : self.curve.size] = 1
        return units

    @cached_property
    def twin_seats(self) -> list[list[int]]:
        """Groups of a game's seats whose scores vary, but are the same after every option."""
        if self.is_table or not self.among_players or not len(self):
            return []
        groups: list[list[int]] = []
        values = self.stored("values")
        for seat in np.flatnonzero(self.stored("parties")[0] < len(self.row_columns)).tolist():
            twins = (at for at in groups if np.array_equal(values[:, at[0]], values[:, seat]))
            if group := next(twins, None):
                group.append(seat)
            else:
                groups.append([seat])
        return [
            group
            for group in groups
            if group[1:] and np.count_nonzero(self.spreads[:, group[0]]) >= _ENOUGH_FOR_TWINS
        ]

    def part(self, decisions: Ints, *, with_games: bool = False) -> Self:
        """Pick some decisions, in order, for a worker. They keep the units of the whole."""
        if len(decisions) == len(self):
            return self
        sources: Sequence[Hashable] = range(len(self.sources))
        if with_games and sources:
            needed = set(self.game[decisions].tolist())
            sources = tuple(
                self.sources[at] if at in needed else None for at in range(len(sources))
            )
        part = self[decisions].replace(sources=sources, skipped=())
        vars(part)["twin_seats"] = self.twin_seats
        return part.in_units(self.units)

    def in_units(self, units: Floats) -> Self:
        """Take on the units of the data that this is a part of."""
        vars(self)["units"] = units
        return self

    def of_values(self, values: Floats) -> Self:
        """The same decisions with other columns, which have neither names nor roles."""
        width = values.shape[1]
        return self.replace(
            values=values,
            before=np.broadcast_to(np.nan, (len(self), width)),
            own=np.full(len(self), -1),
            parties=np.broadcast_to(np.arange(width), (len(self), width)),
            columns=(*map(str, range(width)),),
            roles=(),
            curve=None,
            encoding=None,
            standardiser=None,
            constant_sum=False,
        )

    def layout(self, player: int, targets: Ints) -> Layout:
        picked = targets.tolist()
        names, roles = [self.columns[at] for at in picked], [self.roles[at] for at in picked]
        name, units = self.players[player], self.units[targets]
        return Layout(name, names, roles, units, self.constant_sum, self.curve, self.standardiser)
