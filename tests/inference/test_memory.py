"""More games are fitted by working only on the players whom they touch."""

from functools import cache

import numpy as np
import pytest

from socialpref.inference import Choices, make_estimator
from socialpref.inference.data.memory import Memory
from socialpref.inference.data.shards import InMemory
from tests.inference.simulations import league, repeated, reseated


class Watched(dict):
    """A shelf that notes the keys which are written."""

    def update(self, entries):
        self.written += entries
        super().update(entries)


@cache
def many_games():
    return reseated(repeated(league(), 3), 24, np.random.default_rng(0))


def games(first, last):
    whole = many_games()
    return whole[(first <= whole.game) & (whole.game < last)].compact()


def watched_fit(spec, choices):
    estimator = make_estimator(spec).partial_fit(choices)
    estimator.fitting_.shelf = shelf = Watched()
    shelf.written = []
    assert estimator.result_.games == choices.games
    shelf.written.clear()
    return estimator, shelf.written


@pytest.mark.parametrize("spec", ["logit", "logit:prior=weak", "ridge"])
def test_one_more_game_refits_only_its_players(spec):
    (estimator, written), last = watched_fit(spec, games(0, 119)), games(119, 120)
    grown = estimator.partial_fit(last).result_
    first_passes = [key for key in written if "popularity" not in key and "ring" not in key]
    redone = {name for name in grown.players if any(repr(name) in key for key in first_passes)}
    assert redone == set(last.players)

    fresh = make_estimator(spec).fit(games(0, 120)).result_
    assert (grown.players, grown.games) == (fresh.players, 120)
    # The league's prior is kept, and so lacks what the game says of its own pairs.
    shifts = abs(grown.matrix - fresh.matrix) / ((fresh.high - fresh.low) / 4)
    is_new = np.isin(fresh.players, last.players)
    assert np.nanmax(shifts[~is_new]) < 0.1
    assert np.nanmedian(shifts[is_new]) < 0.1
    assert np.nanmax(shifts) < 1 / 3


def test_many_more_games_give_exactly_a_fresh_fit():
    estimator, _ = watched_fit("logit", games(0, 100))
    both = Choices.concatenate([games(0, 100), games(100, 120)])
    fresh = make_estimator("logit").fit(both).result_
    assert estimator.partial_fit(games(100, 120)).result_.to_json() == fresh.to_json()


@pytest.mark.parametrize(
    ("kind", "marks", "goes_on"),
    [
        ("same", range(100), True),
        ("same", range(-5, 100), True),
        ("same", range(106), False),
        ("same", range(1, 101), False),
        ("other", range(100), False),
    ],
)
def test_an_epoch_ends_when_data_go_or_grow_much_or_change_kind(kind, marks, goes_on):
    shelf = {}
    Memory.resumed(shelf, "same", np.arange(100)).shared("figure", lambda: "old")
    kept = Memory.resumed(shelf, kind, np.array(marks)).shared("figure", lambda: "new")
    assert kept == ("old" if goes_on else "new")


def test_an_epoch_ends_when_games_that_it_took_in_later_go():
    shelf = {}
    for count in 100, 103:
        memory = Memory.resumed(shelf, "", np.arange(count))
    memory.shared("figure", lambda: "old")
    assert Memory.resumed(shelf, "", np.arange(100)).shared("figure", lambda: "new") == "new"


def test_a_sample_is_bounded_and_hardly_changes_with_more_games():
    many = reseated(repeated(league(), 10), 200, np.random.default_rng(1))
    before, after = (InMemory(many[many.game < count]).drawn(8_000) for count in (390, 400))
    assert 6_000 < len(before) < 10_000
    movers = [set(each.player.tolist()) for each in (before, after)]
    assert len(movers[0] ^ movers[1]) < 0.1 * len(movers[0])
