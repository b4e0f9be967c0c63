"""Covariates: a user's formula over a table's columns, as numbers. formulaic evaluates it."""

import difflib
import functools
import math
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
from socialpref.inference.model.formula_size import check_constants, check_terms, too_many
from socialpref.tables.header import key_of, text_of

_DOTTED = re.compile(r"""`[^`]*`|"[^"]*"|'[^']*'|([^\W\d]\w*(?:\.\w+)+)""")
_CALLED = "__called"  # Tells a function of formulaic's from a column of the same name.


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
        from formulaic.transforms import TRANSFORMS

        formula = self._parsed(self.formula, choices)
        names = _columns_read(formula, choices)
        context = {name + _CALLED: TRANSFORMS[name] for name in names if name in TRANSFORMS}
        if context:
            calls = rf"(?<![\w.])({'|'.join(set(names) & set(TRANSFORMS))})\s*\("
            formula = self._parsed(re.sub(calls, rf"\1{_CALLED}(", self.formula), choices)
        columns = {name: self._column(choices, name, formula) for name in names}
        # A mean is one over decisions, however many options each has.
        firsts, sizes = choices.starts[:-1], choices.sizes
        by_decision = all((each == each[firsts].repeat(sizes)).all() for each in columns.values())
        frame = pd.DataFrame({k: v[firsts] if by_decision else v for k, v in columns.items()})
        if spec is None:
            self._check_width(formula, frame, context)
        made = self._matrix(spec or formula, frame, context)
        titles = [title.replace(_CALLED, "") for title in made.model_spec.column_names[1:]]
        if not 0 < len(titles) <= MAX_COVARIATES:
            raise too_many(self._label, f"{len(titles):,}")
        values = made.toarray()[:, 1:].astype(np.float64)
        if not (is_finite := np.isfinite(values)).all():
            row, column = np.argwhere(~is_finite)[0]
            raise InputError(
                f"{self._label}: {titles[column]} is {values[row, column]} in some decisions"
            )
        values = values.repeat(sizes, axis=0) if by_decision else values
        for name in names:
            if columns[name].dtype.kind == "O" and (twins := _spelled_twice(frame[name].unique())):
                raise InputError(
                    f"{self._label}: {twins} in {quote(name)} look like one level; "
                    "spell them alike if they are, and rename one if they are not"
                )
        return Encoded(dict(zip(titles, values.T, strict=True)), made.model_spec, (*names,))

    @property
    def _label(self) -> str:
        return f"covariates={quote(self.formula)}"

    def _parsed(self, text: str, choices: Choices) -> Any:
        from formulaic import Formula, SimpleFormula
        from formulaic.parser import DefaultFormulaParser

        def in_backticks(found: re.Match[str]) -> str:
            return f"`{found[1]}`" if found[1] and key_of(found[1]) in choices.extras else found[0]

        text = _DOTTED.sub(in_backticks, text)
        try:
            check_terms(DefaultFormulaParser().get_ast(text), self._label)
            formula = Formula(text)
            is_sound = isinstance(formula, SimpleFormula) and _columns_read(formula, choices)
            for code in _python_factors(formula):
                check_constants(code, self._label)
        except SpecError:
            raise
        except Exception:  # Its parser raises Python's errors as well as its own.
            is_sound = False
        if not is_sound or "1" not in formula:
            raise SpecError(f"{self._label} must be a formula such as kin+C(treatment)")
        return formula

    def _check_width(self, formula: Any, frame: Any, context: Mapping[str, Any]) -> None:
        """An interaction multiplies the columns of its factors, so those are counted first."""
        from formulaic import SimpleFormula
        from formulaic.parser.types import Term

        @functools.cache
        def width(factor: Any) -> int:
            alone = SimpleFormula([formula[0], Term([factor])])
            return int(self._matrix(alone, frame, context).shape[1]) - 1

        for term in formula:
            if term.factors[1:] and (count := math.prod(map(width, term.factors))) > MAX_COVARIATES:
                raise too_many(self._label, f"at least {count:,}")

    def _matrix(self, formula: Any, frame: Any, context: Mapping[str, Any]) -> Any:
        from formulaic.errors import DataMismatchWarning

        try:
            with warnings.catch_warnings(), np.errstate(all="ignore"):
                warnings.simplefilter("error", DataMismatchWarning)
                return formula.get_model_matrix(
                    frame, context=context, output="sparse", na_action="ignore"
                )
        except Exception as error:  # formulaic lets through whatever a term raises.
            cause = str(error).partition("\n")[0].partition(". They are")[0][:200]
            raise InputError(f"{self._label} cannot be worked out: {cause}") from None

    def _column(self, choices: Choices, name: str, formula: Any) -> Any:
        """Labelled numbers are categories, except to arithmetic, as in ``I(rating)``."""
        column = column_of(choices, name, self._label)
        if entry := choices.codebook.get(key_of(name)):
            uses = [code for code in _python_factors(formula) if name in _values_in(code)]
            arithmetic = [
                code for code in uses if not re.match(rf"C({_CALLED})?\(`?[\w. ]+`?[,)]", code)
            ]
            is_quoted = any(
                repr(label) in code for label in entry.levels.values() for code in arithmetic
            )
            if entry.levels and (column.dtype == object or is_quoted or not arithmetic):
                return self._categories(column, entry.levels, name)
            if arithmetic or not uses:
                entry.check_numbers(column)
        is_whole = (
            column.dtype.kind == "f" and (abs(column) < 2**31).all() and not (column % 1).any()
        )
        return column.astype(np.int64) if is_whole else column  # So a level is 2, and not 2.0.

    def _categories(self, column: Any, levels: Mapping[Any, str], name: str) -> Any:
        """By their labels, in the table's order. A level that no decision has is left out."""
        import pandas as pd

        codes, values = pd.factorize(column)
        labels = [levels.get(value, text_of(value)) for value in values]
        if not all(labels):
            raise InputError(f"{self._label}: the tables label {quote(name)} in different ways")
        order = [label for label in dict.fromkeys([*levels.values(), *labels]) if label in labels]
        return pd.Categorical(labels, order)[codes]


def _python_factors(formula: Any) -> list[str]:
    factors = (factor for term in formula for factor in term.factors)
    return [factor.expr for factor in factors if factor.eval_method.value == "python"]


def _values_in(code: str) -> set[str]:
    """The names that some Python reads, as against those that it calls."""
    from formulaic.utils.variables import get_required_variables

    names = get_required_variables(re.sub(r"(?<=\w)\(", f"{_CALLED}(", code))
    return {name for name in names if "value" in name.roles}


def _columns_read(formula: Any, choices: Choices) -> list[str]:
    """formulaic leaves out names such as ``Treatment`` that it has itself, but a column wins."""
    values = {
        factor.expr for term in formula for factor in term.factors if factor.expr.isidentifier()
    }
    values = values.union(*map(_values_in, _python_factors(formula)))
    held = {name for name in values if key_of(name) in map(key_of, choices.extras)}
    return sorted(map(str, held | formula.required_variables))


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
