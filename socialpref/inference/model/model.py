"""A model: terms with roles, a grouping and a prior."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, TypeAlias

import numpy as np

from socialpref.base.errors import InputError, SpecError, quote
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.decisions import split_by_controls
from socialpref.inference.data.roles import Role, roles_of
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.priors import Prior, Weak, slip_prior
from socialpref.inference.model.terms import Controls, Term, stacked
from socialpref.inference.model.utilities import Family, Utility

Grouping: TypeAlias = Literal["player", "anonymous", "everyone"]


@dataclass(frozen=True)
class Model:
    """A player takes an option with odds of exp(θ · its columns), unless they slip.

    Attributes:
        family: The term whose coefficients are the row.
        terms: Further ones, beside the ``controls``.
        grouping: Who has a θ. Each ``player``; each player, but with one weight for all the others
            (``anonymous``); or ``everyone`` together, likewise.
        slip: The share of moves made at random. ``auto`` is fitted in games, and 0 in tables.
    """

    family: Family = field(default_factory=Family)
    controls: Controls = field(default_factory=lambda: Controls(()))
    terms: tuple[Term, ...] = ()
    grouping: Grouping = "player"
    prior: Prior = field(default_factory=Weak)
    slip: float | Literal["auto"] = 0.0

    @staticmethod
    def of(
        utility: Utility,
        controls: str | None,
        terms: Sequence[Term],
        pool: bool = False,
        prior: Prior | None = None,
        slip: float | str | None = None,
    ) -> "Model":
        """From the keys that estimators share."""
        rate: Any = 0.0 if slip in (None, "none") else slip
        if rate != "auto" and not 0 <= rate < 1:
            raise SpecError(f"slip must be auto, none, or a rate from 0 to under 1, not {rate}")
        family, habits = Family.named(utility), Controls.parse(controls)
        grouping: Grouping = "everyone" if pool else "player"
        return Model(family, habits, (*terms,), grouping, prior or Weak(), rate)

    @property
    def is_plain(self) -> bool:
        """Whether the columns are the scores and nothing else."""
        return self.family.features is None and not (self.controls.names or self.terms)

    def matrix(self, choices: Choices) -> ModelMatrix:
        choices = self._without_controls_as_payoffs(choices)
        if self.controls.names:
            choices = split_by_controls(choices)
        row = self.family.apply(choices)
        if self.grouping != "player":
            pooled = row.pooled()
            is_shared = self.grouping == "everyone"
            row = pooled if is_shared else replace(pooled, players=row.players, player=row.player)
        arrays = {each.name: getattr(row, each.name) for each in fields(Choices)}
        arrays["context"] = None
        matrix = ModelMatrix(
            **arrays,
            roles=roles_of(row.columns, row.players),
            choosers=choices.player,
            slip=None if self.slip == "auto" and choices.is_table else slip_prior(self.slip),
        )
        for term in (self.controls, *self.terms) if self.controls.names else self.terms:
            matrix = extended(matrix, term, choices)
        return matrix

    def _without_controls_as_payoffs(self, choices: Choices) -> Choices:
        """A table's reader takes any column of numbers for a payoff, unless it is told."""
        moved = self.controls.among(choices.columns) if choices.columns != choices.players else []
        if not moved:
            return choices
        kept = [at for at in range(len(choices.columns)) if at not in moved]
        if not kept:
            raise InputError("every payoff column is named as a control, so there is no row to fit")
        # Going through the arrays again finds whether what is left has a constant sum or is square.
        payoffs = Choices.from_arrays(
            choices.values[:, kept],
            choices.chosen,
            sizes=choices.sizes,
            players=np.array(choices.players, dtype=object)[choices.player],
            columns=[choices.columns[at] for at in kept],
        )
        extras = {choices.columns[at]: choices.values[:, at] for at in moved}
        shared = ("values", "before", "player", "players", "own", "parties", "columns")
        return replace(
            choices,
            **{name: getattr(payoffs, name) for name in (*shared, "constant_sum")},
            extras={**choices.extras, **extras},
        )


def extended(matrix: ModelMatrix, term: Term, choices: Choices) -> ModelMatrix:
    """With the columns that a term makes of the same options."""
    role, columns = Role(term.role), term.columns(choices)
    values = stacked(columns, choices, role)
    if taken := set(columns).intersection(matrix.columns):
        raise InputError(f"the {role} {quote(min(taken))} has the name of another column")
    targets = len(matrix.columns) + np.arange(len(columns))
    return replace(
        matrix,
        values=np.hstack([matrix.values, values]),
        before=np.pad(matrix.before, ((0, 0), (0, len(columns))), constant_values=np.nan),
        parties=np.hstack([matrix.parties, np.tile(targets, (len(matrix), 1))]),
        columns=(*matrix.columns, *columns),
        roles=(*matrix.roles, *[role] * len(columns)),
    )
