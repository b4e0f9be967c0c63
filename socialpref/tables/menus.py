"""The options of each decision, whether a table lists them or a formula makes them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.base.errors import InputError, SpecError, quote
from socialpref.display.wording import some
from socialpref.tables.cells import Cells
from socialpref.tables.columns import Columns
from socialpref.tables.formulas import Formula
from socialpref.tables.header import key_of
from socialpref.tables.roles import ROLES
from socialpref.tables.table import Table

_LONGEST_STEM = 100


@dataclass
class Menus:
    """D decisions with V options in all, before the broken ones are left out.

    Attributes:
        sizes: ``(D,)``.
        rows: The table's row for each option: ``(V,)``.
        marked: Whether each option was chosen: ``(V,)``.
        suffixes: In a wide table, those of a row's options, which every decision has in turn.
        made: Columns that the table does not hold, by key: each ``(V,)``.
        is_long: Whether each row is one option, and not one decision.
    """

    columns: Columns
    sizes: Ints
    rows: Ints
    marked: Bools
    suffixes: list[str] = field(default_factory=list)
    made: dict[str, Cells] = field(default_factory=dict)
    is_long: bool = False

    @property
    def table(self) -> Table:
        return self.columns.table

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def positions(self) -> dict[str, list[int]]:
        """By key, each quantity's one column; or in a wide table, its column for each option."""
        table, columns = self.table, self.columns
        taken = {at for at, part in columns.used.items() if part in ROLES}
        found: dict[str, dict[str, int]] = {}
        for at, key in enumerate(table.keys):
            if at not in taken and key and not key.startswith("unnamed:"):
                split = next((each for each in splits(key) if each[1] in self.suffixes), (key, ""))
                found.setdefault(split[0], {})[split[1]] = at
        positions = {}
        for stem, by_suffix in found.items():
            if self.suffixes and by_suffix.keys() >= set(self.suffixes):
                positions[stem] = [by_suffix[suffix] for suffix in self.suffixes]
            else:
                positions |= {table.keys[at]: [at] for at in by_suffix.values()}
        for usual, name in columns.recipe.columns.items():
            if usual == "available" or usual not in ROLES:
                if key_of(name) in positions:
                    positions[usual] = positions[key_of(name)]
                elif key_of(name) not in (key_of(defined) for defined, _ in columns.pending):
                    table.require(name)
        return positions

    def __contains__(self, key: str) -> bool:
        return key in self.made or key in self.positions

    def is_meant(self, key: str) -> bool:
        """Whether a usual name has its usual sense. A lab's own file knows nothing of ours."""
        recipe = self.columns.recipe
        if key in recipe.columns or key in recipe.named:
            return key in recipe.columns
        return not recipe.actions or self.formula_of(key) is not None

    def spread(self, key: str, read: Any) -> Any:
        """What ``read`` makes of a quantity's columns, for each option."""
        columns = [read(at) for at in self.positions[key]]
        if len(columns) > 1:
            return np.column_stack(columns).ravel()
        return columns[0] if self._is_in_order else columns[0][self.rows]

    def values(self, key: str) -> Cells:
        return self.made[key] if key in self.made else self.spread(key, self.table.values)

    def numbers(self, key: str) -> Floats:
        if key in self.made and self.made[key].dtype == object:
            raise SpecError(f"{quote(key)} must be a number, but its formula gives text")
        return self.made[key] if key in self.made else self.spread(key, self.table.numbers)

    def blame(self, key: str, options: Bools, expected: str = "a finite number") -> None:
        """Note the rows of some options, whose cell for a quantity is not what was expected."""
        positions = [] if key in self.made else self.positions[key]
        if formula := self.formula_of(key):
            # The cause is likelier to be an empty cell than the arithmetic.
            for at in self.inputs_of(formula):
                empty = self.table.is_missing(at)[self.rows]
                self.table.blame_cells(np.unique(self.rows[options & empty]), at)
            self.table.blame(
                np.unique(self.rows[options]), lambda _: f"{formula.label} gives no number"
            )
        for slot, at in enumerate(positions):
            picked = slice(slot, None, len(positions))
            self.table.blame_cells(np.unique(self.rows[picked][options[picked]]), at, expected)

    def formula_of(self, key: str) -> Formula | None:
        return {key_of(name): each for name, each in self.columns.recipe.definitions}.get(key)

    def inputs_of(self, formula: Formula) -> list[int]:
        """The file's columns that a formula reads, directly or through definitions."""
        names = list(formula.names)
        for name in names:
            earlier = self.formula_of(key_of(name))
            names += [each for each in (earlier.names if earlier else ()) if each not in names]
        found = (self.columns.find(name) for name in names if name not in self.made)
        return [at for at in found if at is not None and at < self.columns.width]

    def define(self) -> None:
        """Work out the definitions that differ by option."""
        for name, formula in self.columns.pending:
            inputs = {each: self._input(each, formula) for each in formula.names}
            values = self.columns.compute(formula, inputs, len(self.rows), self._previous)
            self.made[key_of(name)] = values
        for usual, name in self.columns.recipe.columns.items():
            if key_of(name) in self.made and key_of(name) != "action":
                self.made[usual] = self.made[key_of(name)]

    def require(self, name: str, kind: str) -> None:
        if (key := key_of(name)) not in self:
            for suffix in self.suffixes:
                if any(f"{key}_{other}" in self for other in self.suffixes):
                    self.table.require(f"{key}_{suffix}")
            listed = some([*map(quote, [*self.made, *self.positions])]) or "no column"
            raise InputError(f"{self.table.name}: {quote(name)} is no {kind}; there is {listed}")

    def _input(self, name: str, formula: Formula) -> Cells:
        key = key_of(name)
        if name in self.made or (key in self.made and name not in self.table.header):
            return self.made[key]
        if len(self.positions.get(key, ())) > 1:
            self.columns.used |= dict.fromkeys(self.positions[key], "formula")
            self.columns.readers += [
                (at, formula) for at in self.positions[key] if self.table.holds_numbers(at)
            ]
            return self.values(key)
        return self.columns.read(name, formula)[self.rows]

    def _previous(self, values: Any, default: Any = np.nan) -> Any:
        by_option, by_row = np.asarray(values), np.empty(len(self.table), np.asarray(values).dtype)
        by_row[self.rows] = by_option
        if not ((by_row[self.rows] == by_option) | (by_option != by_option)).all():
            raise SpecError("previous() takes what was recorded, such as choice; not action")
        return self.columns.previous(by_row, default)[self.rows]

    @cached_property
    def _is_in_order(self) -> bool:
        return self.is_long and bool((self.rows[1:] > self.rows[:-1]).all())


def splits(key: str) -> list[tuple[str, str]]:
    """Each way to read a name as ``stem_suffix``, the longest suffix first."""
    return [
        (key[:at], key[at + 1 :]) for at, letter in enumerate(key[:_LONGEST_STEM]) if letter == "_"
    ]
