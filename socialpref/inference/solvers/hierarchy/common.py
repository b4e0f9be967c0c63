"""What the two hierarchical models share: covariates' effects, forecasts and the report."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from scipy.optimize import approx_fprime
from scipy.special import expit

from socialpref.base.arrays import Floats
from socialpref.inference.model.curves import kept_as
from socialpref.inference.model.design import Design, option_logs
from socialpref.inference.model.matrix import ModelMatrix
from socialpref.inference.results import notices
from socialpref.inference.results.estimates import label_of
from socialpref.inference.results.notice import Notice
from socialpref.inference.results.parameters import Label, Parameters
from socialpref.inference.results.report import Report
from socialpref.inference.results.sections import Distribution, Sections
from socialpref.inference.solvers.hierarchy.numerics import NUDGE

FORECAST_POINTS = 64


def usual_covariates(design: Design) -> Iterable[tuple[int, str, Floats]]:
    """For each slope: its column, what it moves, and its covariate's mean in each cell.

    That is divided by the slope's unit, so it goes with a slope in standard units.
    """
    matrix = design.matrix
    for at, name in enumerate(matrix.outside_columns, len(matrix.row_columns)):
        moved, covariate = label_of(name, matrix.standardiser)[:2]
        if covariate:
            column = matrix.extras[kept_as(covariate)]
            each = (np.add.reduceat(column, matrix.starts[:-1]) / matrix.sizes)[design.decisions]
            means = np.add.reduceat(each, design.cells[:-1]) / np.diff(design.cells)
            yield at, moved, means / matrix.units[at]


def averaged_logs(matrix: ModelMatrix, draws: Iterable[Floats], units: Floats) -> Floats:
    """Each option's log probability, averaged over draws of each decision's θ."""
    total, count = np.full(len(matrix.values), -np.inf), 0
    for thetas in draws:
        slips = None if matrix.slip is None else expit(thetas[:, -1])
        logs = option_logs(matrix, thetas[:, : matrix.values.shape[1]], units, slips)
        total, count = np.logaddexp(total, logs), count + 1
    return np.asarray(total - np.log(count))


def population_report(
    figures: Callable[[Floats], Mapping[Label, float]],
    error_root: Floats,
    population: Mapping[str, tuple[float, float]],
    note: Notice,
    *,
    is_settled: bool,
) -> Report:
    """``figures`` takes a change in the estimates, whose covariance has the root ``error_root``."""
    here = figures(np.zeros(len(error_root)))
    values, still = np.array([*here.values()]), np.zeros(len(error_root))

    def values_at(change: Floats) -> Any:
        return np.array([*figures(change).values()])

    slopes = np.nan_to_num(approx_fprime(still, values_at, NUDGE)).reshape(len(values), -1)
    return Report(
        [note] if is_settled else [note, notices.population_not_converged()],
        Sections(population={name: Distribution(*each) for name, each in population.items()}),
        shared=[Parameters.of([*here], values, slopes, error_root @ error_root.T)],
    )
