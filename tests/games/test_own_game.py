"""The examples of docs/own-game.md."""

from pathlib import Path

import pytest

import socialpref as sp

ROOT = Path(__file__).parents[2]
GUIDE = (ROOT / "docs/own-game.md").read_text(encoding="utf-8")
PLAIN, COMPILED = (
    f"python:class={ROOT}/examples/{file}.Caravan" for file in ("caravan.py", "caravan_compiled.py")
)


@pytest.mark.parametrize("game", [PLAIN, COMPILED], ids=["plain", "compiled"])
def test_the_contract_holds(game):
    sp.check_game(game, games=3)


def test_both_versions_are_one_game():
    agents = ["maxn:depth=3", "random", "paranoid:depth=2"]
    plain, compiled = (sp.play(game, agents, games=6).records for game in (PLAIN, COMPILED))
    assert [(r.moves, r.extra["winners"]) for r in plain] == [
        (r.moves, r.extra["winners"]) for r in compiled
    ]


def test_the_guide_shows_the_example_as_it_is():
    source = (ROOT / "examples" / "caravan.py").read_text(encoding="utf-8")
    assert source.partition("\n\n\n")[2].strip() in GUIDE
