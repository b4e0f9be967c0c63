import numpy as np
import pytest
from scipy.stats import binomtest

from socialpref.base.statistics import (
    SequentialTest,
    interval_after_stop,
    lead_interval,
    win_rate_interval,
)


@pytest.mark.parametrize("wins", [0, 7, 20])
def test_single_games_get_wilsons_interval(wins):
    expected = binomtest(wins, 20).proportion_ci(method="wilson")
    found = win_rate_interval((np.arange(20) < wins) * 1.0, np.ones(20))
    assert found == pytest.approx(tuple(expected), abs=1e-6)


def test_a_round_of_copies_counts_as_one_game():
    won = (np.arange(20) < 7) * 1.0
    copies = win_rate_interval(4 * won, np.full(20, 4.0))
    assert copies == pytest.approx(win_rate_interval(won, np.ones(20)))


def test_the_paired_interval_covers_the_true_lead():
    wins = np.random.default_rng(0).multinomial(4, [0.4, 0.25, 0.35], size=(1000, 50))
    intervals = [lead_interval(run[:, 0] - run[:, 1], np.full(50, 4.0)) for run in wins]
    assert 0.93 <= np.mean([low <= 0.15 <= high for _, low, high in intervals]) <= 0.97


@pytest.mark.parametrize(
    ("chances", "low", "high"), [([0.5, 0.5], 0, 0.05), ([0.65, 0.35], 0.95, 1)]
)
def test_the_sequential_stop_is_rare_between_equals_only(chances, low, high):
    wins = np.random.default_rng(1).multinomial(4, chances, size=(200, 150))
    stops = [any(map(SequentialTest().add, (run[:, 0] - run[:, 1]) / 4)) for run in wins]
    assert low <= np.mean(stops) <= high


@pytest.mark.parametrize("chances", [[0.3, 0.2, 0.25, 0.25], [0.55, 0.15, 0.15, 0.15]])
def test_the_interval_of_a_lead_holds_where_a_match_stops(chances):
    covered = []
    for run in np.random.default_rng(2).multinomial(4, chances, size=(100, 1000)):
        leads, test = (run[:, 0] - run[:, 1]) / 4, SequentialTest()
        rounds = next(at for at, lead in enumerate(leads, 1) if test.add(lead))
        low, high = interval_after_stop(leads[:rounds])
        assert not low <= 0 <= high
        covered.append(low <= chances[0] - chances[1] <= high)
    assert np.mean(covered) >= 0.95
