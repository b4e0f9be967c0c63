"""What the games of a fit of sides have in common: as its row, and as all that reads a new game."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from scipy.linalg import block_diag
from scipy.special import expit

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError, quote
from socialpref.base.limits import MAX_SCORE
from socialpref.display.wording import some
from socialpref.inference.data.listing import View
from socialpref.inference.data.roles import EVERYONE, SELF, Role
from socialpref.inference.model.matrix import Layout, ModelMatrix
from socialpref.inference.model.mixes import MixBasis
from socialpref.inference.model.sides import parse_sizes
from socialpref.inference.model.utilities import Family
from socialpref.inference.results.assembly import assemble
from socialpref.inference.results.estimates import Estimate
from socialpref.inference.results.fit import Fit
from socialpref.inference.results.mix import with_mix

_KEY = "shared"
_ROW = {SELF: Role.OWN, "partner": Role.OTHERS, "opponent": Role.OTHERS}
_FROM_BLOCKS = np.array([[0, 1, 0], [1, 0, 1], [0, 0, 1]])  # partners, own, others → the row

_Number = Annotated[float, Field(ge=-MAX_SCORE, le=MAX_SCORE)]


class Play(NamedTuple):
    """A normal posterior of the coefficients that all games share, the slip rate's logit last.

    Attributes:
        chance_of_sides: The probability that play depends on the split at all.
    """

    mean: Floats
    information: Floats
    chance_of_sides: float


class _Saved(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False)

    sizes: str
    view: View
    measures: list[str]
    mixes: list[list[_Number]]
    controls: dict[str, Annotated[float, Field(gt=0)]]
    mean: list[_Number]
    information: list[list[_Number]]
    chance_of_sides: float = Field(ge=0, le=1)


@dataclass(frozen=True)
class SharedPlay:
    """The model's columns, and the posterior of their coefficients.

    Attributes:
        mixes: The basis, in standard units: ``(measures, mixes)``.
        units: Those of the ``controls``.
    """

    sizes: tuple[int, ...]
    scoring: str | None
    view: View
    measures: tuple[str, ...]
    mixes: Floats
    controls: tuple[str, ...]
    units: Floats
    play: Play = Play(np.empty(0), np.empty((0, 0)), 0.0)  # noqa: RUF009 (a tuple)

    @staticmethod
    def of(fit: Fit) -> "SharedPlay":
        if _KEY not in fit.details:
            raise InputError(f"it was fitted by {quote(fit.estimator)}, and not by sides")
        try:
            read = _Saved.model_validate(fit.details[_KEY])
            mixes, information = np.array(read.mixes), np.array(read.information)
            size = 3 * mixes.shape[1] + len(read.controls) + 1
            shapes = len(mixes), len(read.mean), information.shape
            if not mixes.size or shapes != (len(read.measures), size, (size, size)):
                raise ValueError
            np.linalg.cholesky(information)
        except (ValidationError, ValueError, IndexError):
            raise InputError(f'its "{_KEY}" is damaged') from None
        play = Play(np.array(read.mean), information, read.chance_of_sides)
        controls = (*read.controls,), np.array([*read.controls.values()])
        sizes = parse_sizes(read.sizes)
        return SharedPlay(sizes, fit.scoring, read.view, (*read.measures,), mixes, *controls, play)

    def to_json(self) -> dict[str, Any]:
        saved = _Saved(
            sizes="+".join(map(str, self.sizes)),
            view=self.view,
            measures=[*self.measures],
            mixes=self.mixes.tolist(),
            controls=dict(zip(self.controls, self.units.tolist(), strict=True)),
            mean=self.play.mean.tolist(),
            information=self.play.information.tolist(),
            chance_of_sides=self.play.chance_of_sides,
        )
        return {_KEY: saved.model_dump()}

    def check_scoring(self, scoring: str | None) -> None:
        if scoring != self.scoring:
            fitted, given = (quote(each or "a table") for each in (self.scoring, scoring))
            raise InputError(f"sides were fitted to {fitted}, so they do not apply to {given}")

    def check_applies(
        self, seats: int, measures: tuple[str, ...], controls: tuple[str, ...]
    ) -> None:
        if seats != sum(self.sizes):
            raise InputError(f"sides were fitted to games of {sum(self.sizes)}, not of {seats}")
        if odd := {*self.measures}.difference(measures) | {*self.controls} ^ {*controls}:
            raise InputError(f"the fit of sides and these games differ in {some(sorted(odd))}")


def pooled_fit(
    matrix: ModelMatrix, shared: SharedPlay, basis: MixBasis, covariance: Floats, loglik: float
) -> Fit:
    """The model weighs each measure apart for self, partners and opponents. This sums that up as
    one mix, which is what players want more for their own side than for the other, and one row.
    """
    theta, mixes, habits = shared.play.mean, basis.size, len(shared.controls)
    to_mix = np.kron([1, 1, -1], np.eye(mixes)) @ np.eye(3 * mixes, len(theta))
    mix = to_mix @ theta
    direction = mix / (np.linalg.norm(mix) or 1)
    to_row = block_diag(np.kron(_FROM_BLOCKS, direction), np.eye(habits), np.zeros((0, 1)))
    seats = len(matrix.row_columns)
    pooled = replace(
        matrix,
        players=(EVERYONE,),
        columns=(*_ROW, *shared.controls),
        roles=(*_ROW.values(), *matrix.roles[seats:]),
    )
    length = np.linalg.norm(shared.mixes @ direction) or 1
    units = np.append(np.full(len(_ROW), 1 / length), shared.units)
    differs = matrix.spreads > 0
    width = differs.shape[1] - habits
    evidence = np.append([differs[:, :width].any(axis=1).sum()] * 3, differs[:, width:].sum(axis=0))
    estimate = Estimate(
        Layout(EVERYONE, pooled.columns, pooled.roles, units, matrix.constant_sum),
        evidence,
        to_row @ theta,
        to_row @ covariance @ to_row.T,
        loglik=loglik,
        traits={"slip": float(expit(theta[-1]))},
    )
    fit = assemble(pooled, Family(), "", [estimate])
    return with_mix(fit, basis, mix, to_mix @ covariance @ to_mix.T) if mixes > 1 else fit
