"""The words that a fit's game has for its scores, measures and controls."""

from collections.abc import Iterable

from socialpref.inference.results.figures import Figures
from socialpref.rules.game import Game
from socialpref.rules.registry import GAMES

_FOR_EVERY_GAME = {
    "score": "the rival's score",
    "gap to the mover": "the rival's lead over the mover",
    "rank": "the rival's rank",
    "seat": "the rival's seat",
}


def labels(scoring: str | None, names: Iterable[str]) -> list[str]:
    """Put the names of measures and controls as people would. A table's columns keep theirs."""
    if scoring is None:
        return [*names]
    known = {**_FOR_EVERY_GAME, **_game_of(scoring).labels}
    return [known.get(name, name.replace("_", " ")) for name in names]


def score_unit(fit: Figures) -> str:
    """Say what the scores count. Those of a user's evaluation or mix are just points."""
    if fit.scoring is None:
        return "payoff units"
    is_rescored = "evaluate=" in fit.scoring or "mix=" in fit.scoring
    return (Game if is_rescored else _game_of(fit.scoring)).score_unit


def _game_of(scoring: str) -> type[Game]:
    name = scoring.partition(":")[0]
    found = GAMES.load(name) if name in GAMES else None
    return found if isinstance(found, type) and issubclass(found, Game) else Game
