"""Options made from ``--actions``, for a file that records only what each person did."""

import numpy as np
import pandas as pd

from socialpref.base.arrays import Floats, Ints
from socialpref.base.errors import InputError, SpecError, quote
from socialpref.base.hints import argument
from socialpref.base.limits import MAX_MADE_CELLS, MAX_MADE_OPTIONS, MAX_OPTIONS
from socialpref.tables.cells import Cells, labelled
from socialpref.tables.columns import ACTION, Columns, rename_hint
from socialpref.tables.header import text_of
from socialpref.tables.menus import Menus
from socialpref.tables.numbers import MISSING
from socialpref.tables.recipe import Steps
from socialpref.tables.shapes import match_answers
from socialpref.tables.table import Table

_ROUNDING = 1e-6  # of a step; Stata stores single precision


def made_menus(columns: Columns, actions: list[str] | Steps) -> Menus:
    table = columns.table
    roles = ["chosen"] if "chosen" in columns.recipe.columns else ["choice", "chosen"]
    at = next((at for at in map(columns.role, roles) if at is not None), None)
    if not columns.recipe.needs_answers:
        at = None
    elif at is None:
        at = table.require("choice", rename_hint("choice"))
    if isinstance(actions, Steps):
        low, step, sizes, chosen = _stepped(columns, at, actions)
    else:
        values, chosen = _listed(table, at, actions)
        sizes = np.full(len(table), len(values))
    _check_size(table, int(sizes.sum()))
    rows = np.arange(len(table)).repeat(sizes)
    slots = np.arange(len(rows)) - (np.cumsum(sizes) - sizes)[rows]
    action = (
        (low[rows] + slots * step[rows]).round(12) if isinstance(actions, Steps) else values[slots]
    )
    return Menus(columns, sizes, rows, slots == chosen[rows], made={ACTION: action})


def _check_size(table: Table, options: int) -> None:
    if options > (most := min(MAX_MADE_OPTIONS, MAX_MADE_CELLS // len(table.header))):
        raise InputError(
            f"{table.name}: {argument('actions')} makes {options:,} options, and a table of "
            f"{len(table.header):,} columns may have {most:,}; take fewer, as in "
            "'0..1000 in 50 steps', or drop the columns that you do not need"
        )


def _listed(table: Table, at: int | None, actions: list[str]) -> tuple[Cells, Ints]:
    """The actions, as numbers if they all are, and which of them each row chose."""
    numbers = pd.to_numeric(pd.Series(actions), errors="coerce").to_numpy(float)
    are_numbers = np.isfinite(numbers).all()
    if at is None:
        return numbers if are_numbers else np.array(actions, object), np.zeros(len(table), np.int64)
    if are_numbers:
        spelled, recorded = [f"{number + 0:.7g}" for number in numbers], table.numbers(at)
        table.blame_cells(np.isnan(recorded), at, " or ".join(actions[:5]))
        if len(set(spelled)) < len(spelled):
            raise SpecError(f"{argument('actions')} names a number twice: {quote(actions)}")
        answers = labelled(recorded, lambda number: f"{number + 0:.7g}")
        return numbers, match_answers(table, at, answers, spelled)
    words = [action.casefold() for action in actions]
    readings = [
        labelled(each, lambda text: "" if text in MISSING else text.casefold())
        for each in (table.names(at), table.codes(at))
    ]
    answers = max(readings, key=lambda each: each.isin(words).sum())
    return np.array(actions, object), match_answers(table, at, answers, words)


def _stepped(columns: Columns, at: int | None, steps: Steps) -> tuple[Floats, Floats, Ints, Ints]:
    """Each row's first action and step, how many it has, and which it chose."""
    table = columns.table
    low, high, step = ends = [columns.evaluate(formula) for formula in steps.formulas]
    for formula, values in zip(steps.formulas, ends, strict=True):
        if values.dtype == object:
            raise SpecError(f"{formula.label} is text, not a number")
        table.blame(~np.isfinite(values), lambda _: f"{formula.label} gives no number")  # noqa: B023
    recorded = low if at is None else table.numbers(at)
    if at is not None:
        table.blame_cells(np.isnan(recorded), at)
    if steps.is_continuous:
        step = np.where(high > low, (high - low) / step, 1.0)
    with np.errstate(all="ignore"):
        counts, places = np.floor((high - low) / step + _ROUNDING) + 1, (recorded - low) / step
        is_on_a_step = abs(places - places.round()) <= _ROUNDING * np.maximum(places, 1)
    is_on_a_step |= steps.is_continuous

    def described(row: int) -> str:
        by = "" if step[row] == 1 or steps.is_continuous else f" by {text_of(step[row])}"
        return f"{text_of(low[row])}..{text_of(high[row])}{by}"

    is_sound = (counts >= 1) & (counts <= MAX_OPTIONS)
    table.blame(~is_sound, lambda row: f"{described(row)} is not 1 to {MAX_OPTIONS:,} actions")
    is_between = is_sound & ~is_on_a_step & (recorded > low) & (recorded < high)
    is_sound &= is_on_a_step & (places.round() >= 0) & (places.round() < counts)
    if at is not None:
        table.blame(
            is_between,
            lambda row: (
                f"the choice is {quote(table.text(row, at))}, between the steps of "
                f"{described(row)}; give {argument('actions')} a finer step, as in "
                "'0..10 by 0.5', or take the nearest of some, as in '0..10 in 50 steps'"
            ),
        )
        table.blame(
            ~is_sound,
            lambda row: f"the choice is {quote(table.text(row, at))}, not in {described(row)}",
        )
    sizes, chosen = np.where(is_sound, [counts, places.round()], [[1], [0]]).astype(np.int64)
    return low, step, sizes, chosen
