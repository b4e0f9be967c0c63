"""Long tables, with a row for each option, and wide ones, with a row for each decision."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from socialpref.base.arrays import Ints
from socialpref.base.errors import InputError, quote
from socialpref.base.hints import argument
from socialpref.display.wording import some
from socialpref.tables.cells import Labels, labelled
from socialpref.tables.columns import ACTION, Columns, rename_hint
from socialpref.tables.header import key_of
from socialpref.tables.menus import Menus, splits
from socialpref.tables.roles import SELF
from socialpref.tables.table import Table

A_MARK = "1 or 0, yes or no, true or false, or x"

_ANSWERS = ("choice", "chosen")


def listed_menus(columns: Columns, labels: Sequence[Ints]) -> Menus:
    """``labels`` are the rows' players and games, which are part of what tells decisions apart."""
    table = columns.table
    if not columns.recipe.needs_answers and (menus := _unanswered(columns, labels)):
        return menus
    roles = [role for role in _ANSWERS if role in columns.recipe.columns] or list(_ANSWERS)
    is_long = "chosen" in roles and None not in (table.find("chosen"), table.find("decision"))
    answer = next(
        (at for at in map(columns.role, ["chosen"] if is_long else roles) if at is not None), None
    )
    if answer is None:
        flags = [at for at, key in enumerate(table.keys) if key.startswith(("choice_", "chosen_"))]
        advice = rename_hint("chosen")
        advice += f", or {argument('actions')} if a row holds only what was done"
        answer = flags[0] if len(flags) == 1 else table.require("chosen", advice)
        columns.used[answer] = "choice"
    if table.is_missing(answer).all():
        raise InputError(f"{table.name}: the column {quote(table.header[answer])} is empty")
    if not is_long and (menus := _wide(columns, answer)):
        return menus
    if (decision := columns.role("decision")) is None:
        example = quote(f"self_{table.codes(answer).categories[0]}")
        advice = f"; a table with one row a decision needs columns such as {example}"
        advice += f", or {argument('actions')}"
        decision = table.require("decision", rename_hint("decision") + advice)
    sizes, rows = _group([table.identifiers(decision), *labels])
    marks = table.marks(answer)
    if (unread := np.isnan(marks)).any():
        table.blame_cells(unread & ~table.is_missing(answer), answer, A_MARK)
    return Menus(columns, sizes, rows, (marks == 1)[rows], is_long=True)


def match_answers(table: Table, at: int, answers: Labels, options: list[str]) -> Ints:
    """Which option each row chose, or -1. A column in another coding is refused as a whole."""
    index = {option: place for place, option in enumerate(options)}
    found = [str(answer) for answer in answers.categories]
    places = np.array([*(index.get(answer, -1) for answer in found), -1])
    chosen: Ints = places[answers.codes]
    strays = (chosen < 0) & (answers.codes >= 0)
    offered = some(options).replace(" and ", " or ") if options[3:] else " or ".join(options)
    is_shifted = all(answer.isdecimal() and len(answer) < 9 for answer in found) and any(
        all(str(int(answer) + shift) in index for answer in found) for shift in (-1, 1)
    )
    is_recoded = len(found) == len(options) and strays.sum() > max(len(table) // 10, 1)
    if strays.any() and (is_shifted or is_recoded):
        raise InputError(
            f"{table.place(int(strays.argmax()))}: {quote(table.header[at])} is coded "
            f"{some(sorted(found))}, but the options are {offered}; "
            f"recode it with {argument('define')}"
        )
    table.blame(strays, lambda row: f"the choice is {quote(table.text(row, at))}, not {offered}")
    table.blame_cells(answers.codes < 0, at)
    return chosen


def _unanswered(columns: Columns, labels: Sequence[Ints]) -> Menus | None:
    """The menus with nothing marked, if the header alone shows their shape."""
    table = columns.table
    for role in _ANSWERS:
        columns.role(role)  # So that it is taken for no payoff.
    own = {suffix for key in table.keys for stem, suffix in splits(key) if stem == SELF}
    if options := _suffixes(table, own):
        sizes, rows = np.full(len(table), len(options)), np.arange(len(table)).repeat(len(options))
    elif table.find("choice") is None and (decision := columns.role("decision")) is not None:
        sizes, rows = _group([table.identifiers(decision), *labels])
    else:
        return None
    return Menus(columns, sizes, rows, np.zeros(len(rows), np.bool_), options, is_long=not options)


def _wide(columns: Columns, at: int) -> Menus | None:
    table = columns.table
    readings = [table.codes(at), *([table.names(at)] if at in table.value_labels else [])]
    for answers in (labelled(each, key_of) for each in readings):
        if options := _suffixes(table, set(answers.categories)):
            chosen = match_answers(table, at, answers, options)
            break
    else:  # choice_x may say whether x was taken, of two options.
        flagged = table.keys[at].rpartition("_")[2]
        if len(options := _suffixes(table, {flagged})) != 2:
            return None
        marks, taken = table.marks(at), options.index(flagged)
        table.blame_cells(np.isnan(marks), at, A_MARK)
        chosen = np.where(marks == 1, taken, 1 - taken)
    count, width = len(table), len(options)
    marked = (chosen[:, None] == np.arange(width)).ravel()
    menus = Menus(columns, np.full(count, width), np.arange(count).repeat(width), marked, options)
    if columns.pending and ACTION not in table.keys:
        menus.made[ACTION] = np.tile(np.array(options, object), count)
    return menus


def _suffixes(table: Table, given: set[str]) -> list[str]:
    """The ``x`` and ``y`` of ``self_x`` and ``self_y``, if the answers name them."""
    by_stem = defaultdict(list)
    for key in table.keys:
        for stem, suffix in splits(key):
            by_stem[stem].append(suffix)
    sets = [
        suffixes
        for stem, suffixes in by_stem.items()
        if stem not in _ANSWERS and len(suffixes) > 1 and given.intersection(suffixes)
    ]
    # An option that nobody took still counts, if it has all the columns that the others have.
    wanted = given.union(set.intersection(*map(set, sets)) if sets else ())
    found = dict.fromkeys(key for each in sets for key in each if key in wanted)
    return list(found) if len(found) > 1 else []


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
