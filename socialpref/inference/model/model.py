"""A model: terms with roles, a grouping and a prior."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, TypeAlias

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError, SpecError, quote
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.copies import has_copies, with_copy_column
from socialpref.inference.data.options import split_by_controls
from socialpref.inference.data.roles import Role, are_players, roles_of
from socialpref.inference.model.covariates import Covariates, marked
from socialpref.inference.model.curves import kept_as
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.priors import Prior, Weak, slip_prior
from socialpref.inference.model.standardising import Standardiser
from socialpref.inference.model.terms import Controls, Slopes, Term, stacked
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
        covariates: What the weights on others, or the family's parameters, vary with.
        own_scale: Whether θ holds a family's parameters, even where it could be linear.
        has_types: Whether a covariate that is fixed for each person is kept to explain their type.
        shares_slopes: Whether players who have a θ each still have their slopes in common.
        weighs_copies: Whether there is a column for the chooser's other copies. By default there is
            one where the decisions at hand have copies.
    """

    family: Family = field(default_factory=Family)
    controls: Controls = field(default_factory=lambda: Controls(()))
    terms: tuple[Term, ...] = ()
    grouping: Grouping = "player"
    prior: Prior = field(default_factory=Weak)
    slip: float | Literal["auto"] = 0.0
    covariates: Covariates | None = None
    own_scale: bool = False
    has_types: bool = False
    shares_slopes: bool = False
    weighs_copies: bool | None = None

    @staticmethod
    def of(
        utility: Utility,
        controls: str | None,
        terms: Sequence[Term],
        pool: bool = False,
        prior: Prior | None = None,
        slip: float | str | None = None,
        covariates: str | None = None,
    ) -> "Model":
        """Make a model from the keys that estimators share."""
        rate: Any = 0.0 if slip in (None, "none") else slip
        if rate != "auto" and not 0 <= rate < 1:
            raise SpecError(f"slip must be auto, none, or a rate from 0 to under 1, not {rate}")
        family, habits = Family.named(utility), Controls.parse(controls)
        grouping: Grouping = "everyone" if pool else "player"
        formula = Covariates(covariates) if covariates else None
        return Model(family, habits, (*terms,), grouping, prior or Weak(), rate, formula)

    @property
    def is_plain(self) -> bool:
        """Whether the columns are the scores and nothing else."""
        return self.family.features is None and not (
            self.controls.names or self.terms or self.covariates
        )

    @property
    def is_local(self) -> bool:
        """Whether a decision's rows of the matrix are sure to depend on no other decision."""
        return self.family.is_local and not (self.terms or self.covariates)

    def matrix(self, choices: Choices, like: ModelMatrix | None = None) -> ModelMatrix:
        """Build the model's columns. For data to predict, pass the fitted matrix as ``like``."""
        choices = self._without_controls_as_payoffs(choices)
        if self.controls.names:
            choices = split_by_controls(choices)
        row = self.family.apply(choices)
        if self.grouping != "player":
            pooled = row.pooled()
            is_shared = self.grouping == "everyone"
            row = pooled if is_shared else pooled.replace(players=row.players, player=row.player)
        if are_players(row.columns, row.players) and (
            has_copies(row) if self.weighs_copies is None else self.weighs_copies
        ):
            row = with_copy_column(row)
        stored = {each.name: row.stored(each.name) for each in fields(Choices)}
        stored["context"] = None
        stored["columns_used"] = marked(choices.columns_used, self.controls.names, "control")
        matrix = ModelMatrix(
            **stored,
            roles=roles_of(row.columns, row.players),
            choosers=choices.stored("player"),
            ratios=self.family.ratios,
            slip=None if self.slip == "auto" and choices.is_table else slip_prior(self.slip),
        )
        moving: dict[str, Floats] = {}
        if self.covariates:
            encoded = self.covariates.encode(choices, None if like is None else like.encoding)
            personal = encoded.personal(choices) if self.has_types else ()
            matrix = matrix.replace(
                extras={**matrix.extras, **{kept_as(k): v for k, v in encoded.values.items()}},
                columns_used=marked(matrix.columns_used, encoded.inputs, "covariate"),
                encoding=encoded.spec,
                personal=personal if like is None else like.personal,
            )
            if moving := {k: v for k, v in encoded.values.items() if k not in matrix.personal}:
                matrix = self._with_slopes(matrix, Slopes(self.family.varying(row), moving), like)
        if self.family.ratios and (self.own_scale or not self.family.curve.is_linear):
            matrix = self._curved(matrix, (*moving,))
        for term in (self.controls, *self.terms) if self.controls.names else self.terms:
            matrix = extended(matrix, term, choices)
        return matrix

    def _with_slopes(
        self, matrix: ModelMatrix, slopes: Slopes, like: ModelMatrix | None
    ) -> ModelMatrix:
        """Add the slopes, on covariates in standard form."""
        given = np.column_stack([*slopes.covariates.values()])
        if like is None or (standardiser := like.standardiser) is None:
            features = {parameter: feature for feature, parameter in self.family.ratios.items()}
            names = {features.get(each, each): slopes.names(each) for each in slopes.weighed}
            per_player = not (self.grouping == "everyone" or self.shares_slopes or self.has_types)
            standardiser = Standardiser.of(
                names, slopes.parts, given, matrix, per_player=per_player
            )
        columns = standardiser.standardised(given, matrix).T
        standard = dict(zip(slopes.covariates, columns, strict=True))
        extras = {**matrix.extras, **{kept_as(name): each for name, each in standard.items()}}
        matrix = matrix.replace(extras=extras, standardiser=standardiser)
        return extended(matrix, replace(slopes, covariates=standard), matrix)

    def _curved(self, matrix: ModelMatrix, covariates: tuple[str, ...]) -> ModelMatrix:
        names = tuple(self.family.ratios[name] for name in matrix.row_columns[1:])
        curve = self.family.curve(names, covariates)
        # The last column of a true curve is its bend, which is no weight in a row.
        roles = (
            matrix.roles if curve.is_linear else (*matrix.roles[:2], Role.SLOPE, *matrix.roles[3:])
        )
        return matrix.replace(curve=curve, roles=roles)

    def _without_controls_as_payoffs(self, choices: Choices) -> Choices:
        """In a table without ``self`` and ``other``, any column of numbers is read as a payoff."""
        moved = [] if choices.among_players else self.controls.among(choices.columns)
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
        return choices.replace(
            **{name: getattr(payoffs, name) for name in (*shared, "constant_sum")},
            extras={**choices.extras, **extras},
        )


def extended(matrix: ModelMatrix, term: Term, choices: Choices) -> ModelMatrix:
    """Add to a matrix the columns that a term makes of the same options."""
    role, columns = Role(term.role), term.columns(choices)
    values = stacked(columns, choices, role)
    if taken := set(columns).intersection(matrix.columns):
        raise InputError(f"the {role} {quote(min(taken))} has the name of another column")
    targets = len(matrix.columns) + np.arange(len(columns))
    return matrix.replace(
        values=np.hstack([matrix.values, values]),
        before=np.pad(matrix.before, ((0, 0), (0, len(columns))), constant_values=np.nan),
        parties=np.hstack([matrix.parties, np.tile(targets, (len(matrix), 1))]),
        columns=(*matrix.columns, *columns),
        roles=(*matrix.roles, *[role] * len(columns)),
    )
