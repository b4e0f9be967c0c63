"""Utility families: features of an option that a player weighs, in place of the bare scores.

Each family is linear in its features, so every estimator fits it as it would fit scores.
"""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np

from socialpref.base.arrays import Floats
from socialpref.base.errors import InputError, SpecError, quote
from socialpref.base.imports import import_object
from socialpref.base.limits import MAX_SCORE
from socialpref.inference.data.choices import OTHER, SELF, Choices
from socialpref.inference.likelihood.design import Design
from socialpref.inference.results.fit import Parameter
from socialpref.inference.results.rows import Covariance, known_part

Features: TypeAlias = Callable[[Mapping[str, Floats]], Mapping[str, Any]]
Utility: TypeAlias = str | Features

LINEAR = "linear"
_OTHERS = "others"
_OWN_NAMES = ("own", "me", "mine")
_MOST_FEATURES = 256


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


# Each family, and the name of each feature's weight where the weight on self is 1.
_FAMILIES: dict[str, tuple[Features, dict[str, str]]] = {
    "fehr-schmidt": (fehr_schmidt, {"envy": "alpha", "guilt": "beta"}),
    "charness-rabin": (
        charness_rabin,
        {"behind": "alpha", "ahead": "beta", "kind": "gamma", "unkind": "delta"},
    ),
}


def find_features(utility: Utility) -> Features | None:
    """The function that a ``utility`` key names; None for the scores as they are."""
    if isinstance(utility, str):
        if _family(utility) == LINEAR:
            return None
        if _family(utility) in _FAMILIES:
            return _FAMILIES[_family(utility)][0]
        if "." in utility:
            utility = import_object(utility)
    if not callable(utility):
        raise SpecError(
            f"unknown utility {quote(utility)}; valid: {', '.join([LINEAR, *_FAMILIES])}, "
            "or your own function as MODULE_OR_FILE.function"
        )
    return utility


def with_utility(choices: Choices, utility: Utility) -> Choices:
    """The same decisions, with the family's features in place of the scores."""
    function = find_features(utility)
    if function is None:
        return choices
    found = function(_Option(_columns(choices)))
    if not isinstance(found, Mapping) or not 0 < len(found) <= _MOST_FEATURES:
        raise InputError(f"a utility must return 1 to {_MOST_FEATURES} features in a dict, by name")
    values = np.empty((len(choices.values), len(found)))
    for index, (name, feature) in enumerate(found.items()):
        try:
            values[:, index] = feature
        except (TypeError, ValueError):
            raise InputError(f"the feature {quote(name)} must be one number an option") from None
        if (wrong := np.flatnonzero(~(np.abs(values[:, index]) <= MAX_SCORE))).size:
            decision = choices.starts.searchsorted(wrong[0], "right")
            raise InputError(
                f"the feature {quote(name)} is {values[wrong[0], index]} in decision {decision:,}; "
                "is a cell or a column missing?"
            )
    return choices.with_columns([*map(str, found)], values)


def features_of(choices: Choices, utility: Utility, *, pool: bool) -> Choices:
    """What an estimator with these two keys weighs."""
    features = with_utility(choices, utility)
    return features.pooled() if pool else features


def self_and_others(choices: Choices) -> Choices:
    """Players' scores as two columns, the chooser's and the sum of the rest, which all share."""
    if choices.columns != choices.players:
        return choices
    pooled = choices.pooled()
    return choices.with_columns(pooled.columns, pooled.values)


def parameters_of(
    utility: Utility, design: Design, theta: Floats, covariance: Covariance
) -> dict[str, Parameter]:
    """The coefficients by column; or a family's own parameters, with errors by the delta method."""
    choices, known = design.choices, design.evidence > 0
    names = [choices.columns[target] for target in design.targets]
    theta, variance = known_part(theta, covariance, known, centre=choices.constant_sum)
    if _family(utility) in _FAMILIES:
        ratio_names = _FAMILIES[_family(utility)][1]
        names = [*(ratio_names[name] for name in names[1:]), "sigma"]
        with np.errstate(all="ignore"):
            scale, ratios = theta[0], theta[1:] / theta[0]
            with_scale = (covariance @ np.eye(len(theta))[0])[1:]
            spread = (variance[1:] - 2 * ratios * with_scale + ratios**2 * variance[0]) / scale**2
        theta, variance = np.append(ratios, scale), np.append(spread.clip(0), variance[0])
        known = np.roll(known, -1) & known[0]
    figures = np.where(known, [theta, np.sqrt(variance)], np.nan).T.tolist()
    return {name: Parameter(*pair) for name, pair in zip(names, figures, strict=True)}


class _Option(dict[str, Floats]):
    def __missing__(self, name: str) -> Floats:
        if name in (OTHER, _OTHERS):
            raise InputError("this utility needs two payoff columns: the chooser's and another's")
        raise InputError(f"the utility needs a column {quote(name)}; there are {', '.join(self)}")


def _columns(choices: Choices) -> dict[str, Floats]:
    """What a utility sees: ``self``, ``others``, their mean ``other``, and a table's columns."""
    names, values = choices.columns, choices.values
    fallback = next((at for at, name in enumerate(names) if name.lower() in _OWN_NAMES), 0)
    own = np.where(choices.own < 0, fallback, choices.own)
    is_other = (choices.parties >= 0) & (np.arange(values.shape[1]) != own[:, None])
    columns = dict(choices.extras)
    if choices.is_table and names != choices.players:
        columns |= dict(zip(names, values.T.copy(), strict=False))
        # Beside columns called other…, the rest are no one's payoff: a round's number, an age.
        if any(named := [name.lower().startswith(OTHER) for name in names]):
            is_other &= np.array(named)[choices.parties]
    columns[SELF] = values[np.arange(len(values)), own.repeat(choices.sizes)]
    if is_other.any(axis=1).all():
        used = is_other.any(axis=0)
        others = np.where(is_other[:, used].repeat(choices.sizes, axis=0), values[:, used], np.nan)
        columns |= {_OTHERS: others, OTHER: np.nanmean(others, axis=1)}
    return columns


def _family(utility: Utility) -> str:
    return utility.lower().replace("_", "-") if isinstance(utility, str) else ""
