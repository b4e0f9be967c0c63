"""A table, whatever it was saved as: its columns as numbers, names or marks, and its faults."""

import difflib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.base.errors import InputError, quote
from socialpref.base.hints import argument
from socialpref.base.limits import MAX_BROKEN_ROWS, MAX_SCORE
from socialpref.files.places import Place
from socialpref.files.spelling import tidy
from socialpref.tables.cells import MARKS, Cells, Labels, code_of, is_text, labelled
from socialpref.tables.header import Wanted, key_of, text_of
from socialpref.tables.numbers import MISSING, Readings, could_be_thousands, decimal_mark

_COLUMNS_TO_LIST = 12


class RowPlace(Place):
    """A place in a table that has no lines."""

    def __str__(self) -> str:
        return f"{self.file}, row {self.line}"


@dataclass
class Table:
    """A header and its columns. A column is known by its position in the header.

    Attributes:
        name: How messages call the table.
        cells: Each column, as numbers or as objects, for every row that the file has.
        rows: Which of those rows are in the table now.
        line_of: Where one of the file's rows starts. It may be slow, the first time.
        separator: What parts the cells, if the file is text.
        written: A column of a text file as it was typed, where ``cells`` has it as numbers.
        value_labels: What Stata or SPSS calls the numbers in a column.
        aliases: The columns that answer to other keys than their own.
        faults: What is wrong with each of the file's rows that cannot be used.
        totals: What each of the file's rows of totals sums up.
    """

    name: str
    header: list[str]
    cells: list[Cells]
    rows: Ints
    line_of: Callable[[int], int]
    wanted: Wanted
    separator: str = ""
    written: Callable[[int], Cells | None] = lambda _: None
    value_labels: Mapping[int, Mapping[Any, str]] = field(default_factory=dict)
    aliases: dict[str, int] = field(default_factory=dict)
    faults: dict[int, str] = field(default_factory=dict)
    totals: dict[int, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    _readings: dict[int, Readings | None] = field(default_factory=dict)
    _is_whole: bool = True

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def keys(self) -> list[str]:
        return [*map(key_of, self.header)]

    def find(self, *names: str) -> int | None:
        """The position of the first of these columns that the table has."""
        for name in names:
            if (key := key_of(name)) in self.aliases:
                return self.aliases[key]
            if self.keys.count(key) > 1:
                raise InputError(f"{self.name}: two columns are called {quote(name)}")
            if key in self.keys:
                return self.keys.index(key)
        return None

    def require(self, name: str, advice: str = "") -> int:
        position = self.find(name)
        if position is None:
            named = [column for column in self.header if column]
            listed = ", ".join(map(quote, named[:_COLUMNS_TO_LIST]))
            more = ", …" if len(named) > _COLUMNS_TO_LIST else ""
            for near in difflib.get_close_matches(name, named, n=1, cutoff=0.75):
                advice += f"; did you mean {quote(near)}?"
            if not any(key in self.wanted.known for key in self.keys):
                flags = f"{argument('header')} or {argument('separator')}"
                advice += f"; if those are not the headings, pass {flags}"
            raise InputError(f"{self.name}: no column {quote(name)} among {listed}{more}{advice}")
        return position

    def keep(self, rows: Ints | Bools) -> None:
        self.rows, self._is_whole = self.rows[rows], False

    def add(self, name: str, values: Any) -> int:
        """A further column, which takes the place of any of that name."""
        values = np.asarray(values)
        cells = np.full(len(self.cells[0]), np.nan, object if values.dtype.kind in "OU" else float)
        cells[self.rows] = values
        position = self.aliases[key_of(name)] = len(self.cells)
        self.keys.append(key_of(name))
        self.header.append(name)
        self.cells.append(cells)
        return position

    def stacked(self, shared: list[int], stacks: Mapping[str, Sequence[int | None]]) -> "Table":
        """Each row as several, in which each stack's columns take turns."""
        depth, empty = len(next(iter(stacks.values()))), np.full(len(self), None)
        rows = self.rows.repeat(depth)
        cells = [self.cells[at][rows] for at in shared]
        for stack in stacks.values():
            columns = [empty if at is None else self._now(self.cells[at]) for at in stack]
            cells.append(np.column_stack(columns).ravel())
        sources: list[Any] = [*shared, *(stack[0] for stack in stacks.values())]
        labels = {
            new: self.value_labels[at] for new, at in enumerate(sources) if at in self.value_labels
        }

        def carried(notes: dict[int, str]) -> dict[int, str]:
            return {at: notes[rows[at]] for at in np.flatnonzero(np.isin(rows, [*notes])).tolist()}

        return Table(
            self.name,
            [*(self.header[at] for at in shared), *stacks],
            cells,
            np.arange(len(rows)),
            lambda row: self.line_of(int(rows[row])),
            self.wanted,
            self.separator,
            value_labels=labels,
            warnings=self.warnings,
            faults=carried(self.faults),
            totals=carried(self.totals),
        )

    def place(self, row: int) -> Place:
        return self._place_in_file(int(self.rows[row]))

    def text(self, row: int, at: int) -> str:
        return text_of(self.cells[at][self.rows[row]])

    def blame(self, rows: Bools | Ints, cause: Callable[[int], str]) -> None:
        """Note that some rows cannot be used. A row's first cause stands."""
        indices = np.flatnonzero(rows) if rows.dtype == bool else rows
        for row in indices[: MAX_BROKEN_ROWS + 1].tolist():
            self.faults.setdefault(int(self.rows[row]), cause(row))
        if len(indices) > MAX_BROKEN_ROWS:
            first = f"{self.place(indices[0])}: {cause(indices[0])}"
            raise InputError(f"{first}; over {MAX_BROKEN_ROWS:,} rows are broken")

    def blame_cells(self, rows: Bools | Ints, at: int, expected: str = "a finite number") -> None:
        def cause(row: int) -> str:
            text = self.text(row, at)
            what = f"{quote(text)}, not {expected}" if text else "empty"
            return f"{quote(self.header[at])} is {what}"

        self.blame(rows, cause)

    def holds_numbers(self, at: int) -> bool:
        if is_text(self.cells[at]):
            return self._read(at).are_numbers  # type: ignore[union-attr]
        return self.cells[at].dtype != bool and not self.is_empty(at)

    def numbers(self, at: int) -> Floats:
        """NaN where there is none."""
        if (readings := self._read(at)) is None:
            values = self._now(self.cells[at]).astype(np.float64)
        else:
            mark = self._mark if readings.need_a_mark else "."
            values = readings.values[mark][self._now(readings.codes)]
        values[(values > MAX_SCORE) | (values < -MAX_SCORE)] = np.nan
        return values

    def is_missing(self, at: int) -> Bools:
        if not is_text(self.cells[at]):
            return np.asarray(np.isnan(self._now(self.cells[at])))
        labels = self._labelled(self.cells[at], text_of)
        return np.append(labels.categories.isin(MISSING), True).take(labels.codes)

    def is_empty(self, at: int) -> bool:
        first = text_of(self.cells[at][self.rows[0]])
        return first in MISSING and bool(self.is_missing(at).all())

    def names(self, at: int) -> Labels:
        """Text as it was written, so ``1`` and ``1.0`` are two names."""
        names = self._labelled(self._typed(at), lambda cell: tidy(text_of(cell)))
        labels = {text_of(value): text for value, text in self.value_labels.get(at, {}).items()}
        found = names.categories.tolist()
        if all(name.endswith(".0") and name[:-2].isdigit() for name in found):  # Saved as floats.
            return names.rename_categories(lambda name: name[:-2])
        shown = {name: labels.get(name) or name for name in found}
        is_clear = labels and len(set(shown.values())) == len(shown)
        return names.rename_categories(shown) if is_clear else names

    def codes(self, at: int) -> Labels:
        return self._labelled(self.cells[at], code_of)

    def identifiers(self, at: int) -> Ints:
        """Equal where the cells are. An empty one is a fault."""
        if self.cells[at].dtype.kind == "i":
            return self._now(self.cells[at])
        codes = self._labelled(self._typed(at), code_of).codes
        self.blame_cells(codes < 0, at)
        return codes.astype(np.int64)

    def marks(self, at: int) -> Floats:
        """1 for ``1``, ``yes``, ``TRUE`` or ``x``; 0 for their opposites; NaN for anything else."""
        readings = [*([self.names(at)] if at in self.value_labels else []), self.codes(at)]
        marks = [
            np.array([*map(MARKS.get, map(key_of, each.categories)), None], float)[each.codes]
            for each in readings
        ]
        return np.asarray(min(marks, key=lambda each: np.isnan(each).sum()))

    def texts(self, at: int) -> Cells:
        """:meth:`names` as objects, with None for an empty cell."""
        names = self.names(at)
        return np.array([*names.categories, None], object).take(names.codes)

    def values(self, at: int) -> Cells:
        """A column as what it mostly holds: numbers, or else objects."""
        is_numeric = not is_text(self.cells[at]) or self.holds_numbers(at) or self.is_empty(at)
        if is_numeric:
            return self.numbers(at)
        names = self.names(at)
        texts = [None if name in MISSING else name for name in names.categories]
        return np.array([*texts, None], object).take(names.codes)

    def levels(self, at: int) -> dict[Any, str]:
        """If the file declares a column's categories, the label of each of its :meth:`values`."""
        cells, labels = self.cells[at], self.value_labels.get(at, {})
        if labels:  # Where only some numbers have labels, as a scale's ends do, they are amounts.
            held = {*pd.unique(self.values(at)[~self.is_missing(at)])}
            levels = {value: tidy(labels[value]) for value in sorted(labels) if value in held}
            return levels if len({*levels.values()}) == len(held) else {}
        if self.separator or not isinstance(cells, pd.Categorical):
            return {}
        firsts = np.unique(self._now(cells.codes), return_index=True)[1]
        found = zip(self.values(at)[firsts], self.texts(at)[firsts], strict=True)
        return {value: label for value, label in found if not pd.isna(value)}

    def _now(self, cells: Cells) -> Cells:
        return cells if self._is_whole else cells[self.rows]

    def _typed(self, at: int) -> Cells:
        written = self.written(at) if not is_text(self.cells[at]) else None
        return self.cells[at] if written is None else written

    def _labelled(self, cells: Cells, spell: Callable[[Any], str]) -> Labels:
        return labelled(self._now(cells), spell)

    def _read(self, at: int) -> Readings | None:
        """None for a column whose numbers can be taken as they were parsed."""
        if at not in self._readings:
            cells = self.cells[at]
            is_settled = self.wanted.decimal or self.separator in ("", ",")
            if not is_settled and cells.dtype.kind == "f" and could_be_thousands(cells):
                cells = self._typed(at)
            self._readings[at] = None
            if is_text(cells):
                codes, distinct = pd.factorize(cells)
                self._readings[at] = Readings.of([*distinct, None], codes)
        return self._readings[at]

    @cached_property
    def _mark(self) -> str:
        if self.wanted.decimal:
            return self.wanted.decimal
        parsed, written = 0, []
        for at, cells in enumerate(self.cells):
            if (readings := self._read(at)) is None:
                parsed += int((abs(np.modf(cells)[0]) > 0).sum()) if self.separator else 0
            elif readings.are_numbers and self.keys[at] not in self.wanted.names:
                written.append(readings)
        return decimal_mark(written, parsed, self.separator, self._place_in_file)

    def _place_in_file(self, row: int) -> Place:
        return (Place if self.separator else RowPlace)(self.name, self.line_of(row))
