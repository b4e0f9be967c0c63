"""Which columns of a choice table hold what, whether it is long or wide."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from socialpref.base.errors import InputError, SpecError, quote
from socialpref.display.wording import some
from socialpref.tables.cells import Cells, label_of
from socialpref.tables.numbers import share_of_numbers
from socialpref.tables.table import Table, key_of

SELF, OTHER = "self", "other"
ROLES = ("decision", "player", "game", "chosen", "choice")
CIRCUMSTANCES = ("kind", "unkind")  # Numbers that utility families read, but nobody's payoff.
KNOWN = frozenset({*ROLES, *CIRCUMSTANCES, SELF, OTHER})

_NUMBERINGS = frozenset(
    {"", "id", "index", "row", "option", "alternative", "alt", "item", "round", "trial", "period"}
)
_LONGEST_STEM = 100
_RENAME = "; if it has another name, pass --columns {}=NAME"
_logger = logging.getLogger(__name__)


class Layout(NamedTuple):
    """Positions in a table's header.

    Attributes:
        roles: Those of ``ROLES`` that the table has.
        options: In a wide table, the suffix of each option; in a long one, nothing.
        payoffs: By name, one position for each option of a row. A long table's row is one option.
        extras: The same, for the further columns of numbers.
    """

    roles: dict[str, int]
    options: list[str]
    payoffs: dict[str, list[int]]
    extras: dict[str, list[int]]


def find_layout(table: Table, payoffs: Sequence[str] | None, renamed: Mapping[str, str]) -> Layout:
    _rename(table, renamed)
    roles = {role: at for role in ROLES if (at := table.find(role)) is not None}
    if "chosen" not in roles and "choice" not in roles:
        table.require("chosen", _RENAME.format("chosen"))
    if "chosen" in roles and "decision" in roles:
        options, answer = [], roles.pop("chosen")
    else:
        answer = roles.pop("choice") if "choice" in roles else roles.pop("chosen")
        if not any(map(label_of, table.sample[answer])):
            raise InputError(f"{table.name}: the column {quote(table.header[answer])} is empty")
        options = _option_suffixes(table, table.sample[answer])
    if not options:
        table.require("decision", _RENAME.format("decision") + _wide_advice(table.sample[answer]))

    columns = _by_stem(table, options, taken={answer, *roles.values()})
    roles = {role: at for role, at in roles.items() if role not in ("chosen", "choice")}
    numeric = [
        key
        for key, positions in columns.items()
        if key in (SELF, OTHER) or any(share_of_numbers(table.sample[at]) > 0.5 for at in positions)
    ]
    numeric += [
        key
        for key in CIRCUMSTANCES
        if key in columns and any(map(label_of, table.sample[columns[key][0]]))
    ]
    if payoffs is None:
        names = _default_payoffs(table, columns, numeric, options)
    else:
        names = _named_payoffs(table, columns, payoffs)
    return Layout(
        roles | {"chosen": answer},
        options,
        {name: columns[key] for key, name in names.items()},
        {key: columns[key] for key in numeric if key not in names},
    )


def _rename(table: Table, renamed: Mapping[str, str]) -> None:
    """Give columns their usual names. A column that had such a name already steps aside."""
    for name in renamed:
        if key_of(name) not in KNOWN:
            raise SpecError(f"--columns renames {', '.join(sorted(KNOWN))}; not {quote(name)}")
    wanted = {table.require(theirs): key_of(ours) for ours, theirs in renamed.items()}
    if len(wanted) < len(renamed):
        raise SpecError("--columns gives one column two meanings")
    table.header = [
        wanted.get(at, "" if key_of(name) in wanted.values() else name)
        for at, name in enumerate(table.header)
    ]


def _option_suffixes(table: Table, answers: Cells) -> list[str]:
    """The ``x`` and ``y`` of ``self_x`` and ``self_y``, if the answers name them."""
    given = {key_of(label_of(answer)) for answer in set(answers)}
    by_stem = defaultdict(list)
    for name in table.header:
        for stem, suffix in _splits(key_of(name)):
            by_stem[stem].append(suffix)
    suffixes = [each for each in by_stem.values() if given.intersection(each)]
    # An option that nobody took still counts, if it has all the columns that the others have.
    wanted = given.union(set.intersection(*map(set, suffixes)) if suffixes else ())
    found = dict.fromkeys(key for each in suffixes for key in each if key in wanted)
    return list(found) if len(found) > 1 else []


def _splits(key: str) -> list[tuple[str, str]]:
    """Each way to read a name as ``stem_suffix``, the longest suffix first."""
    return [
        (key[:at], key[at + 1 :]) for at, letter in enumerate(key[:_LONGEST_STEM]) if letter == "_"
    ]


def _wide_advice(answers: Cells) -> str:
    example = label_of(answers[0]) or "x"
    return f"; a table with one row a decision needs columns such as {quote(f'self_{example}')}"


def _by_stem(table: Table, options: list[str], taken: set[int]) -> dict[str, list[int]]:
    """Each quantity's column for each option. One without a suffix is the same for them all."""
    found: dict[str, dict[str, int]] = defaultdict(dict)
    suffixes = set(options)
    for at, name in enumerate(table.header):
        key = key_of(name)
        if at not in taken and key and not key.startswith("unnamed:"):
            suffix = next((end for _, end in _splits(key) if end in suffixes), "")
            stem = key.removesuffix(f"_{suffix}") if suffix else key
            if found[stem].setdefault(suffix, at) != at:
                raise InputError(f"{table.name}: two columns are called {quote(name)}")
    columns = {}
    for stem, positions in found.items():
        if list(positions) == [""]:
            columns[stem] = [positions[""]] * max(len(options), 1)
        elif missing := [option for option in options if option not in positions]:
            if share_of_numbers(table.sample[max(positions.values())]) > 0.5:
                table.require(f"{stem}_{missing[0]}")
        else:
            columns[stem] = [positions[option] for option in options]
    return columns


def _default_payoffs(
    table: Table, columns: dict[str, list[int]], numeric: list[str], options: list[str]
) -> dict[str, str]:
    """Every column of numbers that has no other job, with ``self`` and ``other`` in front."""
    others = [key for key in columns if key not in (*_NUMBERINGS, *CIRCUMSTANCES)]
    keys = [key for key in others if key in numeric and len(set(columns[key])) >= len(options)]
    if not keys:
        raise InputError(f"{table.name}: no column of numbers to take as payoffs; pass --payoffs")
    if unused := [quote(table.header[columns[key][0]]) for key in others if key not in numeric]:
        _logger.info(f"Not numbers, so not taken as payoffs: {some(unused)}.")
    keys.sort(key=lambda key: (key != SELF, key != OTHER))
    return {key: _as_written(table.header[columns[key][0]], key) for key in keys}


def _as_written(heading: str, key: str) -> str:
    starts = (heading[:end] for end in range(len(heading), 0, -1))
    return key if key in KNOWN else next((start for start in starts if key_of(start) == key), key)


def _named_payoffs(
    table: Table, columns: dict[str, list[int]], payoffs: Sequence[str]
) -> dict[str, str]:
    names = {key_of(name): _as_written(name.strip(), key_of(name)) for name in payoffs}
    if not names or len(names) < len(payoffs):
        raise SpecError("--payoffs must name each column once")
    for key, name in names.items():
        if key not in columns:
            listed = some([*map(quote, columns)]) or "no column"
            raise InputError(f"{table.name}: {quote(name)} is no payoff column; there is {listed}")
    return names
