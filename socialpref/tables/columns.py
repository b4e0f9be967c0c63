"""A table's columns under the user's names: renamed, defined by formulas, and filtered."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from socialpref.base.arrays import Bools
from socialpref.base.errors import InputError, SpecError, quote
from socialpref.base.hints import argument
from socialpref.display.wording import counted
from socialpref.tables.cells import Cells
from socialpref.tables.formulas import Formula
from socialpref.tables.header import key_of, text_of
from socialpref.tables.numbers import MISSING
from socialpref.tables.recipe import Recipe
from socialpref.tables.roles import NAMING, ROLES
from socialpref.tables.table import Table
from socialpref.tables.totals import refuse_totals
from socialpref.tables.turns import rows_before

ACTION = "action"


def rename_hint(role: str) -> str:
    return f"; if it has another name, pass {argument('columns', (role, 'NAME'))}"


class Columns:
    """Applies to a table all of a recipe that needs only its rows.

    Attributes:
        pending: The definitions that differ between the options of one row.
        used: The part that each column has played so far, by position.
        readers: Each column that a formula has read as numbers, with that formula.
    """

    def __init__(self, table: Table, recipe: Recipe) -> None:
        self.table, self.recipe, self.width = table, recipe, len(table.header)
        self.pending: list[tuple[str, Formula]] = []
        self.used: dict[int, str] = {}
        self.readers: list[tuple[int, Formula]] = []
        self._rename()
        for name, formula in recipe.definitions:
            by_row = [self._is_by_row(each, formula) for each in formula.names]
            if name in dict(self.pending) or not all(by_row):
                self.pending.append((name, formula))
            else:
                table.add(name, self.evaluate(formula))
                self._rename()
        for role, name in recipe.columns.items():
            if role in ROLES and role != "available" and self.role(role) is None:
                table.require(name)
        if recipe.where:
            self._filter(recipe.where)
        refuse_totals(table)

    @property
    def inputs(self) -> set[int]:
        return {at for at, _ in self.readers}

    def role(self, role: str) -> int | None:
        """A ``partner`` changes what the matrix is, so only one that was asked for counts."""
        if role in self.recipe.columns:
            position = self.table.aliases.get(role)
        else:
            is_free = role != "partner" and role not in self.recipe.named
            position = self.table.find(role) if is_free else None
        if position is not None:
            self.used[position] = role
        return position

    def find(self, name: str) -> int | None:
        """A formula's name for a column. Case counts only where it has to."""
        exact = [at for at, heading in enumerate(self.table.header) if heading == name]
        is_clear = len(exact) == 1 or (exact and exact[-1] >= self.width)
        return exact[-1] if is_clear else self.table.find(name)

    def evaluate(self, formula: Formula, part: str = "formula") -> Cells:
        """For each row."""
        columns = {name: self.read(name, formula, part) for name in formula.names}
        return self.compute(formula, columns, len(self.table), self.previous)

    def compute(
        self,
        formula: Formula,
        columns: Mapping[str, Cells],
        count: int,
        previous: Callable[..., Any],
    ) -> Cells:
        texts = [c for c in columns.values() if c.dtype == object and formula.compared]
        cells = {cell for column in texts for cell in pd.unique(column) if text_of(cell)}
        for text in sorted(formula.compared):
            like = sorted(quote(x) for x in cells if x != text and key_of(x) == key_of(text))
            if text not in cells:
                hint = f"; did you mean {like[0]}?" if like else ""
                self.table.warnings.append(f"{formula.label}: no cell is {quote(text)}{hint}")
            elif like and like[0] not in map(quote, formula.compared):
                self.table.warnings.append(f"{formula.label}: {like[0]} is not {quote(text)}")
        return formula.evaluate(columns, count, previous)

    def read(self, name: str, formula: Formula, part: str = "formula") -> Cells:
        """As numbers; or as text, if it mostly is or the formula quotes a cell of it."""
        at = self._require(name, formula)
        self.used.setdefault(at, part)
        if formula.compared and formula.compared.intersection(self.table.names(at).categories):
            texts = self.table.texts(at)
            return np.where(
                pd.Series(texts).isin(MISSING - formula.compared), np.array(None), texts
            )
        values = self.table.values(at)
        if values.dtype != object:
            self.readers.append((at, formula))
        return values

    def unreadable(self, at: int) -> Bools:
        rows: Bools = np.isnan(self.table.numbers(at))
        return rows & ~self.table.is_missing(at) if rows.any() else rows

    def _is_by_row(self, name: str, formula: Formula) -> bool:
        if key_of(name) in (key_of(defined) for defined, _ in self.pending):
            return False
        if not self.recipe.actions:  # A name that no column has may be the stem of several.
            return self.find(name) is not None
        return name != ACTION and self._require(name, formula) >= 0

    def _require(self, name: str, formula: Formula) -> int:
        at = self.find(name)
        return self.table.require(name, f", for {formula.label}") if at is None else at

    def _rename(self) -> None:
        """Give columns their usual names. ``session+subject`` names people by two columns."""
        table = self.table
        for role, name in self.recipe.columns.items():
            parts = [*map(self.find, map(str.strip, name.split("+")))]
            if (at := self.find(name)) is not None:
                table.aliases[role] = at
            elif role in (*NAMING, "decision") and None not in parts and role not in table.aliases:
                rows = zip(*(table.texts(at) for at in parts if at is not None), strict=True)
                nobody = {None, *(MISSING if role == "partner" else ())}
                joined = ["/".join(texts) if nobody.isdisjoint(texts) else None for texts in rows]
                table.aliases[role] = table.add(name, np.array(joined, object))
                self.used |= {at: role for at in parts if at is not None}

    def _filter(self, where: Formula) -> None:
        table = self.table
        for name in where.names:
            if (name == ACTION and self.recipe.actions) or name in dict(self.pending):
                raise SpecError(
                    f"{argument('where')} picks rows, but {quote(name)} differs by option; to "
                    f"leave options out, make a column with {argument('define')} "
                    f"and pass it as {argument('columns', ('available', 'NAME'))}"
                )
        wanted = self.evaluate(where, "where")
        if wanted.dtype == object:
            raise SpecError(f"{where.label} gives text, not true or false")
        # A row that cannot be judged stays, to be reported.
        is_kept = (np.nan_to_num(wanted) != 0) | np.isin(table.rows, list(table.faults))
        for at in (at for at, formula in self.readers if formula is where):
            is_kept |= (
                np.isnan(wanted) & self.unreadable(at) & ~np.isin(table.rows, [*table.totals])
            )
        if not np.nan_to_num(wanted).any():
            raise InputError(f"{table.name}: {where.label} keeps no row")
        if (unknown := np.flatnonzero(np.isnan(wanted) & ~is_kept)).size:
            table.warnings.append(
                f"{table.place(unknown[0])}: {where.label} tests an empty cell, so the row is "
                f"left out ({counted(len(unknown), 'row')} in all)"
            )
        table.keep(is_kept)

    def previous(self, values: Any, default: Any = np.nan) -> Any:
        """What the same player's last round held, within the same game."""
        table = self.table
        found = [at for at in map(self.role, ("player", "game")) if at is not None]
        keys = [table.names(at).codes for at in found] or [np.zeros(len(table), np.int64)]
        return np.append(np.broadcast_to(values, len(table)), default)[rows_before(table, keys)]
