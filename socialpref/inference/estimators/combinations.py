"""The keys that cannot go together. All others combine. ``docs/methods.md`` lists them."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from socialpref.base.errors import SpecError
from socialpref.inference.data.listing import View
from socialpref.inference.model.utilities import LINEAR


class Setting(NamedTuple):
    """Some values of one key. ``label`` names them to the user."""

    label: str
    key: str
    matches: Callable[[Any], bool]


class Conflict(NamedTuple):
    first: Setting
    second: Setting
    reason: str


def _equal(key: str, value: str) -> Setting:
    return Setting(f"{key}={value}", key, lambda given: isinstance(given, str) and given == value)


_LOOKS_AHEAD = Setting("depth above 1", "depth", lambda depth: depth != "auto" and depth > 1)
_POPULATION = _equal("prior", "population")

CONFLICTS = (
    Conflict(
        _LOOKS_AHEAD,
        Setting("a utility family", "utility", lambda utility: utility != LINEAR),
        "a search needs each player's weights on the scores",
    ),
    Conflict(_LOOKS_AHEAD, _equal("view", "player"), "a search needs the whole position"),
    Conflict(
        _POPULATION, Setting("pool=true", "pool", bool), "a population needs a row for each player"
    ),
    Conflict(
        _POPULATION,
        Setting("a cluster", "cluster", lambda by: by not in ("auto", "none", "player", None)),
        "a population's errors come from its model of the players",
    ),
    Conflict(
        _equal("utility", "ces"),
        Setting("this estimator", "fits_curves", lambda fits: not fits),
        "it is not linear in its parameters, so it needs logit or mixture",
    ),
)


def view_for(keys: Mapping[str, Any]) -> View:
    """Return the view that an estimator asks for. Looking ahead stays face up by default."""
    view: View = keys.get("view", "auto")
    return "full" if view == "auto" and _LOOKS_AHEAD.matches(keys.get("depth", 1)) else view


def check_combination(name: str, keys: Mapping[str, Any]) -> None:
    """Raise ``SpecError`` if an estimator has two settings that conflict."""
    for *settings, reason in CONFLICTS:
        if all(each.key in keys and each.matches(keys[each.key]) for each in settings):
            first, second = (each.label for each in settings)
            raise SpecError(f"{name}: {first} does not go with {second}: {reason}")
