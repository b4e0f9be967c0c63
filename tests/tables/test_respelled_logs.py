import json

import pytest

import socialpref as sp
from socialpref.logs.replay import replay_all

GAME = {"game": "quoridor", "options": {"players": 2}, "players": ["Zoë M", "7"], "moves": ["e2"]}
LINE, ARRAY = json.dumps(GAME, ensure_ascii=False), json.dumps([GAME], indent=1)
RESPELLINGS = {
    "decomposed accent": LINE.replace("ë", "e\u0308"),
    "no-break space": LINE.replace("ë M", "ë\xa0M"),
    "full-width letters": LINE.replace("quoridor", "ｑｕｏｒｉｄｏｒ"),
    "whole numbers with a point": LINE.replace(": 2", ": 2.0").replace('"7"', "7.0"),
    "no format": json.dumps(GAME | {"format": None}),
    "fenced lines": f"```json\n{LINE}\n```\n",
    "fenced array": f"```json\n{ARRAY}\n```\n",
    "commented array": f"// Friday's games\n{ARRAY}",
}


@pytest.mark.parametrize("name", RESPELLINGS)
def test_a_respelled_log_reads_as_the_clean_one(tmp_path, name):
    (tmp_path / "log").write_text(RESPELLINGS[name], encoding="utf-8")
    (game,) = replay_all(sp.read_logs(tmp_path / "log"))
    assert (game.players, game.record.moves) == (("Zoë M", "7"), ["e2"])


def test_a_fenced_move_list(tmp_path):
    (tmp_path / "log").write_text("```\n１.\xa0ｅ２ e8\n```\n", encoding="utf-8")
    assert [record.moves for record in sp.read_logs(tmp_path / "log")] == [["e2", "e8"]]
