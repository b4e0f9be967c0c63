"""The sections of a fit of ``sides``: each game's split, and how the play gave it away."""

from collections.abc import Iterator
from pathlib import PurePath

import numpy as np

from socialpref.display.wording import chance
from socialpref.inference import Fit, Sides
from socialpref.inference.data.from_games import LoggedGame
from socialpref.inference.results.section_notes import split_in_words
from socialpref.inference.results.sides import GameSides
from socialpref.report.page import Deal, Section
from socialpref.report.position import draw_replay
from socialpref.report.study import Study

_DRAWN, _MOST_LISTED = 6, 2_000
_DEALS = (
    "The first games. The position is that of the move which did most for the likeliest split, and"
    " the chart has each split's probability as the game went on."
)


def drawn(study: Study) -> Section:
    deals = [*_deals(study.estimator)] if isinstance(study.estimator, Sides) else []
    return Section("The sides, move by move", _DEALS, deals=deals)


def listed(fit: Fit) -> Section:
    games = fit.sections.sides or ()
    rows = [
        [PurePath(game.source).name, split_in_words(game.teams), chance(game.probability)]
        for game in games[:_MOST_LISTED]
    ]
    about = f"The first {len(rows):,}; --json lists them all." if len(rows) < len(games) else ""
    table = [["game", "likeliest sides", "probability"], *rows]
    return Section("Every game's sides", about, table=table, is_wordy=True)


def _deals(estimator: Sides) -> Iterator[Deal]:
    choices = estimator.fitting_.choices
    games = np.unique(choices.game)[:_DRAWN]
    for game, sides in zip(games, estimator.read_fitted(games), strict=True):
        if isinstance(source := choices.sources[game], LoggedGame):
            yield _deal(source, sides)


def _deal(source: LoggedGame, sides: GameSides) -> Deal:
    assert sides.moves is not None
    assert sides.by_move is not None
    chances = np.vstack([sides.at_start, sides.by_move])[:, sides.probabilities.argmax()]
    step, played = int(np.diff(chances).argmax()), source.replay()
    at = int(sides.moves[step]) - 1
    move = played.game.move_name(int(played.codes[at]))
    before, after = map(chance, chances[step : step + 2])
    text = (
        f"Move {at + 1}: {sides.players[played.movers[at]]} played {move}, which took "
        f"“{split_in_words(sides.teams)}” from {before} to {after}."
    )
    drawing = draw_replay(played, at, {move: "made"}, sides.players)
    return Deal(PurePath(sides.source).name, drawing, text, sides._repr_svg_() or "")
