"""A league of named people, by the social relations model.

The league's figures are learned from a bounded sample. Each player is then fitted from their own
decisions under the prior that those give, so the cost is that of fitting them alone.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.base.limits import MAX_POPULATION_CELLS, MAX_POPULATION_OPTIONS
from socialpref.inference.model.design import Design
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.priors import Prior
from socialpref.inference.model.utilities import Family
from socialpref.inference.results import notices
from socialpref.inference.results.estimates import Estimate
from socialpref.inference.results.parameters import Parameters
from socialpref.inference.results.report import Report
from socialpref.inference.solvers.clusters import Cluster
from socialpref.inference.solvers.covariance import Errors, with_doubt
from socialpref.inference.solvers.hierarchy.common import usual_covariates
from socialpref.inference.solvers.hierarchy.league_forecast import LeagueForecast
from socialpref.inference.solvers.hierarchy.league_prior import LeaguePrior
from socialpref.inference.solvers.hierarchy.network import Network
from socialpref.inference.solvers.hierarchy.network_figures import NetworkFigures
from socialpref.inference.solvers.hierarchy.network_fit import NetworkFit
from socialpref.inference.solvers.hierarchy.network_sample import Budget, sample_of
from socialpref.inference.solvers.identification import involved
from socialpref.inference.solvers.mode import Mode, Newton
from socialpref.inference.solvers.solver import Solver

_OPTIONS_FOR_A_PRIOR = 200_000
_COEFFICIENTS_FOR_A_PRIOR = 25_000  # of all a sample's cells together


class _UnderLeaguePrior(Newton):
    """The prior is informative, so neither separation nor sharp play needs any allowance."""

    @classmethod
    def _modes(cls, designs: list[Design], prior: Prior) -> list[Mode]:
        assert isinstance(prior, LeaguePrior)
        return [*prior.modes(designs)]

    @classmethod
    def _errors(cls, mode: Mode, enough: int) -> Errors:
        assert mode.doubt is not None
        return with_doubt(super()._errors(mode, enough), mode.doubt)


@dataclass
class ShrunkRows(Solver):
    """Fits each player under the league's prior. Each has slopes of their own."""

    cluster: Cluster | None

    def solve(self, matrix: ModelMatrix, prior: Prior) -> Iterator[Estimate]:
        sample, people = sample_of(matrix, self._budget(matrix))
        fit = self._fit_network(sample)
        self._prior = league = fit.league_prior(people)
        self._newton = _UnderLeaguePrior(self.cluster)
        self._forecast = LeagueForecast(
            matrix, league, fit.generosity() if len(sample) == len(matrix) else None
        )
        for estimate in self._newton.solve(matrix, league):
            self._forecast.note(estimate)
            evidence = league.evidence(estimate.evidence, estimate.layout.is_own)
            shrunk = replace(estimate, evidence=evidence, is_shrunk=True)
            yield shrunk if _is_blind_to_a_term(shrunk) else _as_identified(shrunk)

    def report(self, family: Family) -> Report:
        """A shrunk fit's likelihood is no maximum, so it has no size for a likelihood ratio."""
        alone = self._newton.report(family)
        notes = [each for each in alone.notices if each != notices.few_decisions_each()]
        notes.append(notices.shrunk_rows(self._prior.hides_own))
        return replace(alone, notices=notes, sections=replace(alone.sections, size=None))

    def log_proba(self, matrix: ModelMatrix) -> Floats:
        return self._forecast.log_proba(matrix)

    def _budget(self, matrix: ModelMatrix) -> Budget:
        return Budget(_OPTIONS_FOR_A_PRIOR, _COEFFICIENTS_FOR_A_PRIOR // matrix.parties.shape[1])

    def _fit_network(self, sample: ModelMatrix) -> NetworkFit:
        return NetworkFit.of(Network.of(sample, shares_slopes=False), with_errors=False)


class SocialRelations(ShrunkRows):
    """Also reports the league's figures, from a far larger sample. Slopes are shared."""

    def solve(self, matrix: ModelMatrix, prior: Prior) -> Iterator[Estimate]:
        by_player = matrix.by_player()
        for estimate, (player, own) in zip(super().solve(matrix, prior), by_player, strict=True):
            place = int(self._prior.places(player))
            effects = Parameters({}) if place < 0 else self._figures.effects_of(place)
            if matrix.standardiser:
                estimate = _at_usual_covariates(estimate, matrix, own)
            yield replace(_as_identified(estimate), beside=effects, loglik=None)

    def report(self, family: Family) -> Report:
        return self._figures.report()

    def _budget(self, matrix: ModelMatrix) -> Budget:
        return Budget(MAX_POPULATION_OPTIONS, MAX_POPULATION_CELLS)

    def _fit_network(self, sample: ModelMatrix) -> NetworkFit:
        fit = NetworkFit.of(Network.of(sample, shares_slopes=True), with_errors=True)
        self._figures = NetworkFigures(fit)
        return fit


def _is_blind_to_a_term(estimate: Estimate) -> bool:
    """Whether a control or a slope is unidentified. The league says enough of the row's weights."""
    blind = estimate.blind
    return blind is not None and bool(involved(blind)[~estimate.in_row].any())


def _as_identified(estimate: Estimate) -> Estimate:
    """Drop the directions that the player's choices leave open, but the league's model fixes."""
    warnings = [each for each in estimate.warnings if each.code != "unidentified"]
    return replace(estimate, blind=None, warnings=warnings)


def _at_usual_covariates(estimate: Estimate, matrix: ModelMatrix, decisions: Ints) -> Estimate:
    """Add to each weight on another the effect of that pair's mean covariates."""
    design, layout = Design.of(matrix.part(decisions)), estimate.layout
    meetings = design.gather(np.broadcast_to(design.cell_sizes[:, None], design.slots.shape))
    is_other, mean = layout.in_row & ~layout.is_own, estimate.mean.copy()
    for column, _, usual in usual_covariates(design):
        totals = np.broadcast_to((usual * design.cell_sizes)[:, None], design.slots.shape)
        covariate = (design.gather(totals) / meetings)[: len(mean)]
        slope = estimate.mean[np.searchsorted(design.targets, column)]
        mean += is_other * covariate * slope * layout.units
    return replace(estimate, mean=mean)
