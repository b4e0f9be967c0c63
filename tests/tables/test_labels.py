import numpy as np
import pandas as pd
import pytest

from socialpref.inference import ConditionalLogit, Delta, place_on_spectrum, score_slider
from socialpref.inference.results.spectrum import SECTORS

pytestmark = pytest.mark.filterwarnings("ignore::socialpref.base.errors.SocialprefWarning")


def rows_at(degrees):
    return 0.5 * np.transpose([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def test_each_sector_has_its_name(allocations):
    degrees = [0, 45, 90, 135, 180, -135, -90, -45, 22.5, -22.5]
    fit = ConditionalLogit().fit(allocations(rows_at(degrees), 400)).result_
    borders = ["individualist or cooperative", "competitive or individualist"]
    assert [place.label for place in place_on_spectrum(fit)] == [*SECTORS, *borders]
    assert SECTORS[2::2] == ("altruist", "masochist", "aggressive")
    assert [pair["label"] for pair in fit.to_json()["pairs"][:2]] == [None, "individualist"]
    assert "p1: cooperative" in fit.summary()


def test_a_label_goes_no_further_than_its_interval(allocations, quoridor_games):
    thin = ConditionalLogit().fit(allocations(rows_at([45]), 2)).result_
    for fit in (thin, Delta().fit(quoridor_games).result_):
        assert {place.label for place in place_on_spectrum(fit)} == {None}


def test_centred_rows_have_no_angle(allocations):
    table = allocations(rows_at([0]), 100)
    assert not place_on_spectrum(
        ConditionalLogit().fit(table.assign(other=10 - table.self)).result_
    )


def test_players_of_a_game_are_placed_toward_each_other(quoridor_games):
    places = place_on_spectrum(ConditionalLogit().fit(quoridor_games).result_)
    labels = {(place.player, place.toward): place.label for place in places}
    assert (labels["Ann", "Ben"], labels["Cy", "Di"]) == ("cooperative", "individualist")


def test_the_slider_scores_its_known_extremes(cli, data, tmp_path):
    items = pd.read_csv(data / "allocation" / "slider-items.csv").rename(
        columns={"item": "decision"}
    )
    rows = {"rival": (1, -1), "saint": (0, 1), "self-made": (1, 0.001), "fair": (1, 1.001)}
    answers = []
    for player, row in rows.items():
        best = (items[["self", "other"]] @ row).groupby(items.decision).idxmax()
        answers.append(items.assign(player=player, chosen=items.index.isin(best)))
    unfinished = answers[0].query("decision != 3").assign(player="hasty")
    table = pd.concat([*answers, unfinished])

    scores = score_slider(table)
    assert [score.label for score in scores.values()] == [
        "competitive",
        "altruistic",
        "individualistic",
        "prosocial",
    ]
    assert (scores["rival"].angle, scores["saint"].angle) == pytest.approx(
        (-16.26, 61.39), abs=0.01
    )
    table.to_csv(tmp_path / "svo.csv")
    assert (
        cli("fit", tmp_path / "svo.csv", "--json").json["slider"]["saint"]["label"] == "altruistic"
    )
