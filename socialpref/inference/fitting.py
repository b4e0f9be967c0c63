"""A fit in progress: a model, a solver and the data so far. Work waits until it is asked for."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError, SpecError
from socialpref.base.parallel import Workers, one_thread
from socialpref.display.wording import some
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.decisions import View
from socialpref.inference.data.renumbering import check_alike
from socialpref.inference.findings import claims
from socialpref.inference.findings.screening import Screening
from socialpref.inference.model.design import Design
from socialpref.inference.model.likelihood import log_probabilities
from socialpref.inference.model.lookahead import keep_trees, look_ahead
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.model import Model
from socialpref.inference.model.priors import Normal
from socialpref.inference.results.assembly import NO_FIT, amended, assemble
from socialpref.inference.results.estimates import Estimate
from socialpref.inference.results.figures import PlayerModels
from socialpref.inference.results.fit import Fit
from socialpref.inference.solvers.identification import remedy
from socialpref.inference.solvers.newton import maximise
from socialpref.inference.solvers.solver import Solver

_NEGLIGIBLE = 0.02  # of a ply
_MOST_ROUNDS = 8
_SETTLED = 0.005  # the change in any weight


@dataclass(eq=False)
class Fitting:
    """One fit.

    Attributes:
        depth: How many plies everyone looks ahead, where the solver does not see to that.
        learns_mix: Whether it needs every measure after each move.
        keys: Those of its estimator, as they were when it began.
        workers: Who shares the work. No result depends on them.
    """

    model: Model
    solver: Solver
    depth: int = 1
    spec: str = ""
    view: View = "full"
    learns_mix: bool = False
    keys: dict[str, Any] = field(default_factory=dict)
    parts: list[Choices] = field(default_factory=list)
    workers: Workers = field(default_factory=Workers)
    _outside_rows: dict[str, dict[str, float]] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        if self.depth > 1 and not self.model.is_plain:
            raise SpecError("looking ahead needs rows alone: a linear utility, and no controls")
        if not (self.model.family.curve.is_linear or self.solver.fits_curves):
            raise SpecError("ces is not linear in its parameters, so it needs logit or mixture")

    def add(self, choices: Choices) -> None:
        """Take in more data, or raise ``InputError`` and stay as it was."""
        for earlier in self.parts[:1]:
            check_alike([earlier, choices])
            odd = set(earlier.columns) ^ set(choices.columns)
            if odd and any(part.columns != part.players for part in (earlier, choices)):
                raise InputError(f"not all of these tables have the payoff {some(sorted(odd))}")
        # The levels and the means of covariates are those of all the data, so learning starts anew.
        whole = Choices.concatenate([*self.parts, choices]) if self.model.covariates else choices
        matrix = self.model.matrix(whole)
        solver = self.solver.restarted() if self.model.covariates else self.solver
        solver.observe(whole)
        self.solver = solver
        self.parts.append(choices)
        for stale in ("matrix", "estimate", "screening", "result", "_temperatures"):
            vars(self).pop(stale, None)
        if len(self.parts) == 1:
            self.matrix = matrix

    @property
    def choices(self) -> Choices:
        self.parts[:] = [Choices.concatenate(self.parts)]
        return self.parts[0]

    @cached_property
    def matrix(self) -> ModelMatrix:
        return self.model.matrix(self.choices)

    @cached_property
    def estimate(self) -> Fit:
        with one_thread(), self.workers.in_use():
            fit = self._solve(self.matrix)
            return self._alternate(fit) if self.depth > 1 and len(self.choices) else fit

    @cached_property
    def result(self) -> Fit:
        """The estimate, with the tests of its claims if it is of named players."""
        fit, choices = self.estimate, self.choices
        is_named = choices.columns == choices.players and self.model.grouping != "everyone"
        if not (is_named and len(choices)):
            return fit
        tested = amended(fit, claims.tested(self.screening))
        return replace(tested, teams=fit.teams or tested.teams)

    @cached_property
    def screening(self) -> Screening:
        return Screening(self.choices, self.model, self.scored, self.workers)

    def scored(self, choices: Choices) -> Choices:
        """Other decisions, with their options scored as those of ``choices`` are."""
        return choices

    def rows(self, players: Sequence[str]) -> Floats:
        rows = self.solver.rows(players)
        return (self.estimate if self.parts else NO_FIT).rows(players) if rows is None else rows

    def sample(self, players: Sequence[str], count: int, rng: np.random.Generator) -> PlayerModels:
        drawn = self.solver.sample(players, count, rng)
        return drawn or (self.estimate if self.parts else NO_FIT).sample(players, count, rng)

    def forecast(self, choices: Choices) -> tuple[Floats, Floats]:
        """The log probability of a move of each option, and of each move that was made.

        Looking ahead tells apart the moves of an option. A depth between 1 and 2 may be either.
        """
        fit = self.estimate
        by_option, by_decision = self._forecast(choices)
        depths = fit.trait("depth", fit.player_indices(choices.players)[choices.player], 1)
        deep = np.flatnonzero((depths > 1 + _NEGLIGIBLE) & choices.is_free)
        if not len(deep):
            return by_option, by_decision
        ahead, parents = look_ahead(choices, deep, fit.rows, int(np.ceil(depths.max())))
        further, made = self._forecast(ahead)
        share = np.zeros(len(choices))
        share[deep] = np.minimum(depths[deep] - 1, 1)
        by_decision[deep] = _mix(by_decision[deep], made, share[deep])
        further = by_parent(further, ahead, parents, choices)
        return _mix(by_option, further, share.repeat(choices.sizes)), by_decision

    def weights(self, matrix: ModelMatrix) -> Floats:
        """The chooser's unit row over each decision's columns; NaN where unknown: ``(D, m)``."""
        fit = self.estimate
        sources = fit.player_indices(matrix.players)[matrix.player]
        targets = np.append(fit.column_indices(matrix.columns), -1)[matrix.parties]
        return fit.look_up(fit.pairs.weight, sources[:, None], targets)

    def log_proba(self, matrix: ModelMatrix, weights: Floats) -> Floats:
        """Of each option, by the fitted traits and controls, were these the ``weights``."""
        fit = self.estimate
        players = fit.player_indices(matrix.players)[matrix.player]
        if "precision" in fit.traits:
            sharpness = fit.trait("precision", players, 0)[:, None], 1.0
        else:
            sharpness = self._temperatures
        in_row = matrix.parties < len(matrix.row_columns)
        thetas = np.where(in_row, weights * sharpness[0], self._habits(matrix) * sharpness[1])
        thetas = np.where(np.isnan(thetas), 0, thetas)
        return log_probabilities(matrix, thetas, fit.trait("slip", players, 0))

    def _forecast(self, choices: Choices) -> tuple[Floats, Floats]:
        matrix = self.model.matrix(choices, self.matrix if self.model.covariates else None)
        logs = self.solver.log_proba(matrix)
        if logs is None:
            logs = self.log_proba(matrix, self.weights(matrix))
        if len(logs) == len(choices.values):
            return logs, logs[matrix.taken]
        assert choices.context is not None
        return by_parent(logs, matrix, choices.context.parents(choices.starts), choices), logs[
            matrix.taken
        ]

    def _solve(self, matrix: ModelMatrix) -> Fit:
        family = self.model.family
        advice = cache(lambda: remedy(family, self.choices))
        estimates = self._keeping_habits(self.solver.solve(matrix, self.model.prior))
        fit = assemble(matrix, family, self.spec, estimates, advice)
        if matrix.is_table:
            fit = amended(fit, {"details": {"checksums": _checksums(self.choices)}})
        return amended(fit, self.solver.report(family))

    def _alternate(self, fit: Fit) -> Fit:
        """Search under the last fit and fit what that finds, in turn. The likeliest round wins."""
        choices, rounds = self.choices, []
        kept, everything = keep_trees(choices, self.depth), np.arange(len(choices))
        for _ in range(_MOST_ROUNDS):
            ahead, _ = look_ahead(choices, everything, fit.rows, self.depth, kept)
            last, fit = fit, self._solve(self.model.matrix(ahead))
            rounds.append(fit)
            if not np.any(np.abs(fit.pairs.weight - last.pairs.weight) > _SETTLED):
                break
        best = max(reversed(rounds), key=lambda each: each.loglik or 0)
        depths = np.full(len(best.players), float(self.depth))
        return replace(best, traits={**best.traits, "depth": depths})

    def _keeping_habits(self, estimates: Iterable[Estimate]) -> Iterator[Estimate]:
        """Pass the estimates on, and keep their coefficients outside the row for forecasts."""
        for estimate in estimates:
            self._outside_rows[estimate.layout.player] = estimate.outside_row()
            yield estimate

    def _habits(self, matrix: ModelMatrix) -> Floats:
        """The chooser's coefficients outside the row, NaN if unknown or inside it: ``(D, m)``."""
        rest = matrix.columns[len(matrix.row_columns) :]
        found = np.full((len(matrix.players), matrix.parties.shape[1]), np.nan)
        for at, player in enumerate(matrix.players if rest else ()):
            known = self._outside_rows.get(player, {})
            found[at, -len(rest) :] = [known.get(name, np.nan) for name in rest]
        return found[matrix.player]

    @cached_property
    def _temperatures(self) -> Any:
        """For a fit without precisions: the scales of rows and habits that fit the data best."""
        matrix = self.matrix
        if not len(matrix):
            return 0.0, 0.0
        thetas = np.nan_to_num([self.weights(matrix), self._habits(matrix)])
        utilities = np.einsum("vm,kvm->vk", matrix.values, thetas.repeat(matrix.sizes, axis=1))
        design = Design.of(Model().matrix(matrix.with_columns(["row", "habits"], utilities)))
        return (maximise(design, Normal.weak(2)).theta / design.units).clip(0)


def by_parent(logs: Floats, finer: Choices, parents: Any, choices: Choices) -> Floats:
    """From a move of each of some finer options, to the mean move of each of their parents."""
    summed = np.full(len(choices.values), -np.inf)
    np.logaddexp.at(summed, parents, logs + np.log(finer.counts))
    return np.asarray(summed - np.log(choices.counts))


def _checksums(choices: Choices) -> dict[str, int]:
    """Checksums of the options taken and of each payoff, which tell one table from another."""
    payoffs = zip(choices.columns, choices.values.T, strict=False)
    arrays = {"chosen": choices.taken} | {f"payoff {name}": column for name, column in payoffs}
    return {name: zlib.crc32(each.astype("<f8").tobytes()) for name, each in arrays.items()}


def _mix(first: Floats, second: Floats, share: Floats) -> Floats:
    """Mix two sets of log probabilities, giving ``share`` to the second."""
    with np.errstate(divide="ignore"):
        mixed: Floats = np.logaddexp(first + np.log1p(-share), second + np.log(share))
    return mixed
