"""A row for each person and a column for each answer, as in surveys and the strategy method."""

import re
from dataclasses import replace

import numpy as np

from socialpref.base.errors import InputError, quote
from socialpref.base.limits import MAX_TABLE_ROWS
from socialpref.display.wording import some
from socialpref.tables.header import key_of
from socialpref.tables.recipe import Recipe
from socialpref.tables.table import Table

_ITEM = "item"


def with_answers_stacked(table: Table, recipe: Recipe) -> tuple[Table, Recipe]:
    """Under ``choice=accept_*`` each such column is a decision, and ``item`` is what ``*`` was."""
    pattern = recipe.columns.get("choice", "")
    if pattern.count("*") != 1 or key_of(pattern) in table.keys:
        return table, recipe
    answers = _matching(table, pattern)
    if len(table) * len(answers) > MAX_TABLE_ROWS:
        raise InputError(f"{table.name}: {quote(pattern)} makes over {MAX_TABLE_ROWS:,} rows")
    items, columns = [*answers], [*answers.values()]
    title = f"{table.header[columns[0]]} to {table.header[columns[-1]]}"
    stacks = {title: columns} | _alongside(table, items, columns)
    moved = {at for stack in stacks.values() for at in stack}
    shared = [at for at in range(len(table.header)) if at not in moved]
    long = table.stacked(shared, stacks)
    are_numbers = all(item.isdecimal() for item in items)
    long.add(_ITEM, np.tile(np.array(items, float if are_numbers else object), len(table)))
    if "player" not in (*recipe.columns, *table.keys):
        long.add("player", np.arange(1, len(table) + 1).repeat(len(items)))
        long.warnings.append("there is no player column, so each row is a player, numbered from 1")
    return long, replace(recipe, columns=recipe.columns | {"choice": title})


def _matching(table: Table, pattern: str) -> dict[str, int]:
    """By item, its column. Beside numbered ones, ``accept_total`` is no answer."""
    before, after = map(re.escape, key_of(pattern).split("*"))
    found: dict[str, int] = {}
    for at, key in enumerate(table.keys):
        if match := re.fullmatch(f"{before}_?(.+?){after}", key):
            if match[1] in found:
                raise InputError(f"{table.name}: two columns are called {quote(table.header[at])}")
            found[match[1]] = at
    numbered = sorted(filter(str.isdecimal, found), key=float)
    if not found:
        listed = some([*map(quote, table.header)])
        raise InputError(f"{table.name}: no column is like {quote(pattern)}, among {listed}")
    return {item: found[item] for item in numbered} if numbered[1:] else found


def _alongside(table: Table, items: list[str], answers: list[int]) -> dict[str, list[int]]:
    """Columns with the same items, by stem: ``offer_1``, ``offer_2``, … become ``offer``."""
    edge = r"\d" if items[0].isdecimal() else r"[^\W_]"
    first = re.compile(rf"(?<!{edge}){re.escape(items[0])}(?!{edge})")
    places = {key: at for at, key in enumerate(table.keys) if at not in answers}
    stacks = {}
    for key in places:
        for match in first.finditer(key):
            before, after = key[: match.start()], key[match.end() :]
            stem, keys = key_of(before + after).strip("_"), [before + x + after for x in items]
            if stem and stem not in places and all(each in places for each in keys):
                stacks[stem] = [places[each] for each in keys]
    return stacks
