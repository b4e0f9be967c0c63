"""Fitting each game of a log on its own."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import chain

from sklearn.base import clone

from socialpref.base.errors import InputError
from socialpref.base.parallel import Workers, batched, shared_map
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.ragged import indices_by_label
from socialpref.inference.data.seats import game_label
from socialpref.inference.estimators.estimator import Estimator
from socialpref.inference.results.fit import Fit
from socialpref.inference.results.report import Report, amended
from socialpref.inference.results.sections import Sections

_GAMES_PER_TASK = 10


def fit_each_game(
    model: Estimator, choices: Choices, workers: Workers | None = None
) -> Iterator[Fit]:
    """A fit for each game, with only its own players. ``sections.source`` says which it is."""
    if (choices.game < 0).any():
        raise InputError("fitting each game alone needs a game log, or a table with a game column")
    games = (
        (choices[at].compact().replace(skipped=(), warnings=()), game_label(choices, game))
        for game, at in indices_by_label(choices.game)
    )
    tasks, count = batched(games, _GAMES_PER_TASK), math.ceil(choices.games / _GAMES_PER_TASK)
    with (workers or Workers()).in_use():
        fits = shared_map(partial(_fit_alone, clone(model)), tasks, count)
    return chain.from_iterable(fits)


def _fit_alone(model: Estimator, games: list[tuple[Choices, str]]) -> list[Fit]:
    fits = ((clone(model).partial_fit(choices).result_, label) for choices, label in games)
    return [amended(fit, Report(sections=Sections(source=label))) for fit, label in fits]
