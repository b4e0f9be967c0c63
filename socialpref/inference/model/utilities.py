"""Utility families: features of an option that a player weighs, in place of the bare scores.

Each family is linear in its features, so every solver fits it as it would fit scores.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError, SpecError, quote
from socialpref.base.imports import import_object
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.roles import OTHER, SELF, Role, roles_of
from socialpref.inference.model.terms import stacked

Features: TypeAlias = Callable[[Mapping[str, Floats]], Mapping[str, Any]]
Utility: TypeAlias = str | Features

LINEAR = "linear"
_OTHERS = "others"


@dataclass(frozen=True)
class Family:
    """The term that makes up the row: the scores as they are, or some ``features`` of them.

    Attributes:
        ratios: By feature, the name of its weight where the weight on self is 1.
    """

    features: Features | None = None
    ratios: Mapping[str, str] = field(default_factory=dict)

    @staticmethod
    def named(utility: Utility) -> "Family":
        """From the key ``utility``."""
        if isinstance(utility, str):
            if family := _FAMILIES.get(utility.lower().replace("_", "-")):
                return family
            if "." in utility:
                utility = import_object(utility)
        if not callable(utility):
            raise SpecError(
                f"unknown utility {quote(utility)}; valid: {', '.join(_FAMILIES)}, "
                "or your own function as MODULE_OR_FILE.function"
            )
        return Family(utility)

    def apply(self, choices: Choices) -> Choices:
        if self.features is None:
            return choices
        found = self.features(_Option(_columns(choices)))
        values = stacked(found, choices, "feature")
        return choices.with_columns([*map(str, found)], values)

    def parameters(self, names: Sequence[str], theta: Floats) -> tuple[list[str], Floats, Floats]:
        """The family's own parameters from a row's coefficients, with the Jacobian between them."""
        identity = np.eye(len(theta))
        if not self.ratios:
            return list(names), theta, identity
        with np.errstate(all="ignore"):
            ratios = theta[1:] / theta[0]
            slopes = (identity[1:] - np.outer(ratios, identity[0])) / theta[0]
        titles = [*(self.ratios[name] for name in names[1:]), "sigma"]
        return titles, np.append(ratios, theta[0]), np.vstack([slopes, identity[0]])


def fehr_schmidt(option: Mapping[str, Floats]) -> dict[str, Floats]:
    """U = self − α · mean(other − self)⁺ − β · mean(self − other)⁺, over the other parties."""
    lead = option[SELF][:, None] - option[_OTHERS]
    return {
        SELF: option[SELF],
        "envy": -np.nanmean(np.maximum(-lead, 0), axis=1),
        "guilt": -np.nanmean(np.maximum(lead, 0), axis=1),
    }


def charness_rabin(option: Mapping[str, Floats]) -> dict[str, Floats]:
    """U = (1 − w) · self + w · other, with w = α[behind] + β[ahead] + γ · kind + δ · unkind."""
    gap = option[OTHER] - option[SELF]
    features = {SELF: option[SELF], "behind": np.maximum(gap, 0), "ahead": np.minimum(gap, 0)}
    return features | {name: option[name] * gap for name in ("kind", "unkind") if name in option}


_FAMILIES = {
    LINEAR: Family(),
    "fehr-schmidt": Family(fehr_schmidt, {"envy": "alpha", "guilt": "beta"}),
    "charness-rabin": Family(
        charness_rabin, {"behind": "alpha", "ahead": "beta", "kind": "gamma", "unkind": "delta"}
    ),
}


class _Option(dict[str, Floats]):
    def __missing__(self, name: str) -> Floats:
        if name in (OTHER, _OTHERS):
            raise InputError("this utility needs two payoff columns: the chooser's and another's")
        raise InputError(f"the utility needs a column {quote(name)}; there are {', '.join(self)}")


def _columns(choices: Choices) -> dict[str, Floats]:
    """What a utility sees: ``self``, ``others``, their mean ``other``, and a table's columns."""
    values, roles = choices.values, roles_of(choices.columns, choices.players)
    own = np.where(choices.own < 0, roles.index(Role.OWN) if Role.OWN in roles else 0, choices.own)
    is_other = (choices.parties >= 0) & (np.arange(values.shape[1]) != own[:, None])
    columns = dict(choices.extras)
    if Role.PARTY not in roles:
        columns |= dict(zip(choices.columns, values.T.copy(), strict=False))
    if Role.OTHERS in roles:  # The rest are then no one's payoff: a round's number, an age.
        is_other &= np.array([role is Role.OTHERS for role in roles])[choices.parties]
    columns[SELF] = values[np.arange(len(values)), own.repeat(choices.sizes)]
    if is_other.any(axis=1).all():
        used = is_other.any(axis=0)
        others = np.where(is_other[:, used].repeat(choices.sizes, axis=0), values[:, used], np.nan)
        columns |= {_OTHERS: others, OTHER: np.nanmean(others, axis=1)}
    return columns
