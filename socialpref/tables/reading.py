"""Reading several choice tables under one recipe."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from socialpref.base.errors import InputError, quote
from socialpref.base.hints import argument
from socialpref.files import distinct, expand
from socialpref.tables.cells import Cells
from socialpref.tables.decisions import ChoiceTable, decisions_in
from socialpref.tables.exports import as_exported
from socialpref.tables.header import Wanted, key_of, text_of
from socialpref.tables.identity import Source, with_sessions_apart, without_repeats
from socialpref.tables.opening import SUFFIXES, is_frame, open_table
from socialpref.tables.recipe import Recipe
from socialpref.tables.votes import votes_in


def read_choice_tables(
    sources: Sequence[Any],
    recipe: Recipe,
    wanted: Wanted,
    *,
    strict: bool,
    progress: Callable[[int], object] | None,
) -> list[ChoiceTable]:
    """They all have the payoffs of the first, in its order."""
    given = list(_each_table(sources))
    paths = distinct(source for source in given if isinstance(source, str))
    opened = []
    for source in given:
        if isinstance(source, str):
            if paths[:1] != [source]:
                continue
            paths.pop(0)
        table = open_table(source, wanted)
        if progress:
            progress(len(table))
        opened.append(Source(*as_exported(table, recipe)))
    if not opened:
        raise InputError("no table was given")
    opened = with_sessions_apart(opened)
    if recipe.needs_answers:
        opened = without_repeats(opened)
    read = votes_in if recipe.votes else decisions_in
    first, *others = (read(*source, strict=strict) for source in opened)
    if not others:
        return [first]
    return _with_all_extras([first, *(_like(first, other) for other in others)])


def _like(first: ChoiceTable, part: ChoiceTable) -> ChoiceTable:
    keys = [[*map(key_of, each.columns)] for each in (first, part)]
    for has, lacks, others in (first, part, keys[1]), (part, first, keys[0]):
        for name in has.columns:
            if key_of(name) not in others:
                raise InputError(
                    f"{quote(name)} is a payoff in {has.name}, but not in {lacks.name}; "
                    f"fit them apart, or pick shared columns with {argument('payoffs')}"
                )
    payoffs = part.payoffs[:, [*map(keys[1].index, keys[0])]]
    return replace(part, payoffs=payoffs, columns=first.columns)


def _with_all_extras(parts: list[ChoiceTable]) -> list[ChoiceTable]:
    """A column that a table lacks is missing there. One that is text in any is text in all."""
    is_text: dict[str, bool] = {}
    for key, values in (item for part in parts for item in part.extras.items()):
        is_text[key] = is_text.get(key, False) or values.dtype == object

    def extra(part: ChoiceTable, key: str) -> Cells:
        values = part.extras.get(key, np.full(len(part.payoffs), np.nan))
        if is_text[key] and values.dtype != object:
            return np.array([text_of(value) or None for value in values.tolist()], object)
        return values

    return [replace(part, extras={key: extra(part, key) for key in is_text}) for part in parts]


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
