"""Types of players: a few rows that, between them, explain a whole population."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError, quote
from socialpref.inference.model.curves import kept_as
from socialpref.inference.model.design import Design, option_logs
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.priors import Normal, Prior
from socialpref.inference.model.utilities import Family
from socialpref.inference.results import notices
from socialpref.inference.results.estimates import Estimate
from socialpref.inference.results.notices import SURE, Notice
from socialpref.inference.results.parameters import Parameter, Parameters, type_odds, type_share
from socialpref.inference.results.report import Report
from socialpref.inference.results.sections import ModelSize, PlayerType, Sections
from socialpref.inference.solvers.em import ExpectationMaximisation, log_shares
from socialpref.inference.solvers.identification import unidentified
from socialpref.inference.solvers.newton import flattened, maximise
from socialpref.inference.solvers.separation import separated
from socialpref.inference.solvers.solver import Solver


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

    def report(self, family: Family) -> Report:
        if (design := self._design) is None:
            return Report()
        types = self._types
        count, width = types.thetas.shape
        described, jacobian = {}, np.zeros((count * (width + 1), len(self._covariance)))
        for kind, theta in enumerate(types.thetas):
            estimate = Estimate(design.layout, design.evidence, theta, blind=self._blind)
            labels, values, slopes = estimate.reparameterised(family)
            first = kind * (width + 1)
            jacobian[first, count * width + kind] = 1
            jacobian[first + 1 : first + 1 + width, kind * width : (kind + 1) * width] = slopes
            described[type_share(kind + 1)] = types.shares[kind]
            described |= {
                label._replace(type=kind + 1): x for label, x in zip(labels, values, strict=True)
            }
        shifts = [(kind, at) for kind in range(1, count) for at in range(len(self._scale))]
        for kind, at in shifts:
            name, scale = design.matrix.personal[at], self._scale[at]
            described[type_odds(kind + 1, name)] = types.odds[kind, 1 + at] / scale
            place = count * (width + 1) + (kind - 1) * types.odds.shape[1] + 1 + at
            jacobian = np.vstack([jacobian, np.eye(1, jacobian.shape[1], place) / scale])
        joint = Parameters.of(
            list(described), np.array([*described.values()]), jacobian, self._covariance
        )
        by_type: list[dict[str, Parameter]] = [{} for _ in range(count)]
        for label, parameter in joint.table.items():
            by_type[label.type - 1][label.short_name] = parameter
        free = count * (int((design.evidence > 0).sum()) - design.layout.centred + 1) + len(shifts)
        bic = float((free - 1) * np.log(len(types.memberships)) - 2 * types.loglik)
        sure = int((types.memberships.max(axis=1) >= SURE).sum())
        summed_up = notices.fit_of_types(types.loglik, bic, sure, len(types.memberships))
        return Report(
            [*self._warnings(design), notices.types(by_type), summed_up],
            Sections(types=[*map(PlayerType.of, by_type)], bic=bic, size=ModelSize(free - 1)),
            shared=[joint],
            hides_own=True,
            loglik=float(types.loglik),
        )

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

    def _warnings(self, design: Design) -> Iterator[Notice]:
        types, weak = self._types, Normal.weak(design.size)
        if len(types.shares) < self.count:
            yield notices.too_few_for_types(self.count, len(types.shares))
        if not types.converged:
            yield notices.types_not_converged()
        for kind, belongs in enumerate(types.memberships.T, 1):
            if belongs.sum() < 2:
                yield notices.small_type(kind)
            members = replace(design, weights=(belongs > 0.5).repeat(np.diff(design.cells)) * 1.0)
            if members.weights.any() and separated(members, weak, maximise(members, weak)).any():
                yield notices.separated_type(kind)


def _personal(matrix: ModelMatrix) -> Floats:
    """For each decision, the covariates of its chooser's type."""
    columns = [matrix.extras[kept_as(name)][matrix.starts[:-1]] for name in matrix.personal]
    return np.reshape(columns, (len(columns), len(matrix))).T
