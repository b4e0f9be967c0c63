"""Each player's posterior mode, with normal errors around it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from socialpref.base.arrays import Bools, Floats
from socialpref.inference.model.covariates import marked
from socialpref.inference.model.curves import SIGMA
from socialpref.inference.model.design import MOST_DENSE, Design, option_logs
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.objective import Derivatives
from socialpref.inference.model.pieced_design import PiecedDesign
from socialpref.inference.model.pieces import Giant
from socialpref.inference.model.priors import FIXED_SD, LOGIT_SLIP, Gaussian, Normal, Prior, Weak
from socialpref.inference.model.problem import Problem
from socialpref.inference.model.utilities import Family
from socialpref.inference.results import notices
from socialpref.inference.results.assembly import FittedPlayer
from socialpref.inference.results.estimates import Estimate
from socialpref.inference.results.notice import Notice
from socialpref.inference.results.report import Report
from socialpref.inference.results.sections import Clustering, ModelSize, Sections
from socialpref.inference.solvers.bounded import maximise_in_range
from socialpref.inference.solvers.clusters import FEWEST_TO_TRUST, Cluster, Clusters, spans_pieces
from socialpref.inference.solvers.covariance import Errors, errors, widened
from socialpref.inference.solvers.identification import unidentified
from socialpref.inference.solvers.live import LiveModes
from socialpref.inference.solvers.newton import NEGLIGIBLE_GAIN, Optimum, flattened, maximise_each
from socialpref.inference.solvers.separation import separated
from socialpref.inference.solvers.sharp_play import allowing_for_sharp_play
from socialpref.inference.solvers.solver import Solver, fitted_apart

_A_CROWD, _FEW_EACH = 20, 12  # players, and decisions of each
_MOST_TO_WIDEN = 32  # coefficients


class Mode(NamedTuple):
    """One player's posterior mode.

    Attributes:
        prior: The one under which it was found.
        separated, at_boundary: The names of the coefficients that are so.
        errors: Gives the errors under a learned prior, from how many clusters are enough.
    """

    design: Design
    prior: Gaussian
    optimum: Optimum
    separated: Sequence[str] = ()
    at_boundary: Sequence[str] = ()
    errors: Callable[[int], Errors] | None = None


class _Summary(NamedTuple):
    """What the report and the forecasts of a table need from one player's fit.

    Attributes:
        free, effective: The number of free parameters, and Takeuchi's count of them.
    """

    theta: Floats
    clusters: int
    is_jackknife: bool
    free: int
    effective: float


@dataclass
class Newton(Solver):
    """Fits each player alone."""

    cluster: Cluster | None = "auto"
    _matrix: ModelMatrix = field(init=False, repr=False)
    _clustered_by: str = field(init=False, repr=False)
    _summaries: dict[str, _Summary] = field(init=False, repr=False)

    fits_curves = True
    _spans_cones = True

    def solve(self, matrix: ModelMatrix, prior: Prior) -> Iterator[Estimate]:
        clusters = Clusters.of(matrix, self.cluster)
        for estimate, summary in self._solve_batch(prior, (matrix, clusters)):
            yield replace(estimate, kept=summary if matrix.is_table or matrix.curve else None)

    def fit_players(self, problem: Problem) -> Iterator[FittedPlayer]:
        solve = partial(replace(self).solve, prior=problem.model.prior)
        players = fitted_apart(problem, repr(self), solve, takes_giants=spans_pieces(self.cluster))
        return self.noting(problem, players)

    def noting(self, problem: Problem, players: Iterable[FittedPlayer]) -> Iterator[FittedPlayer]:
        """Pass some players on, and keep what the report and the forecasts need of them."""
        self._matrix, self._summaries = problem.sharded.outline, {}
        self._clustered_by = Clusters.of(self._matrix, self.cluster).by
        for player in players:
            if player.kept is not None:
                self._summaries[player.name] = player.kept
            yield player

    def report(self, family: Family) -> Report:
        matrix, by, summaries = self._matrix, self._clustered_by, [*self._summaries.values()]
        if not (matrix.is_table and summaries):
            return Report()
        clustering, notes = Clustering(None, 0), [notices.model_errors()]
        if counts := [each.clusters for each in summaries if each.clusters]:
            is_jackknife = any(each.is_jackknife for each in summaries)
            unclustered = len(summaries) - len(counts)
            clustering = Clustering(by, min(counts))
            notes = [
                notices.clustered_errors(by, min(counts), max(counts), is_jackknife, unclustered)
            ]
        if len(matrix.players) >= _A_CROWD and len(matrix) < _FEW_EACH * len(matrix.players):
            notes.append(notices.few_decisions_each())
        size = ModelSize(sum(it.free for it in summaries), sum(it.effective for it in summaries))
        used = None if by in ("game", "player") else marked(matrix.columns_used, (by,), "cluster")
        return Report(notes, Sections(errors=clustering, size=size), columns_used=used)

    def log_proba(self, matrix: ModelMatrix) -> Floats | None:
        """Forecast by a curve, which a row cannot describe. A stranger moves at random."""
        if not matrix.curve:
            return None
        width = len(matrix.columns)
        thetas, slips = np.zeros((len(matrix.players), width)), np.ones(len(matrix.players))
        for player, name in enumerate(matrix.players):
            if summary := self._summaries.get(name):
                thetas[player] = summary.theta[:width]
                slips[player] = 0 if matrix.slip is None else expit(summary.theta[-1])
        return option_logs(matrix, thetas[matrix.player], self._matrix.units, slips[matrix.player])

    def live(self, problem: Problem, players: Sequence[str]) -> LiveModes | None:
        matrix = problem.matrix
        is_plain = matrix.among_players and _allows_for_sharp_play(matrix, problem.model.prior)
        return LiveModes(matrix, players) if is_plain else None

    @classmethod
    def _solve_batch(
        cls, prior: Prior, task: tuple[ModelMatrix, Clusters]
    ) -> list[tuple[Estimate, _Summary]]:
        matrix, clusters = task
        designs = _designs(matrix, clusters)
        return [cls._estimate(mode, prior, clusters) for mode in cls._modes(designs, prior)]

    @classmethod
    def _modes(cls, designs: list[Design], prior: Prior) -> list[Mode]:
        """A flat prior gives way to maximum likelihood, unless the choices are separated."""
        normals = [design.normal(prior) for design in designs]
        if _allows_for_sharp_play(designs[0].matrix, prior):
            return _maximised(designs, normals)
        modes = _maximised(designs, normals, checks_separation=True)
        if prior.is_flat and (finite := [mode for mode in modes if not mode.separated]):
            designs, starts = [mode.design for mode in finite], [mode.optimum for mode in finite]
            flat = [flattened(design, design.normal(prior)) for design in designs]
            refitted = iter(_maximised(designs, flat, starts))
            return [mode if mode.separated else next(refitted) for mode in modes]
        return modes

    @classmethod
    def _blind(cls, mode: Mode) -> Floats:
        return unidentified(mode.design, mode.optimum)

    @classmethod
    def _errors(cls, mode: Mode, enough: int) -> Errors:
        design, prior, optimum, *_ = mode
        found = errors(design, prior, optimum, enough)
        if mode.separated and design.matrix.is_table and design.size <= _MOST_TO_WIDEN:
            return widened(found, design, prior, optimum)
        return found

    @classmethod
    def _estimate(cls, mode: Mode, prior: Prior, clusters: Clusters) -> tuple[Estimate, _Summary]:
        design, optimum = mode.design, mode.optimum
        blind, found = cls._blind(mode), cls._errors(mode, clusters.enough)
        warnings = [*_doubts(mode, blind)]
        if max(clusters.enough, found.clusters) < FEWEST_TO_TRUST:
            warnings.append(notices.few_clusters(clusters.by, are_used=bool(found.clusters)))
        estimate = Estimate(
            design.layout,
            design.evidence,
            optimum.theta[: len(design.targets)],
            found.covariance,
            found.critical,
            loglik=optimum.at.loglik,
            traits={"slip": expit(optimum.theta[-1])} if design.slips else {},
            warnings=warnings,
            blind=blind,
        )
        if _allows_for_sharp_play(design.matrix, prior):
            estimate = allowing_for_sharp_play(
                estimate, design, mode.prior, optimum, spans_cone=cls._spans_cones
            )
        size = _size(mode, found, len(blind))
        return estimate, _Summary(optimum.theta, found.clusters, found.is_jackknife, *size)


class NewtonWithoutParticles(Newton):
    """For trial fits, whose rows' intervals nobody reads. Sharp play makes those costly."""

    _spans_cones = False


class LeastSquares(Newton):
    """Newton's first step from zero, where the logit's gradient is Xᵀy and its information XᵀX."""

    fits_curves = False

    def report(self, family: Family) -> Report:
        return super().report(family) | Report([notices.least_squares_bias()])

    @classmethod
    def _modes(cls, designs: list[Design], prior: Prior) -> list[Mode]:
        return [_first_step(design, prior) for design in designs]

    @classmethod
    def _errors(cls, mode: Mode, enough: int) -> Errors:
        """Without clusters, the variance of a random choice is too small: add each choice's own."""
        design, found = mode.design, super()._errors(mode, enough)
        if found.clusters or design.size > MOST_DENSE:
            return found
        inverse = np.asarray(found.covariance)
        spread = inverse @ design.gather_matrix(design.squared_gradients()) @ inverse
        return found._replace(covariance=inverse + spread)

    @classmethod
    def _estimate(cls, mode: Mode, prior: Prior, clusters: Clusters) -> tuple[Estimate, _Summary]:
        estimate, summary = super()._estimate(mode, prior, clusters)
        return replace(estimate, has_scale=False, loglik=None), summary


def _designs(matrix: ModelMatrix, clusters: Clusters) -> list[Design]:
    if isinstance(matrix, Giant):
        return [PiecedDesign.of_giant(matrix, clusters.field)]
    return [Design.of(matrix, own, clusters=clusters.labels) for _, own in matrix.by_player()]


def _allows_for_sharp_play(matrix: ModelMatrix, prior: Prior) -> bool:
    """Whether the model is that of a game's players, whose intervals allow for separation."""
    return matrix.slip == LOGIT_SLIP and prior == Weak() and not matrix.curve


def _maximised(
    designs: list[Design],
    priors: list[Normal],
    starts: list[Optimum] | None = None,
    *,
    checks_separation: bool = False,
) -> list[Mode]:
    """Find the modes of some designs of one matrix, within the ranges of any curve."""
    if designs[0].matrix.curve:
        found = maximise_in_range(designs, priors, starts)
    else:
        last_gain = NEGLIGIBLE_GAIN if designs[0].slips and starts is None else 0
        optima = maximise_each(designs, priors, starts, last_gain=last_gain)
        found = [(optimum, np.zeros(len(optimum.theta), np.bool_)) for optimum in optima]
    modes = []
    for design, prior, (optimum, at_boundary) in zip(designs, priors, found, strict=True):
        held = prior._replace(sd=np.where(at_boundary, FIXED_SD, prior.sd))
        unbounded = _names(design, separated(design, held, optimum)) if checks_separation else ()
        modes.append(Mode(design, prior, optimum, unbounded, _names(design, at_boundary)))
    return modes


def _first_step(design: Design, prior: Prior) -> Mode:
    normal = flattened(design, design.normal(prior)) if prior.is_flat else design.normal(prior)
    logliks, moments, squares = design.derivatives(np.zeros(design.size))
    theta = design.newton_step(squares, normal, design.gather(moments))
    residuals = moments - np.einsum("cij,cj->ci", squares, design.scatter(theta))
    return Mode(design, normal, Optimum(theta, Derivatives(logliks, residuals, squares), 0.0))


def _size(mode: Mode, found: Errors, blind: int) -> tuple[int, float]:
    """Count the free parameters for likelihood ratios, plainly and by Takeuchi's trace."""
    design = mode.design
    free = max(0, int(np.count_nonzero(design.evidence)) - design.layout.centred - blind)
    free += design.slips
    if not (found.clusters and design.matrix.is_table):
        return free, float(free)
    information = design.gather_matrix(mode.optimum.at.informations)
    return free, float(np.sum(information * found.covariance))


def _names(design: Design, is_meant: Bools) -> list[str]:
    """Name some coefficients as the fit's table of parameters does."""
    names, ratios = [*design.layout.names], design.matrix.ratios
    if ratios:
        names = [SIGMA, *(ratios.get(name, name) for name in names[1:])]
    return [*compress(names, is_meant)]


def _doubts(mode: Mode, blind: Floats) -> Iterator[Notice]:
    """Yield the warnings that a mode calls for. ``blind`` has its unidentified directions."""
    design, matrix = mode.design, mode.design.matrix
    if mode.separated:
        yield notices.separation(mode.separated, are_weights=not matrix.ratios)
    yield from map(notices.at_boundary, mode.at_boundary)
    if not mode.optimum.converged:
        yield notices.not_converged()
    if len(blind) and not (matrix.curve or matrix.twin_seats):
        direction = design.layout.to_users_terms() @ blind[0] / design.units
        yield notices.unidentified(design.layout.names, direction.tolist())
