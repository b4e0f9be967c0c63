import numpy as np
import pytest

import socialpref as sp
from socialpref.inference import Choices, Teams
from tests.inference.simulations import NAMES, league, planted, reseated


def split_of(fit):
    return {frozenset(team) for team in fit.teams}


@pytest.mark.parametrize("labels", [(0, 1, 0, 1), (0, 0, 0, 1), (0, 1, 2, 0), (0, 1, 2, 3)])
def test_any_split_is_found(labels):
    rows = np.where(np.equal.outer(labels, labels), 1, -0.7)
    fit = Teams().fit(planted(rows, 10, "depth=1,noise=0.1")).result_
    wanted = {frozenset(np.array(NAMES)[np.equal(labels, label)]) for label in labels}
    assert split_of(fit) == wanted
    assert fit.details["probability"] > 0.9
    assert not fit.warnings


def test_one_move_still_gives_a_split_and_says_how_unsure_it_is():
    fit = Teams(size=2).fit([sp.GameRecord("quoridor", ["e2"])]).result_
    assert [len(team) for team in fit.teams] == [2, 2]
    [splits] = fit.details["splits"]
    assert sum(split["probability"] for split in splits) == pytest.approx(1)
    assert fit.details["probability"] < 0.5
    assert f"with probability {fit.details['probability']:.3f}" in fit.summary()


def test_each_table_is_split_on_its_own():
    choices = reseated(league()[:300], 40, np.random.default_rng(0))
    fit = Teams(size=2).fit(choices).result_
    assert len(fit.details["splits"]) == choices.games


def test_a_size_that_does_not_fit_is_refused():
    with pytest.raises(sp.InputError, match="4 players, not in 3s"):
        Teams(size=3).fit(Choices.from_logs([sp.GameRecord("quoridor", ["e2"])]))
