"""What the programs that labs use leave unsaid: who the player is, and what a column stands for."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

from socialpref.base.errors import InputError, quote
from socialpref.tables.header import key_of, pick_part
from socialpref.tables.people import with_usual_player
from socialpref.tables.recipe import Recipe
from socialpref.tables.stacking import with_answers_stacked
from socialpref.tables.table import Table
from socialpref.tables.ztree import SESSION

_OTREE_ROUND = re.compile(r"(\w+)\.(\d+)\.((?:player|group|subsession)\..+)")
_OTREE_ROUND_NUMBER = "subsession.round_number"
_SLIDER_ITEM = re.compile(r"(?:.*_)?(?:svo|slider)[a-z_]*?_?0?([1-6])(?:_1)?")
# The six primary items of Murphy, Ackermann and Handgraaf (2011), at positions 1 and 9.
_SLIDER_ENDS = {
    "self": [(85, 85), (85, 100), (50, 85), (50, 85), (100, 50), (100, 85)],
    "other": [(85, 15), (15, 50), (100, 85), (100, 15), (50, 100), (50, 85)],
}


def as_exported(table: Table, recipe: Recipe) -> tuple[Table, Recipe]:
    """The table with one decision a row, and the recipe with what the export's format implies."""
    is_named = "player" in (*recipe.columns, *table.keys)
    if not is_named and SESSION in table.header and "subject" in table.keys:
        recipe = replace(recipe, columns=recipe.columns | {"player": f"{SESSION}+Subject"})
    table, recipe = with_answers_stacked(table, with_usual_player(table, recipe))
    table = _otree_rounds(table, recipe)
    is_explained = recipe.actions or {"choice", "chosen"} & {*table.keys, *recipe.columns}
    if not is_explained and (items := _slider_items(table)):
        return _slider(table, recipe, items)
    return table, recipe


def _otree_rounds(table: Table, recipe: Recipe) -> Table:
    """oTree's wide export has ``app.3.player.offer``. One app's rounds become rows."""
    apps: dict[str, dict[str, dict[int, int]]] = defaultdict(lambda: defaultdict(dict))
    named = {*recipe.named, *table.wanted.known}
    for at, heading in enumerate(table.header):
        if found := _OTREE_ROUND.fullmatch(heading):
            if key_of(heading) in named:  # The user has picked the rounds.
                return table
            apps[found[1]][found[3]][int(found[2])] = at
    if not apps or "participant_code" not in table.keys:
        return table
    fields = apps[pick_part(apps, table.name, table.wanted, "app")]
    rounds = sorted({number for columns in fields.values() for number in columns})
    stacks = {
        field: [columns.get(number) for number in rounds] for field, columns in fields.items()
    }
    shared = [at for at, heading in enumerate(table.header) if not _OTREE_ROUND.fullmatch(heading)]
    by_round = table.stacked(shared, stacks)
    if _OTREE_ROUND_NUMBER not in stacks:
        by_round.add(_OTREE_ROUND_NUMBER, np.tile(rounds, len(table)))
    return by_round


def _slider_items(table: Table) -> list[int]:
    items = defaultdict(list)
    for at, key in enumerate(table.keys):
        if found := _SLIDER_ITEM.fullmatch(key):
            items[int(found[1])].append(at)
    if len(items) < 6:
        return []
    for first, *others in items.values():
        if others:
            both = f"{quote(table.header[first])} and {quote(table.header[others[0]])}"
            raise InputError(f"{table.name}: {both} both look like one item of the SVO slider")
    return [items[item][0] for item in sorted(items)]


def _slider(table: Table, recipe: Recipe, items: list[int]) -> tuple[Table, Recipe]:
    """Each item is a decision among nine allocations, evenly spaced and rounded."""
    shared = [at for at in range(len(table.header)) if at not in items]
    title = f"{table.header[items[0]]} to {table.header[items[-1]]}"
    table, people = table.stacked(shared, {title: [*items]}), len(table)
    table.add("item", np.tile(np.arange(1, 7), people))
    define = {}
    for name, ends in _SLIDER_ENDS.items():
        left, right = (
            " + ".join(f"{end[side]} * (item == {item})" for item, end in enumerate(ends, 1))
            for side in (0, 1)
        )
        define[name] = f"floor((({left}) * (9 - action) + ({right}) * (action - 1)) / 8 + 0.5)"
    slider = Recipe.parse(None, {"choice": title}, range(1, 10), define, None)
    return table, replace(
        recipe,
        columns=recipe.columns | slider.columns,
        actions=slider.actions,
        definitions=slider.definitions + recipe.definitions,
    )
