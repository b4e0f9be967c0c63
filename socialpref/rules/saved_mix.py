"""The mix of measures that a saved fit carries."""

from collections.abc import Mapping
from typing import Any

from socialpref.base.errors import InputError, quote
from socialpref.base.limits import MAX_SCORE
from socialpref.files import read_json
from socialpref.rules.evaluated import SCORE, MixedGame
from socialpref.rules.game import Game

PREFIX = "mix: "  # of the parameters that are its weights


def scored_by_file(game: Game, path: str) -> MixedGame:
    document = read_json(path)
    listed = document.get("parameters") if isinstance(document, dict) else None
    estimates = {
        name: each.get("estimate") if isinstance(each, dict) else each
        for name, each in (listed.items() if isinstance(listed, dict) else ())
    }
    try:
        if not (mix := mix_among(estimates)):
            raise InputError("it holds no mix of measures; fit one with logit:mix=learn")
        if mix.get(SCORE) and (fitted := document.get("scoring")) != game.scoring:
            raise InputError(
                f"its mix holds the scores of {quote(fitted)}, not those of {quote(game.scoring)}"
            )
        return MixedGame(game, mix)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def mix_among(estimates: Mapping[str, Any]) -> dict[str, float]:
    """From a fit's estimates by name. It is empty if they include no mix."""
    mix = {
        name.removeprefix(PREFIX): at for name, at in estimates.items() if name.startswith(PREFIX)
    }
    for name, weight in mix.items():
        if type(weight) not in (int, float) or not abs(weight) <= MAX_SCORE:
            raise InputError(f"the weight of {quote(name)} in the mix is {quote(weight)}")
    return mix
