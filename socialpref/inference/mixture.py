"""Types of players: a few rows that, between them, explain a whole population."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError
from socialpref.base.specs import check_range
from socialpref.display.wording import aligned
from socialpref.inference.data.choices import Choices, View
from socialpref.inference.data.utilities import (
    LINEAR,
    Utility,
    find_features,
    parameters_of,
    self_and_others,
    with_utility,
)
from socialpref.inference.estimator import Estimator
from socialpref.inference.likelihood.design import log_probabilities
from socialpref.inference.likelihood.mixture_search import TypeFinder, Types
from socialpref.inference.likelihood.newton import (
    SD_RANGE,
    Prior,
    given_sd,
    maximise,
    typical_spreads,
    without_prior,
)
from socialpref.inference.results.fit import Fit, Parameter
from socialpref.inference.results.fit_file import plain
from socialpref.inference.results.rows import Row, assemble, normal_row

_MOST_TYPES = 50
_SURE = 0.9


@dataclass(kw_only=True, eq=False, repr=False)
class Mixture(Estimator):
    """Each player is of one of a few types, and each type is a conditional logit.

    In a game, a type is a weight on ``self`` and one on every ``other``. A player's row is the
    mean of the types' by their probabilities. Types are numbered from the commonest.

    Attributes:
        types: How many there are.
        utility: What is weighed, as for ``ConditionalLogit``.
        prior: On each type's coefficients, as for ``ConditionalLogit``.
        seed: Draws the starting points.
    """

    name = "mixture"
    _REFITTED = (*Estimator._REFITTED, "_finder", "_types")

    types: int = 3
    utility: Utility = LINEAR
    prior: float | Literal["auto", "none"] | None = "auto"
    seed: int = 0
    view: View = "full"

    def _check_keys(self) -> None:
        super()._check_keys()
        check_range("mixture: types", self.types, 1, _MOST_TYPES)
        check_range("mixture: seed", self.seed, 0)
        check_range("mixture: prior", given_sd(self.prior), *SD_RANGE)
        find_features(self.utility)

    def _features(self, choices: Choices) -> Choices:
        features = with_utility(choices, self.utility)
        if features is choices:
            features = replace(self_and_others(choices), constant_sum=choices.constant_sum)
        if (features.parties != np.arange(len(features.columns))).any():
            raise InputError("mixture needs the same payoff columns in every table, in one order")
        return features

    def _estimate(self, choices: Choices) -> Fit:
        if not len(choices):
            return assemble(self._features(choices), self.spec, [])
        finder, types = self._finder, self._types
        count, width = types.thetas.shape
        covariance = finder.covariance(types)
        blocks = [
            covariance[at : at + width, at : at + width] for at in range(0, count * width, width)
        ]
        shares = zip(types.shares, np.sqrt(covariance.diagonal()[-count:]), strict=True)
        described = [
            {"share": Parameter(*map(float, share))}
            | parameters_of(self.utility, finder.design, theta, block)
            for share, theta, block in zip(shares, types.thetas, blocks, strict=True)
        ]
        free = count * (int((finder.design.evidence > 0).sum()) - finder.features.constant_sum + 1)
        bic = float((free - 1) * np.log(len(types.memberships)) - 2 * types.loglik)
        return assemble(
            finder.features,
            self.spec,
            self._rows(np.array(blocks)),
            parameters={
                f"type {kind}: {name}": value
                for kind, parameters in enumerate(described, 1)
                for name, value in parameters.items()
            },
            loglik=float(types.loglik),
            warnings=list(self._doubts()),
            details={"types": [*map(_type_json, described)], "bic": bic},
            notes=tuple(_notes(types, described, bic)),
        )

    def _rows(self, blocks: Floats) -> Iterator[Row]:
        """A player's doubt is that within each type, plus that of which type they are."""
        design, types = self._finder.design, self._types
        movers = design.choices.player[design.cells[:-1]].tolist()
        for player, belongs, evidence in zip(movers, types.memberships, design.tested, strict=True):
            mean = belongs @ types.thetas
            offsets = types.thetas - mean
            covariance = np.tensordot(belongs, blocks, 1) + offsets.T * belongs @ offsets
            centre = design.choices.constant_sum
            row = normal_row(player, design.targets, evidence, mean, covariance, centre=centre)
            likeliest = {"type": belongs.argmax() + 1, "type_probability": belongs.max()}
            yield replace(row, traits={**row.traits, **likeliest})

    def _doubts(self) -> Iterator[str]:
        design, types, prior = self._finder.design, self._types, self._weak_prior()
        if len(types.shares) < self.types:
            yield f"too few players for {self.types} types, so {len(types.shares)} are fitted"
        if not types.converged:
            yield "the search for types did not converge; there may be fewer than were asked for"
        for kind, belongs in enumerate(types.memberships.T, 1):
            if belongs.sum() < 2:
                yield f"type {kind} has fewer than two players; there may be fewer types"
            members = replace(design, weights=(belongs > 0.5).repeat(np.diff(design.cells)) * 1.0)
            if members.weights.any() and not without_prior(
                members, prior, maximise(members, prior)
            ):
                yield f"separation: type {kind} is finite only through the prior"

    def _log_proba(self, choices: Choices) -> Floats:
        """The types' predictions, mixed by what is known of each player: a stranger's, by share."""
        fit, types, features = self.result_, self._types, self._features(choices)
        if features.columns != fit.columns:
            raise InputError(f"the types weigh {fit.columns}, but these have {features.columns}")
        memberships = np.tile(types.shares, (len(fit.players) + 1, 1))
        memberships[np.unique(self._finder.features.player)] = types.memberships
        known = fit.player_indices(features.players)[features.player]
        mixed = np.full(len(features.values), -np.inf)
        for theta, belongs in zip(types.thetas, memberships[known].T, strict=True):
            by_type = log_probabilities(features, np.broadcast_to(theta, features.parties.shape))
            with np.errstate(divide="ignore"):
                mixed = np.logaddexp(mixed, by_type + np.log(belongs).repeat(features.sizes))
        return mixed

    def _weak_prior(self) -> Prior:
        return Prior.weak(self._finder.prior.unit)

    @cached_property
    def _finder(self) -> TypeFinder:
        features = self._features(self._choices)
        features = features[np.argsort(features.player, kind="stable")]
        prior = Prior.weak(typical_spreads(features), given_sd(self.prior))
        return TypeFinder(features, prior.flattened() if self.prior in (None, "none") else prior)

    @cached_property
    def _types(self) -> Types:
        count = min(self.types, len(self._finder.design.slots))
        return self._finder.find(count, self._weak_prior(), np.random.default_rng(self.seed))


def _type_json(described: dict[str, Parameter]) -> dict[str, Any]:
    parameters = {
        name: dict(zip(Parameter._fields, plain(value), strict=True))
        for name, value in described.items()
    }
    return {"share": parameters.pop("share")["estimate"], "parameters": parameters}


def _notes(types: Types, described: list[dict[str, Parameter]], bic: float) -> Iterator[str]:
    def cell(value: Parameter) -> str:
        return "unknown" if np.isnan(value.estimate) else f"{value.estimate:.3g} ({value.se:.2g})"

    yield "Types, with standard errors:"
    rows = [[str(kind), *map(cell, each.values())] for kind, each in enumerate(described, 1)]
    yield from aligned([["type", *described[0]], *rows])
    sure = int((types.memberships.max(axis=1) >= _SURE).sum())
    yield (
        f"Log likelihood {types.loglik:.2f}, BIC {bic:.1f}. {sure:,} of {len(types.memberships):,} "
        f"players belong to one type with probability {_SURE:g} or more."
    )
