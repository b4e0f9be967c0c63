"""A decision in a lab's export is its session, person, round and role, and so counts once."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from socialpref.base.errors import InputError, quote
from socialpref.base.hints import argument
from socialpref.display.wording import counted
from socialpref.tables.cells import Cells
from socialpref.tables.header import key_of
from socialpref.tables.recipe import Recipe
from socialpref.tables.table import Table
from socialpref.tables.ztree import SESSION

# In oTree's wide export, the app and the round stand before a field's name.
_OTREE_FIELD = re.compile(r"(?:(?P<app>\w+)\.(?P<round>\d+)\.)?(?P<level>player|group)\.")
_OTREE_GROUP, _OTREE_SEAT = "group.id_in_subsession", "player.id_in_group"


class Program(NamedTuple):
    """The columns in which a program for experiments says whose decision a row is.

    Attributes:
        numberings: The columns that count people or groups from 1 in each session.
    """

    session: str
    person: str
    round: str
    roles: tuple[str, ...]
    numberings: tuple[str, ...]


_OTREE = Program(
    session="session.code",
    person="participant.code",
    round="subsession.round_number",
    roles=("player.role", _OTREE_SEAT),
    numberings=("participant.id_in_session", _OTREE_GROUP),
)
_ZTREE = Program(
    session=SESSION,
    person="Subject",
    round="Period",
    roles=("zTreeTreatment",),
    numberings=("Subject", "Group"),
)


class Source(NamedTuple):
    """A table with a row for each decision or option, and how to read it."""

    table: Table
    recipe: Recipe

    @property
    def program(self) -> Program:
        """The only one that the table can be from. Other tables lack its columns."""
        return _ZTREE if SESSION in self.table.header else _OTREE


def with_sessions_apart(sources: list[Source]) -> list[Source]:
    """Each session numbers people and groups from 1, so among several the session joins a name."""
    sessions = set()
    for source in sources:
        if (at := source.table.find(source.program.session)) is not None:
            sessions |= {*source.table.names(at).categories}
    return [_named_by_session(source, are_several=len(sessions) > 1) for source in sources]


def without_repeats(sources: list[Source]) -> list[Source]:
    """Leave each decision in one table only, and drop the tables that this empties."""
    listed = {number: _identities(source) for number, source in enumerate(sources)}
    exports = {number: rows for number, rows in listed.items() if rows is not None}
    if not exports:
        return sources
    rows = pd.concat(exports, names=["source", "row"])
    rows["decision"] = rows.groupby([*rows.columns.drop("is_answered")], dropna=False).ngroup()
    # A person's fullest export goes first, so that previous() finds their rounds in one table.
    rows["answers"] = rows.groupby(["source", "session", "person"])["is_answered"].transform("sum")
    rows["size"] = rows.groupby("source")["is_answered"].transform("size")
    rows = rows.sort_values(["is_answered", "answers", "size"], ascending=False).reset_index()
    repeats = rows[rows.duplicated("decision")]
    if repeats.empty:
        return sources
    _check_agreement(sources, rows[rows["is_answered"]])
    example = sources[repeats["source"].iloc[0]].table.place(repeats["row"].iloc[0])
    for number, (table, _) in enumerate(sources):
        table.keep(np.setdiff1d(np.arange(len(table)), repeats["row"][repeats["source"] == number]))
    kept = [source for source in sources if len(source.table)]
    kept[0].table.warnings.append(
        f"each decision is counted once: left out {counted(len(repeats), 'row')} with the session, "
        f"person, round and role of another, such as {example}"
    )
    return kept


def check_who_decided(source: Source) -> None:
    """oTree copies a group's answer to the row of every member, but only one of them gave it."""
    table, answers = source.table, _answer_columns(source)
    fields = [_OTREE_FIELD.match(table.header[at]) for at in answers]
    if not fields or not all(field and field["level"] == "group" for field in fields):
        return
    group, seat = (_find(source, name) for name in (_OTREE_GROUP, _OTREE_SEAT))
    within = [_OTREE.session, _OTREE.round, "item", _OTREE_GROUP]
    members = pd.DataFrame({name: _codes(source, name) for name in within})
    members["member"] = _codes(source, _OTREE.person if seat is None else _OTREE_SEAT)
    members = members[~table.is_missing(answers[0])].drop_duplicates()
    if (group, seat) != (None, None) and (shared := members.index[members.duplicated(within)]).size:
        first = f"{_OTREE_SEAT if seat is None else table.header[seat]}==1"
        raise InputError(
            f"{table.place(shared[0])}: {quote(table.header[answers[0]])} is one answer for a "
            "whole group, and stands in each member's row; say who decided, "
            f"as in {argument('where', first)}"
        )


def _named_by_session(source: Source, *, are_several: bool) -> Source:
    """A partner is named as the players are, with the session or without."""
    columns, prefix = dict(source.recipe.columns), f"{source.program.session}+"
    if are_several and source.table.find(source.program.session) is not None:
        for role in "player", "game":
            if key_of(columns.get(role)) in map(key_of, source.program.numberings):
                columns[role] = prefix + columns[role]
    if columns.get("player", "").startswith(prefix) and "+" not in columns.get("partner", "+"):
        columns["partner"] = prefix + columns["partner"]
    return Source(source.table, replace(source.recipe, columns=columns))


def _identities(source: Source) -> pd.DataFrame | None:
    """What identifies each row, and whether it holds an answer. Only an export's rows have this."""
    table, recipe, program = source.table, source.recipe, source.program
    answers = _answer_columns(source)
    if not answers or None in (_find(source, program.person), _find(source, program.round)):
        return None
    names = {"session": program.session, "person": program.person, "round": program.round}
    names |= {name: name for name in (*program.roles, "item")}
    for name in recipe.columns.get("decision", "decision").split("+"):
        names[f"within {name}"] = name
    rows = pd.DataFrame({part: _codes(source, name) for part, name in names.items()})
    if program is _ZTREE and "participate" not in table.keys:
        # Outside the subjects table a person may act often in a period, as in an auction.
        rows["turn"] = rows.groupby([*names]).cumcount()
    is_blank = np.logical_and.reduce([table.is_missing(at) for at in answers])
    rows["is_answered"] = ~is_blank & ~np.isin(table.rows, list(table.faults))
    return rows[(rows["person"] != "") & (rows["round"] != "")]


def _check_agreement(sources: list[Source], rows: pd.DataFrame) -> None:
    """Refuse repeats that differ in the choice, or in a column that a definition reads."""
    recipe = sources[0].recipe
    names = [name for _, formula in recipe.definitions for name in formula.names]
    names += [source.table.header[at] for source in sources for at in _answer_columns(source)]
    starts = np.cumsum([0, *(len(source.table) for source in sources)])
    for name in dict.fromkeys(names):
        cells = np.concatenate([_codes(source, name) for source in sources])
        filled = rows.assign(cell=cells[starts[rows["source"]] + rows["row"]])
        versions = filled[filled["cell"] != ""].drop_duplicates(["decision", "cell"])
        disputed = versions["decision"][versions.duplicated("decision")]
        if disputed.size:
            pair = versions[versions["decision"] == disputed.iloc[0]][["source", "row", "cell"]][:2]
            here, there = (
                f"{quote(cell)} at {sources[number].table.place(row)}"
                for number, row, cell in pair.to_numpy()
            )
            raise InputError(
                f"{quote(name)} is {here}, but {there}, for the same session, person, round and "
                "role; drop the wrong one or, if they are two decisions, name a column that tells "
                f"them apart with {argument('columns', ('decision', 'NAME'))}"
            )


def _answer_columns(source: Source) -> list[int]:
    """The file's column of choices, or those from which a definition works the choice out."""
    table, recipe = source
    formulas = {key_of(name): formula for name, formula in recipe.definitions}
    names, read = [recipe.columns.get("choice") or recipe.columns.get("chosen", "choice")], []
    for name in names:
        if formula := formulas.pop(key_of(name), None):
            names += formula.names
        else:
            read.append(key_of(name))
    return [table.keys.index(key) for key in dict.fromkeys(read) if key in table.keys]


def _find(source: Source, name: str) -> int | None:
    """A column, in the round or rounds of oTree's wide export that the choice was picked from."""
    for at in _answer_columns(source):
        if (field := _OTREE_FIELD.match(source.table.header[at])) and field["app"]:
            app, number = field.group("app", "round")
            return source.table.find(f"{app}.{number}.{name}", f"{app}.{name}", name)
    return source.table.find(name)


def _codes(source: Source, name: str) -> Cells:
    """A column's cells as text that two exports spell alike, and empty where it has none."""
    if (at := _find(source, name)) is None:
        return np.full(len(source.table), "", object)
    codes = source.table.codes(at)
    return np.where(source.table.is_missing(at), "", np.asarray(codes, object))
