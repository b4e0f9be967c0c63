"""What was released keeps working: programs, logs and fits. Never edit the stored files."""

import contextlib
import json
from pathlib import Path

import pytest

import socialpref as sp
from socialpref.inference import load_fit
from socialpref.logs.replay import replay
from socialpref.report import save_report
from tests.promises.surface import recorded, surface

STORED = Path(__file__).parent / "format-1"


def test_the_public_surface_loses_nothing_and_grows_only_on_purpose():
    present = surface()
    assert sorted(recorded() - present) == [], "programs may rely on these"
    assert sorted(present - recorded()) == [], "make these private, or record them: see surface.py"


def test_a_stored_log_opens_whole(tmp_path):
    records = list(sp.read_logs(STORED / "games.jsonl", strict=True))
    assert len({record.game for record in records}) == 6
    for record in records:
        assert replay(record).state(len(record.moves)).winners() == record.extra["winners"]
    sp.write_logs(records, tmp_path / "again.jsonl")
    stored, again = (
        [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
        for path in (STORED / "games.jsonl", tmp_path / "again.jsonl")
    )
    assert again == stored


@pytest.mark.parametrize("name", ["game-fit.json", "table-fit.json"])
def test_a_stored_fit_opens_whole(name):
    stored = json.loads((STORED / name).read_text(encoding="utf-8"))
    loaded = load_fit(STORED / name).to_json()
    assert {key: loaded[key] for key in stored} == stored


def test_a_stored_fit_serves_as_a_belief():
    fit = json.loads((STORED / "game-fit.json").read_text(encoding="utf-8"))
    agent = sp.make_agent("sos:depth=1", belief=STORED / "game-fit.json")
    agent.begin(sp.make_game("quoridor:evaluation=lead"), 0, fit["players"])
    assert agent.assumed_matrix()[2] == pytest.approx(fit["matrix"][2])


@pytest.mark.filterwarnings("ignore::socialpref.SocialprefWarning")
@pytest.mark.parametrize("key", ["estimator", "scoring", "notes"])
@pytest.mark.parametrize("bait", ["logit:utility=trap.py.f", "python:class=trap.Game"])
def test_no_saved_fit_can_import_code(tmp_path, monkeypatch, key, bait):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("trap.py").write_text("open('sprung', 'w').close()")
    stored = json.loads((STORED / "game-fit.json").read_text(encoding="utf-8"))
    Path("fit.json").write_text(json.dumps(stored | {key: [bait] if key == "notes" else bait}))

    save_report(load_fit("fit.json"), "page.html")
    with contextlib.suppress(sp.InputError):  # A fit under another scoring is refused.
        agent = sp.make_agent("sos:depth=1,belief=(bayes:prior=fit.json)")
        sp.play("quoridor:evaluation=lead,max_moves=4", [agent, *["sos:belief=fit.json"] * 3], 1)
    assert not Path("sprung").exists()
