"""The mix of measures that a saved fit carries."""

from collections.abc import Mapping
from typing import Any

from socialpref.base.errors import InputError, quote
from socialpref.base.limits import MAX_SCORE
from socialpref.files import read_long_json
from socialpref.rules.evaluated import SCORE, MixedGame
from socialpref.rules.game import Game

PREFIX = "mix: "  # of the parameters that are its weights


def scored_by_file(game: Game, path: str) -> MixedGame:
    document = read_long_json(path, "pairs", lambda _: None)
    try:
        if not (mix := _mix_in(document)):
            raise InputError("it holds no mix of measures; fit one with logit:mix=learn")
        if mix.get(SCORE) and (fitted := document.get("scoring")) != game.scoring:
            raise InputError(
                f"its mix holds the scores of {quote(fitted)}, not those of {quote(game.scoring)}"
            )
        return MixedGame(game, mix)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _mix_in(document: Any) -> dict[str, float]:
    """Read the mix from a fit's file, where a player's own parameter may have the same prefix."""
    listed, labels = _object(document, "parameters"), _object(document, "parameter_labels")
    mix: dict[str, Any] = {
        name.removeprefix(PREFIX): each.get("estimate") if isinstance(each, dict) else each
        for name, each in listed.items()
        if name.startswith(PREFIX) and not _object(labels, name).get("owner")
    }
    for name, weight in mix.items():
        if type(weight) not in (int, float) or not abs(weight) <= MAX_SCORE:
            raise InputError(f"the weight of {quote(name)} in the mix is {quote(weight)}")
    return mix


def _object(document: Any, key: str) -> Mapping[str, Any]:
    found = document.get(key) if isinstance(document, dict) else None
    return found if isinstance(found, dict) else {}
