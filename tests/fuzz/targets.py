"""What is fuzzed: each parser that we wrote, with samples to start from.

A target takes any bytes, and must come to a result or to an ``InputError`` of one plain line.
"""

import contextlib
import json
import re
import tempfile
import warnings
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd

import socialpref as sp
from socialpref.agents.registry import AGENTS
from socialpref.base.text import printable
from socialpref.inference import load_fit, read_choices
from socialpref.logs import Skipped
from socialpref.logs.notation import split_moves
from socialpref.logs.replay import replay_all
from socialpref.rules.registry import GAMES
from tests.games.samples import ACPC, LIN, PBN, PHH, STARS

STORED = Path(__file__).parent.parent / "promises" / "format-1"
OPENINGS = {
    "quoridor": "1. e2 b5 2. e3h a1v",
    "hearts:passing=none,cards=3": "CQ kc A♣",
    "spades:bidding=players": "nil 3 4 2",
    "chinese-checkers": "c1-e5 j10-i9",
    "pig": "roll 4 hold roll 1",
    "poker": "fold call fold fold fold check",
}
SPECS = [
    "quoridor:players=2,size=5,walls=3,evaluation=lead",
    "hearts:players=3,cards=4,target=20,passing=left",
    "spades:cards=3,hands=open,bidding=players,playouts=2",
    "chinese-checkers:pieces=6,players=6",
    "pig:sides=4,target=10",
    "poker:players=3,stack=20.5,small_blind=1,big_blind=2,ante=0.5",
    "sos:depth=2,table=1,belief=(bayes:depth=1,drift=auto),row=(self=1,others=-0.5)",
    "prob-maxn:types=2,slip=0.5,row=1 0 0 0,merge=true",
    "mcts:exploration=1e-3,greed=0.5,noise=0.1",
    "planner:candidates=4,horizon=8,belief=(delta:window=all)",
    "logit:prior=none,pool=true,cluster=game",
]
# A user's spec may import code and open files, which a fuzzer must not.
REACHES_OUT = re.compile(r"python|openspiel|evaluate|utility|file|/", re.IGNORECASE)


class Target(NamedTuple):
    read: Callable[[bytes], None]
    samples: list[str]

    def __call__(self, data):
        with warnings.catch_warnings(action="error"):
            warnings.simplefilter("ignore", sp.SocialprefWarning)
            try:
                self.read(data)
            except sp.InputError as error:
                message = str(error)
            else:
                return True
        assert message == printable(message)
        return False


@contextlib.contextmanager
def saved(data, suffix):
    with tempfile.NamedTemporaryFile(suffix=suffix) as file:
        file.write(data)
        file.flush()
        yield file.name


def read_log(suffix, data, game=None):
    with saved(data, suffix) as path:
        outcomes = list(replay_all(sp.read_logs(path, game=game)))
    for outcome in outcomes:
        if isinstance(outcome, Skipped):
            assert outcome.reason.isprintable()
        else:
            last = outcome.state(len(outcome.codes))
            total = outcome.game.constant_sum
            assert total is None or abs(last.scores()[: last.game.players].sum() - total) < 1e-9
            assert str(last)
    for outcome in outcomes:
        if isinstance(outcome, Skipped):
            raise sp.InputError(str(outcome))


def play_moves(data):
    index, _, moves = data.decode(errors="replace").partition("|")
    state = starts()[len(index) % len(OPENINGS)]
    assert str(state.play(*split_moves(moves)))


@cache
def starts():
    return [sp.make_game(game).start() for game in OPENINGS]


def make_from_spec(data):
    spec = data.decode(errors="replace")
    if not REACHES_OUT.search(spec):
        name = spec.partition(":")[0]
        (use_game if name in GAMES else use_agent if name in AGENTS else sp.make_estimator)(spec)


def use_game(spec):
    state = sp.make_game(spec).start()
    assert str(state.play(state.moves()[-1]))


def use_agent(spec):
    state = starts()[0]
    assert sp.make_agent(spec, nodes=300).choose(state) in state.moves()


def read_table(data):
    with saved(data, ".csv") as path:
        assert sp.make_estimator().fit(read_choices(path)).summary()


def read_experiment(data):
    with saved(data, ".csv") as path:
        choices = read_choices(
            path,
            columns={"player": "Subject", "partner": "To", "choice": "Give"},
            actions="0..min(Pie, 50)",
            define={"self": "Pie - action", "other": "where(previous(Give, 0) > 1, 2, 3) * action"},
            where="Period >= 1",
        )
    assert sp.make_estimator().fit(choices).summary()


def work_out(data):
    formula = data.decode(errors="replace")
    frame = pd.DataFrame({"choice": [0, 1, 1], "a.b": [1.5, None, 3], "t": ["x", "y", None]})
    read_choices(frame, actions="0,1", define={"self": formula}, skip_broken=True)


def read_fit(data):
    with saved(data, ".json") as path:
        fit = load_fit(path)
    assert fit.summary()
    json.dumps(fit.to_json(), allow_nan=False)


LOG_LINES = (STORED / "games.jsonl").read_text(encoding="utf-8").splitlines(keepends=True)
TARGETS = {
    "pbn": Target(partial(read_log, ".pbn"), [PBN]),
    "lin": Target(partial(read_log, ".lin"), [LIN]),
    "acpc": Target(partial(read_log, ".acpc"), [ACPC]),
    "phh": Target(partial(read_log, ".phhs"), [PHH, f"[1]\n{PHH}[2]\n{PHH}"]),
    "sites": Target(partial(read_log, ".hh"), [STARS]),
    "json": Target(partial(read_log, ".jsonl"), [*LOG_LINES, f"[{','.join(LOG_LINES[:2])}]"]),
    "lists": Target(
        partial(read_log, "", game="quoridor"),
        ["# a remark\n1. e2 b5 2. e3h\ne2, b5\n", "game_id,ply,player,move\n1,1,A,e2\n1,2,B,b5\n"],
    ),
    "moves": Target(
        play_moves, [f"{'x' * index}|{moves}" for index, moves in enumerate(OPENINGS.values())]
    ),
    "specs": Target(make_from_spec, SPECS),
    "tables": Target(
        read_table,
        [
            'decision,player,chosen,self,other\n1,A,1,4.5,"1,020"\n1,A,0,2,7\n2,B,,1,3\n2,B,x,2,0\n',
            "Title\n\nplayer;self_x;self_y;other_x;other_y;choice\nA;4,5;2;1;7;x\nA;1;2;3;1;y\n",
        ],
    ),
    "experiments": Target(
        read_experiment,
        [
            "Period,Subject,To,Pie,Give,Arm\n1,A,B,4,1,low\n1,B,C,3,3,NA\n2,A,C,5,0,high\n",
            "s\t1\tglobals\tPeriod\tPie\ns\t1\tglobals\t1\t4\n"
            "s\t1\tsubjects\tPeriod\tSubject\tTo\tGive\n"
            "s\t1\tsubjects\t1\t1\t2\t3\ns\t1\tsubjects\t1\t2\t1\t0\n",
        ],
    ),
    "formulas": Target(
        work_out,
        ["where(t in ['x'] and not action, max(`a.b`, 2), -1)", "previous(a.b, 0) + action / 2"],
    ),
    "fits": Target(read_fit, [path.read_text("utf-8") for path in sorted(STORED.rglob("*.json"))]),
}
