"""A table's intervals claim no more than its choices show."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from socialpref.inference import ConditionalLogit, read_choices

pytestmark = pytest.mark.filterwarnings("ignore::socialpref.base.errors.SocialprefWarning")

CASES = Path(__file__).parent / "cases"
FS = {"pool": True, "utility": "fehr-schmidt"}


def fitted(data, **keys):
    return ConditionalLogit(**keys).fit(data).result_


def test_an_even_split_of_a_pie_has_no_clear_sign():
    fit = fitted(CASES / "fixed-pie.csv")
    even = fit.players.index("Even")
    assert (fit.low[even] < 0).all() and (fit.high[even] > 0).all()  # noqa: PT018


def test_few_who_split_a_pie_at_random_seem_to_care():
    gave = np.random.default_rng(0).integers(0, 11, 600 * 20)
    table = pd.DataFrame({"player": np.arange(600).repeat(20), "choice": gave})
    fit = fitted(read_choices(table, actions="0..10", define=["self=10-action", "other=action"]))
    assert 0.03 < np.mean((fit.low > 0) | (fit.high < 0)) < 0.07


def test_mirror_image_players_get_mirror_image_rows():
    table = pd.read_csv(CASES / "one-coin-6.csv")
    fit, mirrored = fitted(table), fitted(table[[*table.columns[:3], *table.columns[:2:-1]]])
    order = np.ix_(mirrored.player_indices(fit.players), mirrored.column_indices(fit.columns))
    for figures in "matrix", "low", "high":
        assert getattr(fit, figures) == pytest.approx(
            getattr(mirrored, figures)[order], abs=1e-6, nan_ok=True
        )
    assert not ((fit.low > 0) | (fit.high < 0)).any()


def test_a_fixed_pie_leaves_envy_and_guilt_unknown():
    fit = fitted(CASES / "fixed-pie-fs.csv", **FS)
    assert np.isnan([fit.parameters["alpha"], fit.parameters["beta"]]).all()
    assert "options that differ in their total" in fit.warnings[-1]


def test_errors_from_few_people_cover(allocations):
    assert (
        "clustered by player (19 clusters, by the jackknife"
        in fitted(CASES / "people19.csv", **FS).summary()
    )
    rng = np.random.default_rng(0)
    crowd = read_choices(allocations(rng.normal([0.5, 0.2], [0.05, 0.3], (1900, 2)), 30))
    truth = fitted(crowd, pool=True).parameters["other"].estimate
    studies = (crowd[first : first + 570] for first in range(0, len(crowd), 570))
    found = np.array([fitted(each, pool=True).parameters["other"] for each in studies])
    assert np.mean(abs(found[:, 0] - truth) < 2.1 * found[:, 1]) >= 0.91


def menus(payoffs, choices, repeats):
    table = pd.DataFrame(payoffs, columns=["self_x", "other_x", "self_y", "other_y"])
    return pd.concat(
        [table.assign(choice=choice) for choice in choices] * repeats, ignore_index=True
    )


def test_menus_that_are_chosen_both_ways_are_not_separated():
    payoffs = [[10, 0, 5, 5], [5, 5, 6, 10], [8, 2, 7, 7], [4, 4, 5, 9]]
    assert fitted(menus(payoffs, "xxxy", 500), **FS).warnings == ()


@pytest.mark.parametrize("repeats", [5, 500])
@pytest.mark.parametrize("keys", [{}, {"prior": "none"}, {"pool": True}])
def test_separation_gives_intervals_that_span_the_rows_that_explain_it(repeats, keys):
    """Any weight on the other from −0.7 to 0.7 makes all these choices."""
    table = menus([[10, 0, 5, 5], [10, 10, 5, 5]], "x", repeats)
    fit = fitted(
        table.assign(player=np.arange(len(table)) // 2 % 25 if keys.get("pool") else 0), **keys
    )
    assert any("separation" in line for line in fit.warnings)
    assert fit.low[0, 1] < -0.5 < 0.5 < fit.high[0, 1]
