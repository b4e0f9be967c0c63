"""Each player's posterior mode, with normal errors around it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.base.errors import InputError, quote
from socialpref.base.parallel import shared_map
from socialpref.inference.model.batches import player_batches
from socialpref.inference.model.covariates import column_of, marked
from socialpref.inference.model.curves import SIGMA
from socialpref.inference.model.design import MOST_DENSE, Design, option_logs
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.objective import Derivatives, solve
from socialpref.inference.model.priors import FIXED_SD, LOGIT_SLIP, Normal, Prior, Weak
from socialpref.inference.model.utilities import Family
from socialpref.inference.results import notices
from socialpref.inference.results.estimates import Estimate
from socialpref.inference.results.notices import Notice
from socialpref.inference.results.report import Report
from socialpref.inference.results.sections import Clustering, ModelSize, Sections
from socialpref.inference.solvers.bounded import maximise_in_range
from socialpref.inference.solvers.covariance import ENOUGH_CLUSTERS, Errors, errors, widened
from socialpref.inference.solvers.identification import unidentified
from socialpref.inference.solvers.newton import Optimum, flattened, maximise
from socialpref.inference.solvers.separation import separated
from socialpref.inference.solvers.sharp_play import allowing_for_sharp_play
from socialpref.inference.solvers.solver import Solver

Cluster: TypeAlias = Literal["auto", "game", "player", "none"] | str

_BATCH = 60_000  # decisions
_FEWEST_CLUSTERS = 5  # for errors to be trusted
_A_CROWD, _FEW_EACH = 20, 12  # players, and decisions of each
_MOST_TO_WIDEN = 32  # coefficients
_NEGLIGIBLE = 5e-4  # in log posterior; with slips, the last steps along a ridge are slow


class _Solution(NamedTuple):
    """A mode, the prior that its errors allow for, and the names of the coefficients in doubt."""

    prior: Normal
    mode: Optimum
    separated: Sequence[str] = ()
    at_boundary: Sequence[str] = ()


@dataclass
class Newton(Solver):
    cluster: Cluster | None = "auto"

    fits_curves = True

    def solve(self, matrix: ModelMatrix, prior: Prior) -> Iterator[Estimate]:
        self._matrix, self._modes = matrix, dict[str, Floats]()
        self._by, self._enough, clusters = self._clusters(matrix)
        self._counts: list[int] = []
        self._has_jackknife = False
        self._sizes: list[tuple[int, float]] = []
        batches = player_batches(matrix.by_player(), _BATCH)
        tasks = ((matrix.part(at), None if clusters is None else clusters[at]) for at in batches)
        work = partial(_solve_batch, type(self), self._by, self._enough, prior)
        for estimates, solver in shared_map(work, tasks, len(batches)):
            self._counts += solver._counts
            self._has_jackknife |= solver._has_jackknife
            self._sizes += solver._sizes
            self._modes |= solver._modes
            yield from estimates

    def report(self, family: Family) -> Report:
        matrix = self._matrix
        if not (matrix.is_table and self._counts):
            return Report()
        counts = [count for count in self._counts if count]
        errors = Clustering(self._by if counts else None, min(counts, default=0))
        notes, columns_used = [self._errors_used()], None
        if self._by not in ("game", "player"):
            columns_used = marked(matrix.columns_used, (self._by,), "cluster")
        if len(matrix.players) >= _A_CROWD and len(matrix) < _FEW_EACH * len(matrix.players):
            notes.append(notices.few_decisions_each())
        return Report(notes, Sections(errors=errors, size=self._size), columns_used=columns_used)

    def log_proba(self, matrix: ModelMatrix) -> Floats | None:
        """A row does not say all of a curve. Of a stranger nothing is known."""
        if not matrix.curve:
            return None
        width = len(matrix.columns)
        known = np.array([name in self._modes for name in matrix.players])
        modes = np.array(
            [
                self._modes.get(name, np.zeros(width + (matrix.slip is not None)))
                for name in matrix.players
            ]
        )
        slips = np.where(known, 0 if matrix.slip is None else 1 / (1 + np.exp(-modes[:, -1])), 1.0)
        return option_logs(
            matrix, modes[matrix.player, :width], self._matrix.units, slips[matrix.player]
        )

    @property
    def _size(self) -> ModelSize:
        free, effective = zip(*self._sizes, strict=True)
        return ModelSize(sum(free), sum(effective))

    def _errors_used(self) -> Notice:
        counts = [count for count in self._counts if count]
        if not counts:
            return notices.model_errors()
        rest, is_jackknife = len(self._counts) - len(counts), self._has_jackknife
        return notices.clustered_errors(self._by, min(counts), max(counts), is_jackknife, rest)

    def _estimate(self, design: Design, prior: Prior) -> Estimate:
        solution = self._optimum(design, prior)
        normal, mode, warnings = solution.prior, solution.mode, [*_doubts(solution, design)]
        if design.matrix.curve:
            self._modes[design.layout.player] = mode.theta
        blind = unidentified(design, mode)
        if len(blind) and not (design.matrix.curve or design.matrix.twin_seats):
            direction = design.layout.to_users_terms() @ blind[0] / design.units
            warnings.append(notices.unidentified(design.layout.names, direction.tolist()))
        found = self._errors(design, normal, mode, self._enough)
        if solution.separated and design.matrix.is_table and design.size <= _MOST_TO_WIDEN:
            found = widened(found, design, normal, mode)
        self._counts.append(found.clusters)
        self._has_jackknife |= found.is_jackknife
        if design.matrix.is_table:
            self._add_size(design, mode, found, len(blind))
        if self._enough < _FEWEST_CLUSTERS and found.clusters < _FEWEST_CLUSTERS:
            warnings.append(notices.few_clusters(self._by, are_used=bool(found.clusters)))
        estimate = Estimate(
            design.layout,
            design.evidence,
            mode.theta[: len(design.targets)],
            found.covariance,
            found.critical,
            loglik=mode.at.loglik,
            traits={"slip": 1 / (1 + np.exp(-mode.theta[-1]))} if design.slips else {},
            warnings=warnings,
            blind=blind,
        )
        if _allows_for_sharp_play(design, prior):
            return allowing_for_sharp_play(estimate, design, normal, mode)
        return estimate

    def _add_size(self, design: Design, mode: Optimum, found: Errors, blind: int) -> None:
        """For likelihood ratios: the free parameters, and Takeuchi's count of them."""
        free = max(0, int(np.count_nonzero(design.evidence)) - design.layout.centred - blind)
        free += design.slips
        effective = float(free)
        if found.clusters:
            effective = float(np.sum(design.gather_matrix(mode.at.informations) * found.covariance))
        self._sizes.append((int(free), effective))

    def _optimum(self, design: Design, prior: Prior) -> _Solution:
        """A flat prior gives way to maximum likelihood, unless the choices are separated."""
        normal = design.normal(prior)
        mode, at_boundary = _mode(design, normal)
        if _allows_for_sharp_play(design, prior):
            return _Solution(normal, mode)
        held = normal._replace(sd=np.where(at_boundary, FIXED_SD, normal.sd))
        is_separated = separated(design, held, mode)
        if prior.is_flat and not is_separated.any():
            normal = flattened(design, normal)
            mode, at_boundary = _mode(design, normal, mode)
        return _Solution(normal, mode, _names(design, is_separated), _names(design, at_boundary))

    def _errors(self, design: Design, prior: Normal, mode: Optimum, enough: int) -> Errors:
        return errors(design, prior, mode, enough)

    def _clusters(self, matrix: ModelMatrix) -> tuple[str, int, Ints | None]:
        """What errors are clustered by, how many clusters that takes, and each decision's."""
        by = self.cluster or "none"
        if by == "auto":
            is_pooled = matrix.is_table and len(matrix.players) == 1
            if is_pooled and len(np.unique(matrix.choosers)) >= _FEWEST_CLUSTERS:
                return "player", 2, matrix.choosers
            return "game", ENOUGH_CLUSTERS, matrix.game
        if by == "none":
            return "game", ENOUGH_CLUSTERS, None
        if by in ("game", "player"):
            return by, 2, matrix.game if by == "game" else matrix.choosers
        label = f"cluster={quote(by)}"
        labels = np.unique(column_of(matrix, by, label).astype(str), return_inverse=True)[1]
        firsts = labels[matrix.starts[:-1]]
        if (labels != firsts.repeat(matrix.sizes)).any():
            raise InputError(f"{label}: that column differs between the options of a decision")
        return by, 2, firsts


class LeastSquares(Newton):
    """Newton's first step from zero, where the logit's gradient is Xᵀy and its information XᵀX."""

    fits_curves = False

    def report(self, family: Family) -> Report:
        return super().report(family) | Report([notices.least_squares_bias()])

    def _estimate(self, design: Design, prior: Prior) -> Estimate:
        return replace(super()._estimate(design, prior), has_scale=False, loglik=None)

    def _optimum(self, design: Design, prior: Prior) -> _Solution:
        normal = flattened(design, design.normal(prior)) if prior.is_flat else design.normal(prior)
        logliks, moments, squares = design.derivatives(np.zeros(design.size))
        theta = solve(design.gather_matrix(squares, normal.sd**-2), design.gather(moments))
        residuals = moments - np.einsum("cij,cj->ci", squares, theta[design.slots])
        return _Solution(normal, Optimum(theta, Derivatives(logliks, residuals, squares), 0.0))

    def _errors(self, design: Design, prior: Normal, mode: Optimum, enough: int) -> Errors:
        """Without clusters, the variance of a random choice is too small: add each choice's own."""
        found = errors(design, prior, mode, enough)
        if found.clusters or design.size > MOST_DENSE:
            return found
        each = design.by_decision()
        moments = each.derivatives(np.zeros(design.size)).gradients
        inverse = np.asarray(found.covariance)
        spread = inverse @ each.gather_matrix(moments[:, :, None] * moments[:, None]) @ inverse
        return found._replace(covariance=inverse + spread)


def _solve_batch(
    kind: type[Newton], by: str, enough: int, prior: Prior, task: tuple[ModelMatrix, Ints | None]
) -> tuple[list[Estimate], Newton]:
    """Some players' estimates, and the solver that has its notes on them."""
    solver, (matrix, clusters) = kind(), task
    solver._by, solver._enough, solver._has_jackknife = by, enough, False
    solver._counts, solver._sizes, solver._modes = [], [], {}
    designs = (Design.of(matrix, at, clusters=clusters) for _, at in matrix.by_player())
    return [solver._estimate(design, prior) for design in designs], solver


def _allows_for_sharp_play(design: Design, prior: Prior) -> bool:
    """Whether the model is that of a game's players, whose intervals allow for separation."""
    return design.matrix.slip == LOGIT_SLIP and prior == Weak() and not design.matrix.curve


def _mode(design: Design, prior: Normal, start: Optimum | None = None) -> tuple[Optimum, Bools]:
    """The mode, and for each entry of θ whether it is at the boundary of its range."""
    if design.matrix.curve:
        return maximise_in_range(design, prior, start)
    last_gain = _NEGLIGIBLE if design.slips and start is None else 0
    return maximise(design, prior, start, last_gain=last_gain), np.zeros(design.size, np.bool_)


def _names(design: Design, is_meant: Bools) -> list[str]:
    """Name some coefficients as the fit's table of parameters does."""
    names, ratios = [*design.layout.names], design.matrix.ratios
    if ratios:
        names = [SIGMA, *(ratios.get(name, name) for name in names[1:])]
    return [*compress(names, is_meant)]


def _doubts(solution: _Solution, design: Design) -> Iterator[Notice]:
    """The warnings that a solution calls for."""
    if solution.separated:
        yield notices.separation(solution.separated, are_weights=not design.matrix.ratios)
    yield from map(notices.at_boundary, solution.at_boundary)
    if not solution.mode.converged:
        yield notices.not_converged()
