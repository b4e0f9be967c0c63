"""Which column says who chose, and whether its names still tell people apart."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from socialpref.base.errors import InputError, quote
from socialpref.base.hints import argument
from socialpref.tables.cells import Labels
from socialpref.tables.header import key_of
from socialpref.tables.recipe import Recipe
from socialpref.tables.roles import EXPORTED_PLAYERS, USUAL_PLAYERS
from socialpref.tables.table import Table

# These may as well name an option, a role or a session, so they are only suggested.
_PERHAPS_PEOPLE = re.compile(r"[sp]_?id|name|giver|dictator|chooser")
# Spreadsheets write numbers of twelve digits or more this way. A slash joins two columns.
_ROUNDED_NUMBER = re.compile(r"(?:^|/)\d(?:[.,]\d+)?[eE]\+(?:1[1-9]|[2-9]\d|\d{3})(?:$|/)")


def with_usual_player(table: Table, recipe: Recipe) -> Recipe:
    """Where no column is called ``player``, one called ``subject`` or the like stands for it."""
    free = [key for key in table.keys if key not in recipe.named]
    defined = [key_of(name) for name, _ in recipe.definitions]
    if "player" in (*recipe.columns, *defined, *free):
        return recipe
    for usual in EXPORTED_PLAYERS, USUAL_PLAYERS:
        found = [table.require(key) for key in free if key in usual]
        if found := [at for at in found if not table.is_empty(at)]:
            _check_one_meaning(table, found)
            return replace(recipe, columns=recipe.columns | {"player": table.header[found[0]]})
    return recipe


def suggest_player(table: Table) -> None:
    """Warn that a table without a player has a column that might be one."""
    if likely := [name for name in table.header if _PERHAPS_PEOPLE.fullmatch(key_of(name))]:
        table.warnings.append(
            f"there is no player column, so one player made every decision; if {quote(likely[0])} "
            f"tells people apart, pass {argument('columns', ('player', likely[0]))}"
        )


def check_names(table: Table, at: int, names: Labels) -> None:
    """Refuse long ids that a spreadsheet has rounded, as several may have become one."""
    for name in names.categories:
        if "+" in name and _ROUNDED_NUMBER.search(name):
            raise InputError(
                f"{table.place(int(np.argmax(names == name)))}: {quote(table.header[at])} is "
                f"{quote(name)}, a long id that a spreadsheet has rounded, so different ids may "
                "now look alike; use the original file, or import that column as text"
            )


def _check_one_meaning(table: Table, candidates: list[int]) -> None:
    """Refuse columns that disagree on who is who, and warn of names that sessions share."""
    first, *others = candidates
    heading = table.header[first]
    for other in others:
        if not np.array_equal(table.names(first).codes, table.names(other).codes):
            raise InputError(
                f"{table.name}: either {quote(heading)} or {quote(table.header[other])} may say "
                f"who chose; name one, as in {argument('columns', ('player', heading))}"
            )
    if "session" in table.keys:
        session, people = table.keys.index("session"), table.names(first)
        visits = pd.DataFrame({"person": people, "session": table.codes(session)}).dropna()
        if visits.drop_duplicates()["person"].duplicated().any():
            joined = f"{table.header[session]}+{heading}"
            table.warnings.append(
                f"the same {quote(heading)} in two sessions is taken for one person; if each "
                f"session numbers its own people, pass {argument('columns', ('player', joined))}"
            )
