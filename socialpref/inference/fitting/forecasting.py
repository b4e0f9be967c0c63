"""Predicting moves from a solved problem."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.options import measured
from socialpref.inference.model.design import Design
from socialpref.inference.model.likelihood import log_probabilities
from socialpref.inference.model.lookahead import look_ahead
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.model.model import Model
from socialpref.inference.model.priors import Normal
from socialpref.inference.model.problem import Problem
from socialpref.inference.solvers.newton import maximise
from socialpref.inference.solvers.solver import Forecast, Solution, by_parent, merge_variants

_NEGLIGIBLE = 0.02  # of a ply


@dataclass(frozen=True, eq=False)
class Forecaster:
    """Gives new decisions the scores, the terms and the depths that the fitted ones had."""

    problem: Problem
    solution: Solution

    def forecast(self, choices: Choices) -> Forecast:
        if own := self.solution.solver.forecast(choices):
            return own
        if self.problem.rescore is None:
            return self._at_fitted_depths(choices)
        rescored = self.problem.rescore(finer := measured(choices))
        found = self._at_fitted_depths(rescored)
        return found._replace(by_option=merge_variants(found.by_option, rescored, finer))

    def weights(self, matrix: ModelMatrix) -> Floats:
        """Look up the chooser's unit row over each decision's columns: ``(D, m)``, or NaN."""
        fit = self.solution.fit
        sources = fit.player_indices(matrix.players)[matrix.player]
        targets = np.append(fit.column_indices(matrix.columns), -1)[matrix.parties]
        return fit.look_up(fit.pairs.weight, sources[:, None], targets)

    def log_proba(self, matrix: ModelMatrix, weights: Floats) -> Floats:
        """Forecast each option by the fitted traits and controls, were these the ``weights``."""
        fit = self.solution.fit
        players = fit.player_indices(matrix.players)[matrix.player]
        if "precision" in fit.traits:
            of_rows, of_habits = fit.trait("precision", players, 0)[:, None], 1.0
        else:
            of_rows, of_habits = self._temperatures
        in_row = matrix.parties < len(matrix.row_columns)
        thetas = np.where(in_row, weights * of_rows, self._habits(matrix) * of_habits)
        thetas = np.where(np.isnan(thetas), 0, thetas)
        return log_probabilities(matrix, thetas, fit.trait("slip", players, 0))

    def _at_fitted_depths(self, choices: Choices) -> Forecast:
        """A depth between 1 and 2 is the chance of either."""
        fit, model = self.solution.fit, self.problem.model
        by_option, by_decision = self._at_face_value(choices)
        depths = fit.trait("depth", fit.player_indices(choices.players)[choices.player], 1)
        # A term may depend on earlier moves, forced ones too.
        deep = np.flatnonzero((depths > 1 + _NEGLIGIBLE) & (choices.is_free | bool(model.terms)))
        if not len(deep):
            return Forecast(by_option, by_decision)
        depth = int(np.ceil(depths.max()))
        rows = (self.solution.searched_under or fit).rows
        ahead, parents = look_ahead(choices, deep, rows, depth, not model.is_plain)
        further, made = self._at_face_value(ahead)
        share = np.zeros(len(choices))
        share[deep] = np.minimum(depths[deep] - 1, 1)
        by_decision[deep] = _blend(by_decision[deep], made, share[deep])
        further = by_parent(further, ahead, parents, choices)
        return Forecast(_blend(by_option, further, share.repeat(choices.sizes)), by_decision)

    def _at_face_value(self, choices: Choices) -> Forecast:
        model = self.problem.model
        matrix = model.matrix(choices, self.problem.matrix if model.covariates else None)
        logs = self.solution.solver.log_proba(matrix)
        if logs is None:
            logs = self.log_proba(matrix, self.weights(matrix))
        if len(logs) == len(choices.values):
            return Forecast(logs, logs[matrix.taken])
        return Forecast(merge_variants(logs, matrix, choices), logs[matrix.taken])

    def _habits(self, matrix: ModelMatrix) -> Floats:
        """Look up the chooser's coefficients outside the row: ``(D, m)``, or NaN."""
        names = matrix.outside_columns
        found = np.full((len(matrix.players), matrix.parties.shape[1]), np.nan)
        for index, player in enumerate(matrix.players if names else ()):
            known = self.solution.outside_rows.get(player, {})
            found[index, -len(names) :] = [known.get(name, np.nan) for name in names]
        return found[matrix.player]

    @cached_property
    def _temperatures(self) -> Any:
        """For a fit without precisions, find the scales of rows and habits that fit best."""
        matrix = self.problem.sharded.outline
        if not len(matrix):
            return 0.0, 0.0
        thetas = np.nan_to_num([self.weights(matrix), self._habits(matrix)])
        utilities = np.einsum("vm,kvm->vk", matrix.values, thetas.repeat(matrix.sizes, axis=1))
        design = Design.of(Model().matrix(matrix.with_columns(["row", "habits"], utilities)))
        return (maximise(design, Normal.weak(2)).theta / design.units).clip(0)


def _blend(first: Floats, second: Floats, share: Floats) -> Floats:
    """Average two sets of log probabilities as probabilities, giving ``share`` to the second."""
    with np.errstate(divide="ignore"):
        blended: Floats = np.logaddexp(first + np.log1p(-share), second + np.log(share))
    return blended
