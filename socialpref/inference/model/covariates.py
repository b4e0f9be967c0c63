"""Covariates: a user's formula over a table's columns, as numbers. formulaic evaluates it."""

import difflib
import re
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError, SpecError, quote
from socialpref.base.limits import MAX_COVARIATES
from socialpref.display.wording import some
from socialpref.inference.data.choices import Choices
from socialpref.tables.header import key_of

_DOTTED = re.compile(r"""`[^`]*`|"[^"]*"|'[^']*'|([^\W\d]\w*(?:\.\w+)+)""")


class Encoded(NamedTuple):
    """A formula's columns.

    Attributes:
        values: By name, a number for each option.
        spec: formulaic's memory of levels and means, which encodes further data alike.
        inputs: The table's columns that it read.
    """

    values: dict[str, Floats]
    spec: Any
    inputs: tuple[str, ...]

    def personal(self, choices: Choices) -> tuple[str, ...]:
        """Those that never change within a person."""
        player, usual = choices.player.repeat(choices.sizes), np.zeros(len(choices.players))

        def is_fixed(column: Floats) -> bool:
            usual[player] = column
            return bool((usual[player] == column).all())

        return tuple(name for name, column in self.values.items() if is_fixed(column))


@dataclass(frozen=True)
class Covariates:
    """A formula can run Python, so one is taken only from the key ``covariates``, never a file."""

    formula: str

    def encode(self, choices: Choices, spec: Any = None) -> Encoded:
        import pandas as pd
        from formulaic.errors import DataMismatchWarning

        formula = self._parsed(choices)
        names = sorted(map(str, formula.required_variables))
        columns = {name: self._column(choices, name) for name in names}
        # A mean is one over decisions, however many options each has.
        firsts, sizes = choices.starts[:-1], choices.sizes
        by_decision = all((each == each[firsts].repeat(sizes)).all() for each in columns.values())
        frame = pd.DataFrame({k: v[firsts] if by_decision else v for k, v in columns.items()})
        try:
            with warnings.catch_warnings(), np.errstate(all="ignore"):
                warnings.simplefilter("error", DataMismatchWarning)
                made = (spec or formula).get_model_matrix(
                    frame, context={}, output="sparse", na_action="ignore"
                )
        except Exception as error:  # formulaic lets through whatever a term raises.
            cause = str(error).partition("\n")[0].partition(". They are")[0][:200]
            raise InputError(f"{self._label} cannot be worked out: {cause}") from None
        titles = made.model_spec.column_names[1:]
        if not 0 < len(titles) <= MAX_COVARIATES:
            raise InputError(
                f"{self._label} makes {len(titles):,} columns, not 1 to {MAX_COVARIATES}; "
                "text makes one for each of its values but the first"
            )
        values = made.toarray()[:, 1:].astype(np.float64)
        if not (is_finite := np.isfinite(values)).all():
            row, column = np.argwhere(~is_finite)[0]
            raise InputError(
                f"{self._label}: {titles[column]} is {values[row, column]} in some decisions"
            )
        values = values.repeat(sizes, axis=0) if by_decision else values
        for name in names:
            if columns[name].dtype == object and (twins := _spelled_twice(frame[name].unique())):
                raise InputError(
                    f"{self._label}: {twins} in {quote(name)} look like one level; "
                    "spell them alike if they are, and rename one if they are not"
                )
        return Encoded(dict(zip(titles, values.T, strict=True)), made.model_spec, (*names,))

    @property
    def _label(self) -> str:
        return f"covariates={quote(self.formula)}"

    def _parsed(self, choices: Choices) -> Any:
        from formulaic import Formula, SimpleFormula

        def in_backticks(found: re.Match[str]) -> str:
            return f"`{found[1]}`" if found[1] and key_of(found[1]) in choices.extras else found[0]

        try:
            formula = Formula(_DOTTED.sub(in_backticks, self.formula))
            is_sound = isinstance(formula, SimpleFormula) and formula.required_variables
        except Exception:  # Its parser raises Python's errors as well as its own.
            is_sound = False
        if not is_sound or "1" not in formula:
            raise SpecError(f"{self._label} must be a formula such as kin+C(treatment)")
        return formula

    def _column(self, choices: Choices, name: str) -> Any:
        column = column_of(choices, name, self._label)
        is_whole = (
            column.dtype.kind == "f" and (abs(column) < 2**31).all() and not (column % 1).any()
        )
        return column.astype(np.int64) if is_whole else column  # So a level is 2, and not 2.0.


def _spelled_twice(levels: Iterable[str]) -> str:
    """The first two that differ only in case, spacing or a final full stop, if any do."""
    seen: dict[str, str] = {}
    for level in levels:
        if (
            first := seen.setdefault("".join(level.casefold().split()).rstrip("."), level)
        ) != level:
            return f"{quote(first)} and {quote(level)}"
    return ""


def column_of(choices: Choices, name: str, label: str) -> Any:
    """A table's further column, with no cell missing: ``(V,)``."""
    import pandas as pd

    offered = {key_of(each): column for each, column in choices.extras.items()}
    if (column := offered.get(key_of(name))) is None:
        close = difflib.get_close_matches(key_of(name), offered, n=1)
        there = some([*map(quote, close or offered)]) or "none besides the payoffs"
        raise InputError(f"{label}: there is no column {quote(name)}; these data offer {there}")
    if (gaps := np.flatnonzero(pd.isna(column))).size:
        decisions = np.unique(choices.starts.searchsorted(gaps, "right"))
        raise InputError(
            f"{label}: {quote(name)} is empty in {len(decisions):,} of the decisions, first in "
            f'number {decisions[0]:,}; leave them out with --where "not missing({name})"'
        )
    return column


def marked(used: Mapping[str, str], names: tuple[str, ...], part: str) -> dict[str, str]:
    """``columns_used``, with some columns in a further part."""
    keys = {*map(key_of, names)}

    def now(heading: str, earlier: str) -> str:
        key = key_of(heading)  # In a wide table, it is a stem and a suffix.
        if key not in keys and (earlier != "ignored" or key.rpartition("_")[0] not in keys):
            return earlier
        is_spare = earlier in ("ignored", part) or (earlier, part) == ("payoff", "control")
        return part if is_spare else f"{earlier} and {part}"

    return {heading: now(heading, earlier) for heading, earlier in used.items()}
