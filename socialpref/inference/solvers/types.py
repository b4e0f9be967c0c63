"""Types of players: a few rows that, between them, explain a whole population."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError, quote
from socialpref.display.wording import aligned
from socialpref.inference.model.curves import kept_as
from socialpref.inference.model.design import Design, option_logs
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.priors import Normal, Prior
from socialpref.inference.model.utilities import Family
from socialpref.inference.results.assembly import flat_parameters
from socialpref.inference.results.estimates import Estimate, Parameters
from socialpref.inference.results.figures import Parameter
from socialpref.inference.results.fit_file import plain
from socialpref.inference.solvers.em import ExpectationMaximisation, Types, log_shares
from socialpref.inference.solvers.identification import unidentified
from socialpref.inference.solvers.newton import flattened, maximise
from socialpref.inference.solvers.separation import separated
from socialpref.inference.solvers.solver import Solver

_SURE = 0.9


@dataclass
class FiniteMixture(Solver):
    """A player's estimate is the mean of the types', by the probability that they are of each."""

    count: int
    seed: int

    fits_curves = True

    def __post_init__(self) -> None:
        self._design: Design | None = None

    def solve(self, matrix: ModelMatrix, prior: Prior) -> Iterator[Estimate]:
        if (matrix.parties != np.arange(len(matrix.columns))).any():
            raise InputError("mixture needs the same payoff columns in every table, in one order")
        if not len(matrix):
            return
        matrix = replace(matrix[np.argsort(matrix.player, kind="stable")], sources=())
        design = self._design = Design.of(matrix, clusters=matrix.player)
        normal = design.normal(prior)
        personal = _personal(matrix)[design.cells[:-1]]
        self._centre, self._scale = personal.mean(axis=0), personal.std(axis=0)
        if not self._scale.all():
            name = quote(matrix.personal[self._scale.argmin()])
            raise InputError(f"the covariate {name} is the same for everyone")
        normal = flattened(design, normal) if prior.is_flat else normal
        em = ExpectationMaximisation(design, normal, self._traits(personal))
        types = em.find(min(self.count, len(design.slots)), np.random.default_rng(self.seed))
        self._types, self._covariance = types, em.covariance(types)
        names = [matrix.players[player] for player in matrix.player[design.cells[:-1]]]
        self._memberships = dict(zip(names, types.memberships, strict=True))

        self._blind = unidentified(design)
        own = np.arange(types.thetas.size).reshape(types.thetas.shape)
        within = self._covariance[own[:, :, None], own[:, None]]
        for (name, belongs), evidence in zip(self._memberships.items(), design.tested, strict=True):
            mean = belongs @ types.thetas
            offsets = types.thetas - mean
            covariance = np.tensordot(belongs, within, 1) + offsets.T * belongs @ offsets
            likeliest = {"type": belongs.argmax() + 1, "type_probability": belongs.max()}
            layout = design.layout._replace(player=name)
            yield Estimate(layout, evidence, mean, covariance, traits=likeliest, blind=self._blind)

    def report(self, family: Family) -> dict[str, Any]:
        if (design := self._design) is None:
            return {}
        types = self._types
        count, width = types.thetas.shape
        described, jacobian = {}, np.zeros((count * (width + 1), len(self._covariance)))
        for kind, theta in enumerate(types.thetas):
            estimate = Estimate(design.layout, design.evidence, theta, blind=self._blind)
            names, values, slopes = estimate.reparameterised(family)
            names = ["own share" if name == "share" else name for name in names]
            first = kind * (width + 1)
            jacobian[first, count * width + kind] = 1
            jacobian[first + 1 : first + 1 + width, kind * width : (kind + 1) * width] = slopes
            described[f"type {kind + 1}: share"] = types.shares[kind]
            described |= {
                f"type {kind + 1}: {name}": x for name, x in zip(names, values, strict=True)
            }
        shifts = [(kind, at) for kind in range(1, count) for at in range(len(self._scale))]
        for kind, at in shifts:
            name, scale = design.matrix.personal[at], self._scale[at]
            described[f"type {kind + 1}: odds:{name}"] = types.odds[kind, 1 + at] / scale
            place = count * (width + 1) + (kind - 1) * types.odds.shape[1] + 1 + at
            jacobian = np.vstack([jacobian, np.eye(1, jacobian.shape[1], place) / scale])
        joint = Parameters.of(
            list(described), np.array([*described.values()]), jacobian, self._covariance
        )
        by_type: list[dict[str, Parameter]] = [{} for _ in range(count)]
        for name, parameter in joint.named.items():
            number, _, own = name.removeprefix("type ").partition(": ")
            by_type[int(number) - 1][own] = parameter
        free = count * (int((design.evidence > 0).sum()) - design.layout.centred + 1) + len(shifts)
        bic = float((free - 1) * np.log(len(types.memberships)) - 2 * types.loglik)
        return {
            **flat_parameters({"types": joint}),
            "loglik": float(types.loglik),
            "warnings": list(self._warnings(design)),
            "details": {
                "types": [*map(_type_json, by_type)],
                "bic": bic,
                "size": {"parameters": free - 1},
            },
            "notes": list(_notes(types, by_type, bic)),
        }

    def log_proba(self, matrix: ModelMatrix) -> Floats | None:
        """The types' predictions, mixed by what is known of each player: a stranger's, by share."""
        if (design := self._design) is None:
            return None
        types, columns = self._types, design.matrix.columns
        if matrix.columns != columns:
            raise InputError(f"the types weigh {columns}, but these have {matrix.columns}")
        known = np.exp(log_shares(self._traits(_personal(matrix)), types.odds))
        for player, decisions in matrix.by_player():
            known[decisions] = self._memberships.get(matrix.players[player], known[decisions])
        mixed = np.full(len(matrix.values), -np.inf)
        for theta, belongs in zip(types.thetas, known.T, strict=True):
            by_type = option_logs(matrix, theta[matrix.parties], design.units)
            with np.errstate(divide="ignore"):
                mixed = np.logaddexp(mixed, by_type + np.log(belongs).repeat(matrix.sizes))
        return mixed

    def _traits(self, personal: Floats) -> Floats:
        return np.column_stack([np.ones(len(personal)), (personal - self._centre) / self._scale])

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
            if members.weights.any() and separated(members, weak, maximise(members, weak)).any():
                yield (
                    f"separation: the choices of type {kind} limit some of its weights on one "
                    "side only, so the prior sets their size"
                )


def _personal(matrix: ModelMatrix) -> Floats:
    """For each decision, the covariates of its chooser's type."""
    columns = [matrix.extras[kept_as(name)][matrix.starts[:-1]] for name in matrix.personal]
    return np.reshape(columns, (len(columns), len(matrix))).T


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
    names = [*described[-1]]
    rows = [
        [str(kind), *(cell(each[name]) if name in each else "" for name in names)]
        for kind, each in enumerate(described, 1)
    ]
    yield from aligned([["type", *names], *rows])
    sure = int((types.memberships.max(axis=1) >= _SURE).sum())
    yield (
        f"Log likelihood {types.loglik:.2f}, BIC {bic:.1f}. {sure:,} of {len(types.memberships):,} "
        f"players belong to one type with probability {_SURE:g} or more."
    )
