"""Terms: each turns options into columns, and says what their coefficients mean."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError, SpecError, quote
from socialpref.base.limits import MAX_SCORE
from socialpref.display.wording import some
from socialpref.inference.data.choices import Choices
from socialpref.tables.header import key_of

_MOST_COLUMNS = 256


class Term(ABC):
    """Something besides the scores that bears on a choice. It is fitted, and kept out of the row.

    Attributes:
        role: ``control`` for a habit; ``slope`` for something that moves a weight.
    """

    role: Literal["control", "slope"] = "control"

    @abstractmethod
    def columns(self, choices: Choices) -> Mapping[str, Any]:
        """By the name of each coefficient, a number for each row of ``choices.values``."""


@dataclass(frozen=True)
class Controls(Term):
    """Columns of a table, or a game's own controls, by name."""

    names: tuple[str, ...]

    @classmethod
    def parse(cls, text: str | None) -> "Controls":
        """From the key ``controls``, such as ``left+round``."""
        listed = (text or "").strip().removeprefix("(").removesuffix(")")
        names = tuple(name.strip() for name in listed.split("+")) if listed else ()
        if not all(names) or len(set(map(_key, names))) < len(names):
            raise SpecError(f"controls must be different names joined by +, not {quote(text)}")
        return cls(names)

    def columns(self, choices: Choices) -> Mapping[str, Any]:
        offered = {_key(name): column for name, column in choices.extras.items()}
        for name in self.names:
            if _key(name) not in offered:
                there = some([*map(quote, choices.extras)]) or "none"
                raise InputError(f"there is no control {quote(name)}; these data offer {there}")
            if entry := choices.codebook.get(key_of(name)):
                entry.check_numbers(offered[_key(name)])
        return {name: offered[_key(name)] for name in self.names}

    def among(self, columns: tuple[str, ...]) -> list[int]:
        """Where these controls are among some payoff columns."""
        return [at for at, name in enumerate(columns) if _key(name) in map(_key, self.names)]


@dataclass(frozen=True)
class Slopes(Term):
    """Each of some weighed columns times each covariate, as ``other:kin``."""

    weighed: Mapping[str, Floats]
    covariates: Mapping[str, Floats]

    role = "slope"

    def names(self, weight: str) -> list[str]:
        """The names of one weight's slopes."""
        return [f"{weight}:{title}" for title in self.covariates]

    @property
    def parts(self) -> dict[str, tuple[str, str]]:
        """For each slope's name, the weight that it moves and its covariate."""
        return {
            name: (weight, title)
            for weight in self.weighed
            for name, title in zip(self.names(weight), self.covariates, strict=True)
        }

    def columns(self, choices: Choices) -> Mapping[str, Any]:
        return {
            name: column * covariate
            for weight, column in self.weighed.items()
            for name, covariate in zip(self.names(weight), self.covariates.values(), strict=True)
        }


def stacked(columns: Any, choices: Choices, kind: str) -> Floats:
    """Check what a term or a utility gave, and lay it out as ``(options, columns)``."""
    if not isinstance(columns, Mapping) or not 0 < len(columns) <= _MOST_COLUMNS:
        raise InputError(f"expected 1 to {_MOST_COLUMNS} {kind}s in a dict, by name")
    values = np.empty((len(choices.values), len(columns)))
    for index, (name, column) in enumerate(columns.items()):
        try:
            values[:, index] = column
        except (TypeError, ValueError):
            raise InputError(f"the {kind} {quote(name)} must be one number an option") from None
        if (wrong := np.flatnonzero(~(np.abs(values[:, index]) <= MAX_SCORE))).size:
            decision = choices.starts.searchsorted(wrong[0], "right")
            raise InputError(
                f"the {kind} {quote(name)} is {values[wrong[0], index]} in decision {decision:,}; "
                "is a cell or a column missing?"
            )
    return values


def _key(name: str) -> str:
    return "_".join(name.casefold().replace("-", " ").split())
