"""Fitting each game of a log on its own."""

from collections.abc import Iterator
from dataclasses import replace

from sklearn.base import clone

from socialpref.base.errors import InputError
from socialpref.inference.data.choices import Choices
from socialpref.inference.data.ragged import indices_by_label
from socialpref.inference.data.seats import game_label
from socialpref.inference.estimator import Estimator
from socialpref.inference.results.fit import Fit


def fit_each_game(model: Estimator, choices: Choices) -> Iterator[Fit]:
    """A fit for each game, with only its own players. ``details["source"]`` says which it is."""
    if (choices.game < 0).any():
        raise InputError("fitting each game alone needs a game log, or a table with a game column")
    for game, decisions in indices_by_label(choices.game):
        alone = replace(choices[decisions].compact(), skipped=(), warnings=())
        result = clone(model).partial_fit(alone).result_
        yield replace(result, details={**result.details, "source": game_label(choices, game)})
