"""What the games of a fit of sides have in common, which is all that it takes to read another."""

from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError
from socialpref.base.limits import MAX_SCORE
from socialpref.inference.data.listing import View
from socialpref.inference.model.sides import SidesModel
from socialpref.inference.model.splits import parse_kinds, spelled

_Number = Annotated[float, Field(ge=-MAX_SCORE, le=MAX_SCORE)]


class _Saved(BaseModel):
    """The key ``shared`` of a saved fit. The earliest files have one kind, and no ``shares``."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False)

    sizes: str
    shares: list[Annotated[float, Field(gt=0, le=1)]] = [1.0]
    view: View
    measures: list[str]
    mixes: list[list[_Number]]
    controls: dict[str, Annotated[float, Field(gt=0)]]
    mean: list[_Number]
    information: list[list[_Number]]
    chance_of_sides: float = Field(ge=0, le=1)


class SharedPlay(NamedTuple):
    """A model of sides, and what was learned under it.

    Attributes:
        mean, information: The normal posterior of the coefficients, were the splits known.
        shares: How common each of the model's kinds of split is.
        chance_of_sides: The probability that play depends on the split at all.
    """

    model: SidesModel
    mean: Floats
    information: Floats
    shares: Floats
    chance_of_sides: float

    @property
    def split_shares(self) -> Floats:
        """How common each split is, if there are sides."""
        kinds = self.model.split_kinds
        return (self.shares / np.bincount(kinds))[kinds]

    @property
    def at_start(self) -> Floats:
        """The probability of each split before any move."""
        return self.doubted(self.split_shares)

    def doubted(self, probabilities: Floats) -> Floats:
        """Allow for there being no sides, in which case every split is as good as another."""
        sure = self.chance_of_sides
        return np.asarray(sure * probabilities + (1 - sure) / probabilities.shape[-1])

    @classmethod
    def from_json(cls, document: Mapping[str, Any], scoring: str | None) -> "SharedPlay":
        """Read what :meth:`to_json` wrote, or raise ``InputError``."""
        try:
            saved = _Saved.model_validate(document)
            mixes, information = np.array(saved.mixes), np.array(saved.information)
            kinds, units = parse_kinds(saved.sizes), np.array([*saved.controls.values()])
            model = SidesModel(
                kinds, scoring, saved.view, (*saved.measures,), mixes, (*saved.controls,), units
            ).with_kinds(kinds)
            found = len(mixes), len(saved.shares), len(saved.mean), *information.shape
            if not mixes.size or found != (len(saved.measures), len(kinds), *[model.size] * 3):
                raise ValueError
            np.linalg.cholesky(information)
        except (ValidationError, ValueError, IndexError):
            raise InputError('its "shared" is damaged') from None
        shares = np.array(saved.shares) / sum(saved.shares)
        return cls(model, np.array(saved.mean), information, shares, saved.chance_of_sides)

    def to_json(self) -> dict[str, Any]:
        model = self.model
        return _Saved(
            sizes=spelled(*model.kinds),
            shares=self.shares.tolist(),
            view=model.view,
            measures=[*model.measures],
            mixes=model.mixes.tolist(),
            controls=dict(zip(model.controls, model.units.tolist(), strict=True)),
            mean=self.mean.tolist(),
            information=self.information.tolist(),
            chance_of_sides=self.chance_of_sides,
        ).model_dump()
