"""A player in every game is tested a panel of rivals at a time, and is not popular for it."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import socialpref as sp
from socialpref.inference import Choices
from socialpref.inference.data.shards import InMemory
from socialpref.report.favours import Favours

GAME, AGENT = "quoridor:size=7,max_moves=40", "sos:depth=1,precision=2"


@cache
def league(games, players, friendly=0):
    """The bot helps "friend" in the first ``friendly`` games, and nobody else favours anyone."""
    rng = np.random.default_rng(0)
    kind = sp.make_agent(AGENT, name="bot", row={"bot": 1, "friend": 1.5, "a": -0.5, "b": -0.5})
    others = [sp.make_agent(AGENT, name=name) for name in ("friend", "a", "b")]
    records = [*sp.play(GAME, [kind, *others], friendly, seed=1).records] if friendly else []
    honest = sp.play(GAME, [AGENT] * 4, 400).records
    for game in range(games):
        names = [f"p{at}" for at in rng.choice(players, 4, replace=False)]
        names[rng.integers(4)] = "bot"
        records.append(replace(honest[game % len(honest)], players=names))
    return Choices.from_logs(records)


def screening_of(choices, **sizes):
    return sp.make_estimator("logit").partial_fit(InMemory(choices, **sizes)).fitting_.screening


def test_a_giant_is_never_loaded_whole_and_its_tests_stay_the_same(monkeypatch):
    choices = league(300, 20, friendly=24)
    whole = screening_of(choices).tests
    for module in "data.shards", "model.sharded":
        monkeypatch.setattr(f"socialpref.inference.{module}.SAMPLE_SIZE", 3_000)
    bot, loaded, load = choices.players.index("bot"), [], InMemory.load

    def counted_load(*arguments, **keys):
        part = load(*arguments, **keys)
        loaded.append(np.sum(part.player == bot))
        return part

    screening = screening_of(choices, piece_size=1_200)
    assert screening.shared.is_social  # The shared figures come from a sample, of a fixed size.
    monkeypatch.setattr(InMemory, "load", counted_load)
    tests, favours = screening.tests, Favours(screening, "bot", "friend")
    assert favours.test.z > screening.critical
    assert favours.by_game(favours.games).sum() == pytest.approx(favours.test.z, rel=0.01)
    assert max(loaded) < 0.6 * np.sum(choices.player == bot)
    np.testing.assert_array_equal(tests.target, whole.target)
    assert np.corrcoef(tests.z[tests.source == bot], whole.z[whole.source == bot])[0, 1] > 0.9


def test_many_brief_witnesses_do_not_make_a_regular_unpopular():
    screening = screening_of(league(1_500, 1_500))
    assert abs(screening.popularity.z[screening.numbers["bot"]]) < 2
