"""A fit's parameters: what each one is, its estimate, and their covariance."""

import math
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Literal, NamedTuple

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.inference.model.curves import IDEAL, SIGMA
from socialpref.inference.results.rows import Covariance
from socialpref.inference.results.values import Count, Number
from socialpref.rules.saved_mix import PREFIX

Kind = Literal["coefficient", "mix", "share", "odds", "sd", "cor", "cov"]


class Scale(StrEnum):
    """The values that a parameter can take, which decide its interval and whether 0 is tested."""

    REAL = "real"
    POSITIVE = "positive"
    PROPORTION = "proportion"
    AT_MOST_ONE = "at most one"
    CORRELATION = "correlation"

    @property
    def limits(self) -> tuple[float, float]:
        return _LIMITS[self]

    @property
    def can_be_zero(self) -> bool:
        """Whether 0 lies inside the range. A test of a value at its edge would not be valid."""
        return self.limits[0] < 0


_LIMITS = {
    Scale.REAL: (-math.inf, math.inf),
    Scale.POSITIVE: (0.0, math.inf),
    Scale.PROPORTION: (0.0, 1.0),
    Scale.AT_MOST_ONE: (-math.inf, 1.0),
    Scale.CORRELATION: (-1.0, 1.0),
}

# The parameters of utility families that cannot take every value.
FAMILY_SCALES = {
    SIGMA: Scale.POSITIVE,
    IDEAL: Scale.PROPORTION,
    "share": Scale.PROPORTION,
    "rho": Scale.AT_MOST_ONE,
}


class Label(NamedTuple):
    """What a parameter is. Its name is made from this, and is never read back.

    Attributes:
        term: The column, measure or parameter of a utility family that it concerns.
        covariate: What the term moves with, if this is a slope.
        owner: The player whose own it is. It is empty if it belongs to the whole fit.
        type: The number of the type of players that it describes, from 1; otherwise 0.
        kind: A ``coefficient``; a measure's weight in the ``mix``; a type's ``share`` of the
            players, or the effect of a covariate on its log ``odds``; or how the term varies in a
            population, as an ``sd``, a ``cor`` or a ``cov``.
        versus: The name of the second term of a correlation.
    """

    term: str
    covariate: str = ""
    owner: str = ""
    type: Count = 0
    kind: Kind = "coefficient"
    versus: str = ""
    scale: Scale = Scale.REAL

    @property
    def name(self) -> str:
        """Its key in ``Fit.parameters``, such as ``Ann: other:kin`` or ``type 2: alpha``."""
        group = self.owner or (f"type {self.type}" if self.type else "")
        return f"{group}: {self.short_name}" if group else self.short_name

    @property
    def short_name(self) -> str:
        """Its name without its owner or its type."""
        name = f"{self.term}:{self.covariate}" if self.covariate else self.term
        if self.kind in ("sd", "cor", "cov"):
            return f"{self.kind}({name}, {self.versus})" if self.versus else f"{self.kind}({name})"
        if self.kind == "mix":
            return PREFIX + name
        # A type's share of the players has the plain name, so the share of a CES utility gives way.
        is_ambiguous = self.type and self.kind == "coefficient" and name == "share"
        return "own share" if is_ambiguous else name

    def sd(self) -> "Label":
        """Label this parameter's standard deviation between people."""
        return self._replace(kind="sd", scale=Scale.POSITIVE)

    def cor(self, other: "Label") -> "Label":
        """Label this parameter's correlation with another, between people."""
        return self._replace(kind="cor", versus=other.short_name, scale=Scale.CORRELATION)


# The correlation between a pair's two effects in the social relations model.
PAIR_RECIPROCITY = Label("reciprocity", scale=Scale.CORRELATION)


def type_share(number: int) -> Label:
    return Label("share", type=number, kind="share", scale=Scale.PROPORTION)


def type_odds(number: int, covariate: str) -> Label:
    return Label("odds", covariate, type=number, kind="odds")


class Parameter(NamedTuple):
    estimate: Number = math.nan
    se: Number = math.nan


class Block(NamedTuple):
    """The covariance of some parameters, by name. Those of different blocks are independent."""

    parameters: tuple[str, ...]
    matrix: Floats


class Parameters(NamedTuple):
    """Some parameters by label, with their covariance unless they are many."""

    table: Mapping[Label, Parameter]
    covariance: Floats | None = None

    @classmethod
    def of(
        cls, labels: Sequence[Label], values: Floats, jacobian: Floats, covariance: Covariance
    ) -> "Parameters":
        """Find the errors by the delta method, from the covariance of the coefficients."""
        scales = np.abs(jacobian).max(axis=1, keepdims=True).clip(1e-300)  # against overflow
        inner = jacobian / scales @ np.transpose([covariance @ each for each in jacobian / scales])
        errors, known = scales[:, 0] * np.sqrt(inner.diagonal().clip(0)), ~np.isnan(values)
        with np.errstate(over="ignore"):
            outer = np.where(np.outer(known, known), inner * scales * scales.T, np.nan)
        return cls.with_errors(labels, values, errors)._replace(covariance=outer)

    @classmethod
    def with_errors(cls, labels: Sequence[Label], values: Floats, errors: Floats) -> "Parameters":
        """A value of NaN is unknown, and so then is its error."""
        errors = np.where(np.isnan(values), np.nan, errors)
        return cls(dict(zip(labels, map(Parameter, values.tolist(), errors.tolist()), strict=True)))

    def owned_by(self, player: str) -> "Parameters":
        table = {label._replace(owner=player): each for label, each in self.table.items()}
        return Parameters(table, self.covariance)

    @property
    def blocks(self) -> tuple[Block, ...]:
        if self.covariance is None:
            return ()
        return (Block(tuple(label.name for label in self.table), self.covariance),)
