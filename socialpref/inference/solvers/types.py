"""Types of players: a few rows that, between them, explain a whole population."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError
from socialpref.display.wording import aligned
from socialpref.inference.model.design import Design
from socialpref.inference.model.likelihood import log_probabilities
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.priors import Normal, Prior
from socialpref.inference.model.utilities import Family
from socialpref.inference.results.assembly import flat_parameters
from socialpref.inference.results.estimates import Estimate, Parameters
from socialpref.inference.results.figures import Parameter
from socialpref.inference.results.fit_file import plain
from socialpref.inference.solvers.em import ExpectationMaximisation, Types
from socialpref.inference.solvers.newton import flattened, maximise, without_prior
from socialpref.inference.solvers.solver import Solver

_SURE = 0.9


@dataclass
class FiniteMixture(Solver):
    """A player's estimate is the mean of the types', by the probability that they are of each."""

    count: int
    seed: int

    def __post_init__(self) -> None:
        self._design: Design | None = None

    def solve(self, matrix: ModelMatrix, prior: Prior) -> Iterator[Estimate]:
        if (matrix.parties != np.arange(len(matrix.columns))).any():
            raise InputError("mixture needs the same payoff columns in every table, in one order")
        if not len(matrix):
            return
        matrix = matrix[np.argsort(matrix.player, kind="stable")]
        design = self._design = Design.of(matrix, clusters=matrix.player)
        normal = design.normal(prior)
        em = ExpectationMaximisation(design, flattened(design, normal) if prior.is_flat else normal)
        types = em.find(min(self.count, len(design.slots)), np.random.default_rng(self.seed))
        self._types, self._covariance = types, em.covariance(types)
        names = [matrix.players[player] for player in matrix.player[design.cells[:-1]]]
        self._memberships = dict(zip(names, types.memberships, strict=True))

        own = np.arange(types.thetas.size).reshape(types.thetas.shape)
        within = self._covariance[own[:, :, None], own[:, None]]
        for (name, belongs), evidence in zip(self._memberships.items(), design.tested, strict=True):
            mean = belongs @ types.thetas
            offsets = types.thetas - mean
            covariance = np.tensordot(belongs, within, 1) + offsets.T * belongs @ offsets
            likeliest = {"type": belongs.argmax() + 1, "type_probability": belongs.max()}
            layout = design.layout._replace(player=name)
            yield Estimate(layout, evidence, mean, covariance, traits=likeliest)

    def report(self, family: Family) -> dict[str, Any]:
        if (design := self._design) is None:
            return {}
        types = self._types
        count, width = types.thetas.shape
        described, jacobian = {}, np.zeros((count * (width + 1),) * 2)
        for kind, theta in enumerate(types.thetas):
            estimate = Estimate(design.layout, design.evidence, theta)
            names, values, slopes = estimate.reparameterised(family)
            first = kind * (width + 1)
            jacobian[first, count * width + kind] = 1
            jacobian[first + 1 : first + 1 + width, kind * width : (kind + 1) * width] = slopes
            described[f"type {kind + 1}: share"] = types.shares[kind]
            described |= {
                f"type {kind + 1}: {name}": x for name, x in zip(names, values, strict=True)
            }
        joint = Parameters.of(
            list(described), np.array([*described.values()]), jacobian, self._covariance
        )
        each = list(joint.named.values())
        by_type = [
            dict(zip(["share", *names], each[at : at + width + 1], strict=True))
            for at in range(0, len(each), width + 1)
        ]
        free = count * (int((design.evidence > 0).sum()) - design.layout.centred + 1)
        bic = float((free - 1) * np.log(len(types.memberships)) - 2 * types.loglik)
        return {
            **flat_parameters({"types": joint}),
            "loglik": float(types.loglik),
            "warnings": list(self._warnings(design)),
            "details": {"types": [*map(_type_json, by_type)], "bic": bic},
            "notes": list(_notes(types, by_type, bic)),
        }

    def log_proba(self, matrix: ModelMatrix) -> Floats | None:
        """The types' predictions, mixed by what is known of each player: a stranger's, by share."""
        if (design := self._design) is None:
            return None
        types, columns = self._types, design.matrix.columns
        if matrix.columns != columns:
            raise InputError(f"the types weigh {columns}, but these have {matrix.columns}")
        known = np.array([self._memberships.get(name, types.shares) for name in matrix.players])
        mixed = np.full(len(matrix.values), -np.inf)
        for theta, belongs in zip(types.thetas / design.units, known[matrix.player].T, strict=True):
            by_type = log_probabilities(matrix, theta[matrix.parties])
            with np.errstate(divide="ignore"):
                mixed = np.logaddexp(mixed, by_type + np.log(belongs).repeat(matrix.sizes))
        return mixed

    def _warnings(self, design: Design) -> Iterator[str]:
        types, weak = self._types, Normal.weak(design.size)
        if len(types.shares) < self.count:
            yield f"too few players for {self.count} types, so {len(types.shares)} are fitted"
        if not types.converged:
            yield "the search for types did not converge; there may be fewer than were asked for"
        for kind, belongs in enumerate(types.memberships.T, 1):
            if belongs.sum() < 2:
                yield f"type {kind} has fewer than two players; there may be fewer types"
            members = replace(design, weights=(belongs > 0.5).repeat(np.diff(design.cells)) * 1.0)
            if members.weights.any() and not without_prior(members, weak, maximise(members, weak)):
                yield f"separation: type {kind} is finite only through the prior"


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
