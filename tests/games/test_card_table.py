from xml.etree import ElementTree

import pytest

import socialpref as sp
from socialpref.logs.replay import replay
from socialpref.report.position import draw_replay

NAMES = ["<b>&Ann", "Ben", "Cy", "Di"]


def marked(picture, attribute):
    return [shape.get(attribute) for shape in picture.iterfind(f".//*[@{attribute}]")]


@pytest.mark.parametrize(
    "spec",
    [
        "bridge:hands=open",
        "schafkopf:hands=open",
        "hearts:passing=none",
        "spades:players=3,cards=5",
    ],
)
def test_every_position_shows_the_cards_still_held_and_the_whole_trick(spec):
    game = sp.make_game(f"{spec},playouts=1")
    [record] = sp.play(game, ["random"] * game.players, 1).records
    played, names = replay(record), NAMES[: game.players]
    dealt = set(marked(ElementTree.fromstring(played.state(0)._repr_svg_()), "data-held"))
    assert len(dealt) == game.players * game.hand_size
    cards = []
    for at, move in enumerate(record.moves, 1):
        if move not in dealt or len(cards) == len(dealt) - 1:  # a bid; or the next deal is due
            continue
        cards.append(move)
        picture = ElementTree.fromstring(draw_replay(played, at, {}, names).svg)
        trick = cards[-((len(cards) - 1) % game.players + 1) :]
        assert sorted(marked(picture, "data-played")) == sorted(trick)
        assert set(marked(picture, "data-held")) == dealt - set(cards)
        assert [text.text for text in picture.iterfind(".//*[@data-name]")] == names
    assert len(cards) == len(dealt) - 1


def test_a_card_that_is_passed_joins_no_trick():
    state = sp.make_game("hearts").start()
    picture = ElementTree.fromstring(state.game.picture(state, {state.moves()[0]: "made"}))
    assert marked(picture, "data-played") == []
