from dataclasses import replace
from xml.etree import ElementTree

import pytest
from IPython.core.formatters import DisplayFormatter

import socialpref as sp
from socialpref import report


def displayed(value):
    return DisplayFormatter().format(value)[0]


def test_a_fit_and_its_estimator_show_a_heat_map(fitted):
    html = displayed(fitted.result_)["text/html"]
    assert html.count("background:#") == 16
    assert f"{fitted.orientation_[0, 1]:+z.2f}" in html
    assert displayed(fitted)["text/html"] == html


def test_names_stay_text(fitted):
    names = ("<b>", "<img src=x>", "&", "\x1b")
    html = displayed(replace(fitted.result_, players=names, columns=names))["text/html"]
    assert "&lt;img src=x&gt;" in html
    assert "<img" not in html
    assert "\x1b" not in html


def test_an_estimator_without_data_still_shows():
    assert "ConditionalLogit" in displayed(sp.make_estimator("logit"))["text/plain"]


@pytest.mark.parametrize("options", ["players=4", "players=2,size=11", "flipped=true,size=5"])
def test_a_quoridor_board_is_a_picture(options):
    state = sp.make_game(f"quoridor:{options}").start().play("b2h", "c3v")
    svg = ElementTree.fromstring(displayed(state)["image/svg+xml"])
    assert {part.get("data-wall") for part in svg} == {None, "b2h", "c3v"}
    assert sum("data-seat" in part.attrib for part in svg) == state.game.players


def test_any_other_board_is_its_text():
    state = sp.make_game("pig").start()
    assert displayed(state) == {"text/plain": str(state)}


def test_a_logged_deal_shows_its_players_names_and_the_whole_trick():
    agents = [f"random:name={name}" for name in ("Ann", "Ben", "Cy", "Di")]
    [record] = sp.play("hearts", agents, 1).records
    svg = ElementTree.fromstring(displayed(report.draw_game(record, 16))["image/svg+xml"])
    assert [part.text for part in svg.findall(".//*[@data-name]")] == [*record.players]
    trick = record.moves[12:16]  # Twelve cards are passed first.
    assert {part.get("data-played") for part in svg} == {None, *trick}
    with pytest.raises(sp.InputError, match="moves"):
        report.draw_game(record, len(record.moves) + 1)


def test_evidence_shows_its_boards(fitted):
    evidence = replace(report.explain(fitted, moves=2)[0], finding=None, toward="<b>")
    html = displayed(evidence)["text/html"]
    assert html.count("<svg") == 2
    assert "on &lt;b&gt;" in html
