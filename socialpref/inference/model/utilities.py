"""Utility families: features of an option that a player weighs, in place of the bare scores.

Each family but ``ces`` is linear in its features, so every solver fits it as it would fit scores.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError, SpecError, quote
from socialpref.base.hints import argument
from socialpref.base.imports import import_object
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.roles import OTHER, SELF, Role, roles_of
from socialpref.inference.model.curves import IDEAL, SIGMA, ConstantElasticity, Curve
from socialpref.inference.model.terms import stacked

Features: TypeAlias = Callable[[Mapping[str, Floats]], Mapping[str, Any]]
Utility: TypeAlias = str | Features

LINEAR = "linear"
_OTHERS = "others"
_KINDNESS = "kind", "unkind"


@dataclass(frozen=True)
class Family:
    """The term that makes up the row: the scores as they are, or some ``features`` of them.

    Attributes:
        ratios: By feature, the name of its weight where the weight on the first is 1.
        curve: How those parameters give the utility, on their own scale.
        needs: What the options must offer for them to be told apart.
        is_local: Whether the features of a decision are sure to depend on no other.
    """

    features: Features | None = field(default=None, repr=False)  # Its address differs by run.
    ratios: Mapping[str, str] = field(default_factory=dict)
    curve: type[Curve] = Curve
    needs: str = ""
    is_local: bool = True

    @staticmethod
    def named(utility: Utility) -> "Family":
        """Find the family that the key ``utility`` names, or make one of a function."""
        if isinstance(utility, str):
            if family := FAMILIES.get(utility.lower().replace("_", "-")):
                return family
            if "." in utility:
                utility = import_object(utility)
        if not callable(utility):
            raise SpecError(
                f"unknown utility {quote(utility)}; valid: {', '.join(FAMILIES)}, "
                "or your own function as MODULE_OR_FILE.function"
            )
        return Family(utility, is_local=False)

    def apply(self, choices: Choices) -> Choices:
        if self.features is None:
            return choices
        if self.ratios:
            _check_all_are_weighed(choices)
        found = self.features(_Option(_columns(choices)))
        values = stacked(found, choices, "feature")
        return choices.with_columns([*map(str, found)], values)

    def varying(self, row: Choices) -> dict[str, Floats]:
        """Return the parameters that covariates move, each with the column that it weighs."""
        if row.among_players:
            return {OTHER: row.pooled().values[:, 1]}
        roles = roles_of(row.columns, row.players)
        wanted = (
            [Role.OTHERS]
            if self.features is None and Role.OTHERS in roles
            else [Role.OTHERS, Role.FEATURE]
        )
        moved = {
            self.ratios.get(name, name): row.values[:, at]
            for at, (name, role) in enumerate(zip(row.columns, roles, strict=True))
            if (name in self.ratios if self.ratios else role in wanted)
        }
        if not moved:
            raise InputError("covariates move the weights on others, so they need a payoff other")
        return moved

    def parameters(self, names: Sequence[str], theta: Floats) -> tuple[list[str], Floats, Floats]:
        """Turn the coefficients that the family owns into its parameters, with their Jacobian."""
        identity = np.eye(len(theta))
        if not self.ratios:
            return list(names), theta, identity
        with np.errstate(all="ignore"):
            ratios = theta[1:] / theta[0]
            slopes = (identity[1:] - np.outer(ratios, identity[0])) / theta[0]
        titles = [*(self.ratios.get(name, name) for name in names[1:]), SIGMA]
        if titles[0] == IDEAL:  # It is a peak only if the utility is concave.
            ratios[0] += 0.5 if theta[0] > 0 else np.nan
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
    return features | {name: option[name] * gap for name in _KINDNESS if name in option}


def ideal_point(option: Mapping[str, Floats]) -> dict[str, Floats]:
    """U = −(s − ideal)², where s is one's own share of all that the option pays."""
    _check_amounts(option, "ideal-point")
    own, others = option[SELF], option[_OTHERS]
    total = own + np.nansum(others, axis=1)
    equal = 1 / (1 + np.isfinite(others).sum(axis=1))  # Nothing for anyone is an equal split.
    share = np.divide(own, total, out=equal, where=total > 0)
    return {"evenness": -((share - 0.5) ** 2), "own share": 2 * share}


def ces(option: Mapping[str, Floats]) -> dict[str, Floats]:
    """Expand the CES utility around an equal split. The terms show what the options can test."""
    _check_amounts(option, "ces")
    own, other = option[SELF], option[OTHER]
    return {SELF: own, OTHER: other, "rho": (own - other) ** 2 / np.maximum(own + other, 1e-300)}


def _check_all_are_weighed(choices: Choices) -> None:
    """Refuse a payoff column that is neither the chooser's nor another's, which a family omits."""
    roles = roles_of(choices.columns, choices.players)
    if Role.OTHERS not in roles:  # Every further column is then someone's payoff.
        return
    for at, (name, role) in enumerate(zip(choices.columns, roles, strict=True)):
        is_own = at in choices.own or (at == 0 and Role.OWN not in roles)
        if role is Role.FEATURE and not is_own and name not in _KINDNESS:
            raise InputError(
                f"this utility weighs only self and the payoffs whose names start with other, not "
                f"{quote(name)}; fit that with controls={name}, or leave it out of "
                f"{argument('payoffs')}"
            )


def _check_amounts(option: Mapping[str, Floats], name: str) -> None:
    if (least := min(option[SELF].min(initial=0), np.nanmin(option[_OTHERS], initial=0))) < 0:
        raise InputError(f"{name} needs payoffs of 0 or more, and one is {least:g}")


_BOTH_SIDES = "options that differ in their total, with the chooser both ahead and behind"

FAMILIES = {
    LINEAR: Family(),
    "fehr-schmidt": Family(fehr_schmidt, {"envy": "alpha", "guilt": "beta"}, needs=_BOTH_SIDES),
    "charness-rabin": Family(
        charness_rabin,
        {"behind": "alpha", "ahead": "beta", "kind": "gamma", "unkind": "delta"},
        needs=_BOTH_SIDES,
    ),
    "ideal-point": Family(
        ideal_point, {"own share": IDEAL}, needs="options with three or more different shares"
    ),
    "ces": Family(
        ces, {OTHER: "share", "rho": "rho"}, ConstantElasticity, "two or more prices of giving"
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
