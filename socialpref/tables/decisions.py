"""The decisions in a choice table, long or wide."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from socialpref.base.arrays import Bools, Floats, Ints
from socialpref.base.errors import InputError, SpecError, quote
from socialpref.base.limits import MAX_BROKEN_ROWS, MAX_OPTIONS
from socialpref.files import expand
from socialpref.files.places import Skipped
from socialpref.tables.cells import Column, Flags, Identifiers, Labels
from socialpref.tables.frames import is_frame
from socialpref.tables.layout import CIRCUMSTANCES, KNOWN, Layout, find_layout
from socialpref.tables.numbers import Numbers, take_numbers
from socialpref.tables.opening import SUFFIXES, open_table
from socialpref.tables.table import Batch, Table, key_of

_ALONE = "this row is not chosen, and no other has its decision, player and game"
_CUT_SHORT = "this decision has few options, and the broken row beside it may be one of them"


@dataclass(frozen=True)
class ChoiceTable:
    """D decisions with V options in all, as plain arrays and names."""

    payoffs: Floats
    columns: list[str]
    sizes: Ints
    chosen: Ints
    players: Any
    games: Any
    extras: dict[str, Floats]
    skipped: tuple[Skipped, ...]


def read_choice_tables(
    sources: Sequence[Any],
    payoffs: Sequence[str] | str | None,
    columns: Mapping[str, str] | None,
    decimal: str | None,
    strict: bool,
    progress: Callable[[int], object] | None,
) -> list[ChoiceTable]:
    if decimal not in (None, ".", ","):
        raise SpecError(f'the decimal mark is "." or ",", not {quote(decimal)}')
    wanted = payoffs.split(",") if isinstance(payoffs, str) else payoffs
    known = KNOWN.union(map(key_of, [*(wanted or ()), *(columns or {}).values()]))
    parts: list[ChoiceTable] = []
    for source in _each_table(sources):
        with open_table(source, known) as table:
            if progress:
                table.batches = _counted(table.batches, progress)
            layout = find_layout(table, parts[0].columns if parts else wanted, columns or {})
            parts.append(_Decisions.read(table, layout, decimal).to_choices(strict=strict))
    if not parts:
        raise InputError("no table was given")
    return parts


@dataclass
class _Decisions:
    """A table's D decisions and V options, in order, before the broken ones are left out.

    Attributes:
        rows: The table's row for each option: ``(V,)``.
        numbers: The payoffs, then the extras: ``(V, columns)``.
        marked: Whether each option was chosen: ``(V,)``.
        labels: The players and games, as their names and each row's index into those.
    """

    table: Table
    layout: Layout
    sizes: Ints
    rows: Ints
    numbers: Floats
    marked: Bools
    labels: dict[str, tuple[list[str], Ints]]

    @classmethod
    def read(cls, table: Table, layout: Layout, decimal: str | None) -> "_Decisions":
        roles, is_wide = layout.roles, bool(layout.options)
        named: dict[str, Labels] = {role: Labels() for role in ("player", "game") if role in roles}
        answers = Labels() if is_wide else Flags()
        keyed: dict[str, Column] = {**named, "chosen": answers}
        if not is_wide:
            keyed["decision"] = Identifiers()
        quantities = layout.payoffs | layout.extras
        # A wide table's option may be left empty, and no family may need the other extras.
        vital = [*(() if is_wide else layout.payoffs), *CIRCUMSTANCES]
        numeric = {
            at: Numbers(required=name in vital, checked=name in (*layout.payoffs, *vital))
            for name, positions in quantities.items()
            for at in positions
        }
        table.read([*((roles[role], column) for role, column in keyed.items()), *numeric.items()])
        numbers = take_numbers(table, [*numeric.values()], decimal)
        labels = {role: (column.names, column.take()) for role, column in named.items()}

        if isinstance(answers, Labels):
            index = {position: at for at, position in enumerate(numeric)}
            slots = np.array([[*map(index.get, each)] for each in quantities.values()])
            return cls(table, layout, *_unfold(table, layout, numbers, slots.T, answers), labels)
        sizes, rows = _group([keyed["decision"].take(), *(codes for _, codes in labels.values())])
        is_in_order = bool((rows[1:] > rows[:-1]).all())
        numbers = numbers if is_in_order else numbers[rows]
        return cls(table, layout, sizes, rows, numbers, answers.take()[rows], labels)

    def to_choices(self, *, strict: bool) -> ChoiceTable:
        starts = np.append(0, np.cumsum(self.sizes))
        broken = self._broken(starts)
        skipped = tuple(Skipped(self.table.place(row), cause) for row, cause in broken.values())
        if skipped and strict:
            raise InputError(str(skipped[0]))
        if len(skipped) == len(self.sizes) or len(skipped) > MAX_BROKEN_ROWS:
            raise InputError(f"{skipped[0]}; in all, {len(skipped):,} decisions cannot be used")
        sound = np.ones(len(self.sizes), dtype=np.bool_)
        sound[list(broken)] = False
        kept = sound.repeat(self.sizes) if broken else slice(None)
        sizes, numbers = self.sizes[sound], self.numbers[kept]
        firsts = self.rows[starts[:-1][sound]]
        labels = {
            role: np.array(names, dtype=object)[codes[firsts]]
            for role, (names, codes) in self.labels.items()
        }
        # A payoff column that is named for a player is that player's, however it is cased.
        players = {key_of(name): name for name in self.labels.get("player", [()])[0]}
        width = len(self.layout.payoffs)
        return ChoiceTable(
            payoffs=numbers[:, :width],
            chosen=np.flatnonzero(self.marked[kept]) - (np.cumsum(sizes) - sizes),
            sizes=sizes,
            players=labels.get("player"),
            games=labels.get("game"),
            columns=[
                name if name in KNOWN else players.get(key_of(name), name)
                for name in self.layout.payoffs
            ],
            extras=dict(zip(self.layout.extras, numbers[:, width:].T.copy(), strict=True)),
            skipped=skipped,
        )

    def _broken(self, starts: Ints) -> dict[int, tuple[int, str]]:
        """For each decision that cannot be used, the row to look at and the cause."""
        faults, found = self.table.faults, dict[int, tuple[int, str]]()
        for option in np.flatnonzero(np.isin(self.rows, list(faults))):
            row = int(self.rows[option])
            found.setdefault(int(starts.searchsorted(option, "right")) - 1, (row, faults[row]))
        marks = np.add.reduceat(self.marked, starts[:-1], dtype=np.int64)
        odd = np.flatnonzero((marks != 1) | (self.sizes > MAX_OPTIONS))
        for decision in odd[: MAX_BROKEN_ROWS + 1].tolist():
            count, size = marks[decision], self.sizes[decision]
            cause = f"{count or 'none'} of this decision's {size:,} options are chosen, not one"
            if size == 1:
                cause = _ALONE
            elif size > MAX_OPTIONS:
                cause = f"this decision has more than {MAX_OPTIONS:,} options"
            found.setdefault(decision, (int(self.rows[starts[decision]]), cause))
        if not self.layout.options:
            found |= self._cut_short(starts, found)
        return dict(sorted(found.items(), key=lambda item: item[1]))

    def _cut_short(self, starts: Ints, found: Mapping[int, Any]) -> dict[int, tuple[int, str]]:
        """A broken row alone in its decision has lost its key. Its neighbours may lack it."""
        strays = [row for decision, (row, _) in found.items() if self.sizes[decision] == 1]
        beside = np.flatnonzero(np.isin(self.rows, np.add.outer(strays, [-1, 1])))
        usual = np.median(self.sizes)
        return {
            decision: (int(self.rows[starts[decision]]), _CUT_SHORT)
            for decision in (starts.searchsorted(beside, "right") - 1).tolist()
            if decision not in found and self.sizes[decision] < usual
        }


def _group(keys: list[Ints]) -> tuple[Ints, Ints]:
    """The sizes of the groups of rows that agree in all keys, and the rows, group by group.

    Groups come in the order that they first appear. Most tables keep each decision's rows
    together, so runs of rows are sorted instead of the rows themselves.
    """

    def changes(columns: list[Ints]) -> Ints:
        differs = np.logical_or.reduce([column[1:] != column[:-1] for column in columns])
        return np.flatnonzero(np.concatenate([[True], differs]))

    count = len(keys[0])
    runs = changes(keys)
    order = np.lexsort([key[runs] for key in keys])
    firsts = changes([key[runs[order]] for key in keys])
    if len(firsts) == len(runs):
        return np.diff(runs, append=count), np.arange(count)
    leader = np.empty_like(runs)  # For each run, the first run of its group.
    leader[order] = order[firsts].repeat(np.diff(firsts, append=len(runs)))
    group = leader.repeat(np.diff(runs, append=count))
    sizes = np.bincount(group)
    return sizes[sizes > 0], np.argsort(group, kind="stable")


def _unfold(
    table: Table, layout: Layout, numbers: Floats, slots: Ints, answers: Labels
) -> tuple[Ints, Ints, Floats, Bools]:
    """A wide table's options, one a row. ``slots`` is ``(options, quantities)``."""
    options, names, codes = layout.options, answers.names, answers.take()
    keys = [*map(key_of, names), ""]
    chosen = np.array([options.index(key) if key in options else -1 for key in keys])[codes]
    for row in np.flatnonzero((chosen < 0) & (codes >= 0))[: MAX_BROKEN_ROWS + 1].tolist():
        cause = f"the choice is {quote(names[codes[row]])}, not {' or '.join(options)}"
        table.faults.setdefault(row, cause)
    values, marked = numbers[:, slots], chosen[:, None] == np.arange(len(options))

    empty = np.isnan(values[:, :, : len(layout.payoffs)])
    own_columns = [len(set(positions)) > 1 for positions in layout.payoffs.values()]
    offered = ~empty[:, :, own_columns].all(axis=2) | marked | (chosen < 0)[:, None]
    positions = list(layout.payoffs.values())
    for row, option, payoff in np.argwhere(empty & offered[:, :, None])[: MAX_BROKEN_ROWS + 1]:
        heading = table.header[positions[payoff][option]]
        table.faults.setdefault(int(row), f"{quote(heading)} is empty")
    return offered.sum(axis=1), np.nonzero(offered)[0], values[offered], marked[offered]


def _each_table(sources: Sequence[Any]) -> Iterator[Any]:
    for source in sources:
        if is_frame(source):
            yield source
        elif isinstance(source, str | os.PathLike):
            yield from expand([source], SUFFIXES)
        elif isinstance(source, list | tuple):
            yield from _each_table(source)
        else:
            raise InputError(f"expected a path or a pandas frame, not {quote(source)}")


def _counted(batches: Iterator[Batch], progress: Callable[[int], object]) -> Iterator[Batch]:
    for batch in batches:
        yield batch
        progress(len(batch.lines))
