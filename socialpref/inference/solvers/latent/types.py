"""Types of players: a few rows that, between them, explain a whole population."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError, quote
from socialpref.inference.model.curves import kept_as
from socialpref.inference.model.design import Design, option_logs
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.priors import Normal, Prior
from socialpref.inference.model.utilities import Family
from socialpref.inference.results import notices, section_notes
from socialpref.inference.results.estimates import Estimate
from socialpref.inference.results.notice import Notice
from socialpref.inference.results.notices import SURE
from socialpref.inference.results.parameters import Parameter, Parameters, type_odds, type_share
from socialpref.inference.results.report import Report
from socialpref.inference.results.sections import ModelSize, PlayerType, Sections
from socialpref.inference.solvers.identification import unidentified
from socialpref.inference.solvers.latent.classes import log_shares
from socialpref.inference.solvers.latent.type_search import TypeSearch
from socialpref.inference.solvers.newton import flattened, maximise
from socialpref.inference.solvers.separation import separated
from socialpref.inference.solvers.solver import Solver


@dataclass
class FiniteMixture(Solver):
    """A player's estimate is the mean of the types', by the probability that they are of each.

    Attributes:
        count: How many types are asked for.
        seed: It draws the starts of the search.
    """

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
        matrix = matrix[np.argsort(matrix.player, kind="stable")].replace(sources=())
        design = self._design = Design.of(matrix, clusters=matrix.player)
        normal = design.normal(prior)
        personal = _personal(matrix)[design.cells[:-1]]
        self._centre, self._scale = personal.mean(axis=0), personal.std(axis=0)
        if not self._scale.all():
            name = quote(matrix.personal[self._scale.argmin()])
            raise InputError(f"the covariate {name} is the same for everyone")
        normal = flattened(design, normal) if prior.is_flat else normal
        search = TypeSearch(design, self._traits(personal), normal, min(self.count, len(personal)))
        types = self._types = search.find(np.random.default_rng(self.seed))
        names = [matrix.players[player] for player in matrix.player[design.cells[:-1]]]
        self._memberships = dict(zip(names, types.memberships, strict=True))

        self._blind = unidentified(design)
        own = np.arange(types.thetas.size).reshape(types.thetas.shape)
        within = types.covariance[own[:, :, None], own[:, None]]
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
        types, joint = self._types, self._parameters(design, family)
        by_type: list[dict[str, Parameter]] = [{} for _ in types.shares]
        for label, parameter in joint.table.items():
            by_type[label.type - 1][label.short_name] = parameter
        tested = int((design.evidence > 0).sum())
        free_in_a_type = tested - design.layout.centred - len(self._blind)
        free = len(types.shares) * free_in_a_type + types.odds[1:].size
        bic = float(free * np.log(len(types.memberships)) - 2 * types.loglik)
        sure = int((types.memberships.max(axis=1) >= SURE).sum())
        summed_up = notices.fit_of_types(types.loglik, bic, sure, len(types.memberships))
        return Report(
            [*self._warnings(design), section_notes.types(by_type), summed_up],
            Sections(types=[*map(PlayerType.of, by_type)], bic=bic, size=ModelSize(free)),
            shared=[joint],
            hides_own=True,
            loglik=float(types.loglik),
        )

    def log_proba(self, matrix: ModelMatrix) -> Floats | None:
        """Mix the types' forecasts by each player's memberships, or for a stranger by share."""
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

    def _parameters(self, design: Design, family: Family) -> Parameters:
        """Describe each type by its share and its family's parameters; then add the odds."""
        types = self._types
        # Each row picks one figure out of those that the covariance is of.
        picks, ends = np.eye(len(types.covariance)), [types.thetas.size, len(types.shares)]
        of_thetas, of_shares, of_odds = np.split(picks, np.cumsum(ends))
        described, jacobian = {}, []
        for index, own in enumerate(np.split(of_thetas, len(types.thetas))):
            theta, number = types.thetas[index], index + 1
            estimate = Estimate(design.layout, design.evidence, theta, blind=self._blind)
            labels, values, slopes = estimate.reparameterised(family)
            described[type_share(number)] = types.shares[index]
            for label, value in zip(labels, values, strict=True):
                described[label._replace(type=number)] = value
            jacobian += [of_shares[index], *(slopes @ own)]
        for index, own in enumerate(of_odds.reshape(-1, types.odds.shape[1], len(picks)), 1):
            for trait, name in enumerate(design.matrix.personal, 1):
                scale = self._scale[trait - 1]
                described[type_odds(index + 1, name)] = types.odds[index, trait] / scale
                jacobian.append(own[trait] / scale)
        values = np.array([*described.values()])
        return Parameters.of([*described], values, np.array(jacobian), types.covariance)

    def _traits(self, personal: Floats) -> Floats:
        return np.column_stack([np.ones(len(personal)), (personal - self._centre) / self._scale])

    def _warnings(self, design: Design) -> Iterator[Notice]:
        types, weak = self._types, Normal.weak(design.size)
        if len(types.shares) < self.count:
            yield notices.too_few_for_types(self.count, len(types.shares))
        if not types.converged:
            yield notices.types_not_converged()
        for number, belongs in enumerate(types.memberships.T, 1):
            if belongs.sum() < 2:
                yield notices.small_type(number)
            members = design.with_cells(belongs > 0.5)
            if len(members.decisions) and separated(members, weak, maximise(members, weak)).any():
                yield notices.separated_type(number)


def _personal(matrix: ModelMatrix) -> Floats:
    """Return for each decision the covariates of its chooser's type."""
    columns = [matrix.extras[kept_as(name)][matrix.starts[:-1]] for name in matrix.personal]
    return np.reshape(columns, (len(columns), len(matrix))).T
