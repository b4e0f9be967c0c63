"""A league of named people, by the social relations model.

The league's figures are learned from a bounded sample. Each player is then fitted from their own
decisions under the prior that those give, so the cost is that of fitting them alone.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, NamedTuple

import numpy as np

from socialpref.base.arrays import Floats, Ints
from socialpref.base.limits import MAX_POPULATION_CELLS, MAX_POPULATION_OPTIONS
from socialpref.inference.data.memory import Memory
from socialpref.inference.model.design import Design
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.pieces import Giant
from socialpref.inference.model.priors import Prior
from socialpref.inference.model.problem import Problem
from socialpref.inference.model.sharded import ShardedMatrix
from socialpref.inference.model.utilities import Family
from socialpref.inference.results import notices
from socialpref.inference.results.assembly import FittedPlayer
from socialpref.inference.results.estimates import Estimate
from socialpref.inference.results.parameters import Parameters
from socialpref.inference.results.report import Report
from socialpref.inference.solvers.clusters import Cluster, spans_pieces
from socialpref.inference.solvers.covariance import Errors
from socialpref.inference.solvers.hierarchy.common import usual_covariates
from socialpref.inference.solvers.hierarchy.league_forecast import Coefficients, LeagueForecast
from socialpref.inference.solvers.hierarchy.league_prior import LeaguePrior, Moments
from socialpref.inference.solvers.hierarchy.network import Network
from socialpref.inference.solvers.hierarchy.network_figures import NetworkFigures
from socialpref.inference.solvers.hierarchy.network_fit import NetworkFit
from socialpref.inference.solvers.hierarchy.network_sample import Budget, sample_of
from socialpref.inference.solvers.identification import involved
from socialpref.inference.solvers.mode import Mode, Newton
from socialpref.inference.solvers.solver import Solver, fitted_apart

_OPTIONS_FOR_A_PRIOR = 200_000
_COEFFICIENTS_FOR_A_PRIOR = 25_000  # of all a sample's cells together


class _UnderLeaguePrior(Newton):
    """The prior is informative, so neither separation nor sharp play needs any allowance."""

    @classmethod
    def _modes(cls, designs: list[Design], prior: Prior) -> list[Mode]:
        assert isinstance(prior, LeaguePrior)
        return prior.modes(designs)

    @classmethod
    def _blind(cls, mode: Mode) -> Floats:
        """The league says enough of the row's weights, so only other terms can be unidentified."""
        design = mode.design
        has_terms = design.matrix.outside_columns
        return super()._blind(mode) if has_terms else np.empty((0, len(design.targets)))

    @classmethod
    def _errors(cls, mode: Mode, enough: int) -> Errors:
        assert mode.errors is not None
        return mode.errors(enough)


class _League(NamedTuple):
    """What a sample says of a league. Its people are named, as their numbers may change.

    Attributes:
        names: Those whose own effects are known. None are, if the sample is a small part of all.
        generosity: As in ``LeagueForecast``.
    """

    prior: LeaguePrior
    names: tuple[str, ...]
    generosity: Moments | None


@dataclass
class ShrunkRows(Solver):
    """Fits each player under the league's prior. Each has slopes of their own."""

    cluster: Cluster | None

    _share_for_names: ClassVar[float] = 0.25

    def fit_players(self, problem: Problem) -> Iterator[FittedPlayer]:
        league = problem.sharded.shared("league", partial(self._learn, problem.sharded))
        self._take_on(league, problem.sharded.outline)
        solve = partial(_shrunk, self.cluster, self._prior)
        players = fitted_apart(problem, repr(self), solve, takes_giants=spans_pieces(self.cluster))
        return self._noting(problem, players)

    def report(self, family: Family) -> Report:
        """A shrunk fit's likelihood is no maximum, so it has no size for a likelihood ratio."""
        alone = self._newton.report(family)
        notes = [each for each in alone.notices if each != notices.few_decisions_each()]
        notes.append(notices.shrunk_rows(self._prior.hides_own))
        return replace(alone, notices=notes, sections=replace(alone.sections, size=None))

    def log_proba(self, matrix: ModelMatrix) -> Floats:
        return self._forecast.log_proba(matrix)

    def _learn(self, sharded: ShardedMatrix) -> _League:
        (sample, people), decisions = self._sample(sharded), len(sharded.data)
        fit = self._fit_network(sample)
        generosity = fit.generosity() if len(sample) == decisions else None
        # Otherwise a player's row would depend on whose games happened to be drawn.
        names = sample.players if len(sample) >= self._share_for_names * decisions else ()
        return _League(fit.league_prior(people), names, generosity)

    def _take_on(self, league: _League, outline: ModelMatrix) -> None:
        numbers = {name: number for number, name in enumerate(outline.players)}
        people = np.array([numbers[name] for name in league.names], dtype=np.int64)
        self._prior = replace(league.prior, people=people)
        self._forecast = LeagueForecast(outline, self._prior, league.generosity)

    def _noting(self, problem: Problem, players: Iterable[FittedPlayer]) -> Iterator[FittedPlayer]:
        def noted(player: FittedPlayer) -> FittedPlayer:
            coefficients, summary = player.kept
            self._forecast.note(player.name, player.columns, coefficients)
            return player._replace(kept=summary)

        self._newton = Newton(self.cluster)
        return self._newton.noting(problem, map(noted, players))

    def _sample(self, sharded: ShardedMatrix) -> tuple[ModelMatrix, Ints]:
        matrix = sharded.outline
        cells = _COEFFICIENTS_FOR_A_PRIOR // matrix.parties.shape[1]
        return sample_of(matrix, Budget(_OPTIONS_FOR_A_PRIOR, cells))

    def _fit_network(self, sample: ModelMatrix) -> NetworkFit:
        return NetworkFit.of(Network.of(sample, shares_slopes=False), with_errors=False)


class SocialRelations(ShrunkRows):
    """Also reports the league's figures, from a far larger sample. Slopes are shared."""

    _share_for_names = 0

    def fit_players(self, problem: Problem) -> Iterator[FittedPlayer]:
        """The league's figures are the result here, so they are always learned anew."""
        self._take_on(self._learn(problem.sharded), problem.sharded.outline)
        solve, anew = partial(_with_effects, self._prior), replace(problem, memory=Memory())
        players = fitted_apart(anew, repr(self), solve, self._effects_of, takes_giants=True)
        return self._noting(problem, players)

    def report(self, family: Family) -> Report:
        return self._figures.report()

    def _effects_of(self, player: int) -> Parameters:
        place = int(self._prior.places(player))
        return Parameters({}) if place < 0 else self._figures.effects_of(place)

    def _sample(self, sharded: ShardedMatrix) -> tuple[ModelMatrix, Ints]:
        matrix = sharded.sample(MAX_POPULATION_OPTIONS // 2)
        return sample_of(matrix, Budget(MAX_POPULATION_OPTIONS, MAX_POPULATION_CELLS))

    def _fit_network(self, sample: ModelMatrix) -> NetworkFit:
        fit = NetworkFit.of(Network.of(sample, shares_slopes=True), with_errors=True)
        self._figures = NetworkFigures(fit)
        return fit


def _shrunk(
    cluster: Cluster | None, league: LeaguePrior, matrix: ModelMatrix
) -> Iterator[Estimate]:
    estimates = _UnderLeaguePrior(cluster).solve(matrix, league)
    for estimate, (player, own) in zip(estimates, matrix.by_player(), strict=True):
        seated = matrix.parties[own, : matrix.row_width]
        parties = np.unique(matrix.pieces.visits.parties if isinstance(matrix, Giant) else seated)
        coefficients = Coefficients.of(estimate, league.toward(player, parties[parties >= 0]))
        evidence = league.evidence(estimate.evidence, estimate.layout.is_own)
        kept = coefficients, estimate.kept
        shrunk = replace(estimate, evidence=evidence, is_shrunk=True, kept=kept)
        yield shrunk if _is_blind_to_a_term(shrunk) else _as_identified(shrunk)


def _with_effects(
    league: LeaguePrior, matrix: ModelMatrix, effects: list[Parameters]
) -> Iterator[Estimate]:
    each = zip(_shrunk(None, league, matrix), matrix.by_player(), effects, strict=True)
    for estimate, (_, own), beside in each:
        if matrix.standardiser:
            estimate = _at_usual_covariates(estimate, matrix, own)
        yield replace(_as_identified(estimate), beside=beside, loglik=None)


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
