"""The options of each decision as the baseline sees them, from the mover's chair."""

import math

import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.inference.data.ragged import rows_of, starts_of
from socialpref.inference.findings.encounters import Encounters
from socialpref.inference.model.arithmetic import exp_of_negative
from socialpref.inference.model.likelihood import Options
from socialpref.rules.jit import kernel

_ROUNDING = 1e-9


def menus(encounters: Encounters, *, with_styles: bool = True) -> Options:
    """List the options in standard units: rivals' scores, the mover's own, and the controls.

    Args:
        encounters: The decisions.
        with_styles: Whether a game has controls, and three more columns if there are several
            rivals: the best rival's score, a soft maximum of them, and whether a move harms anyone.
    """
    matrix, decisions, seats = encounters.matrix, encounters.decisions, encounters.seats
    controls = np.arange(matrix.row_width, matrix.width if with_styles or matrix.is_table else 0)
    columns = np.column_stack(
        [
            np.where(encounters.is_present, seats, -1),
            matrix.own[decisions],
            np.tile(controls, (len(decisions), 1)),
        ]
    )
    units = matrix.units[matrix.parties[decisions[:, None], columns]]
    rows, starts = rows_of(matrix.starts, decisions), starts_of(matrix.sizes[decisions])
    is_styled = with_styles and not matrix.is_table and seats.shape[1] > 1
    values = np.empty((len(rows), columns.shape[1] + 3 * is_styled))
    _pick_columns(matrix.values, rows, starts, columns, units, values)
    if is_styled:
        before = matrix.before[decisions[:, None], seats] / matrix.units[0]
        _add_styles(starts, encounters.is_present, before, values)
    return starts, values, matrix.counts[rows], matrix.chosen[decisions]


@kernel
def _pick_columns(
    source: Floats, rows: Ints, starts: Ints, columns: Ints, units: Floats, values: Floats
) -> None:
    """Copy each decision's ``columns`` in their ``units``. A column of -1 gives zeros."""
    for decision in range(len(columns)):
        for at in range(columns.shape[1]):
            column, unit = columns[decision, at], units[decision, at]
            for option in range(starts[decision], starts[decision + 1]):
                values[option, at] = source[rows[option], column] / unit if column >= 0 else 0


@kernel
def _add_styles(starts: Ints, is_present: Bools, before: Floats, values: Floats) -> None:
    """Fill the last three columns from the rivals' scores, which are the first."""
    for decision in range(len(before)):
        for option in range(starts[decision], starts[decision + 1]):
            row, best, total, harms = values[option], -np.inf, 0.0, False
            for rival in range(before.shape[1]):
                if is_present[decision, rival]:
                    best = max(best, row[rival])
                    harms |= row[rival] < before[decision, rival] - _ROUNDING
            for rival in range(before.shape[1]):
                if is_present[decision, rival]:
                    total += exp_of_negative((row[rival] - best) / 2)
            row[-3], row[-2], row[-1] = best, best + 2 * math.log(total), harms
