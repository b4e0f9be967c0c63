"""The cache and Ctrl-C, seen from fresh processes."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import socialpref as sp
from socialpref.rules.perft import perft
from tests.toys import Nim

KERNEL = """
import logging
from socialpref.rules.jit import kernel
from .constants import STEP
logging.basicConfig(level=logging.INFO)

@kernel
def step(value):
    return value + STEP
"""
# What a read-only install and home come to, and unlike permissions it holds for root too.
NOWHERE_TO_WRITE = """
from numba.core import caching
def refuse(self):
    raise PermissionError
caching._CacheLocator.ensure_cache_path = refuse
"""


@pytest.fixture
def start(tmp_path):
    (tmp_path / "plugin").mkdir()
    (tmp_path / "plugin" / "kernels.py").write_text(KERNEL)
    (tmp_path / "plugin" / "constants.py").write_text("STEP = 1")
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "cache")}

    def start(first=""):
        program = f"{first}\nfrom plugin.kernels import step\nprint(step(1))"
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [sys.executable, "-B", "-c", program]
        return subprocess.Popen(command, cwd=tmp_path, env=environment, **pipes)

    return start


def answer(process):
    out, err = process.communicate()
    return out.strip(), "Compiling" in err


def test_the_cache_is_shared_safely_and_sees_edits_in_other_files(start, tmp_path):
    racing = [answer(process) for process in [start(), start()]]
    assert [value for value, _ in racing] == ["2", "2"]
    assert any(compiled for _, compiled in racing)
    assert answer(start()) == ("2", False)
    (tmp_path / "plugin" / "constants.py").write_text("STEP = 5")
    assert answer(start()) == ("6", True)
    for cached in (tmp_path / "cache").rglob("*.nbc"):
        cached.write_bytes(b"damaged")
    assert answer(start()) == ("6", True)


GAME = """
from examples.caravan_compiled import *
from examples import caravan_compiled
{imports}

def evaluate(rules, state, scores):
    for seat in range(3):
        scores[seat] = {call}

class Mine(caravan_compiled.Caravan):
    def link(self):
        return self.link_module(sys.modules[__name__], np.array([self.length]))
"""
HELPER = "from numba import njit\nfrom numbers_ import WORTH\nworth = njit(lambda: WORTH)"
PLAY = """
import pathlib, socialpref as sp
games = [sp.make_game(f"python:class=game{number}.py.Mine") for number in range(3)]
%s
print([int(game.start().scores()[0]) for game in games])
"""


def run(program, folder, **variables):
    root = str(Path(__file__).parents[2])
    environment = {**os.environ, "PYTHONPATH": root, **variables}
    command = [sys.executable, "-B", "-c", program]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def test_a_game_runs_the_new_code_of_an_edited_neighbour(tmp_path):
    ways = {
        "from near import worth": "worth()",
        "import near": "near.worth()",
        "if True:\n    from numbers_ import WORTH": "WORTH",
    }
    for number, (imports, call) in enumerate(ways.items()):
        (tmp_path / f"game{number}.py").write_text(GAME.format(imports=imports, call=call))
    (tmp_path / "near.py").write_text(HELPER)
    (tmp_path / "numbers_.py").write_text("WORTH = 1")
    assert run(PLAY % "", tmp_path).stdout == "[1, 1, 1]\n"
    (tmp_path / "numbers_.py").write_text("WORTH = 2")
    edit_once_loaded = "pathlib.Path('numbers_.py').write_text('WORTH = 3')"
    assert run(PLAY % edit_once_loaded, tmp_path).stdout == "[2, 2, 2]\n"
    assert run(PLAY % "", tmp_path).stdout == "[3, 3, 3]\n"


def test_numba_switched_off_gets_one_clear_line(tmp_path):
    program = "from socialpref.cli import main; main(['move', 'pig', '--agent=maxn:depth=1'])"
    (line,) = run(program, tmp_path, NUMBA_DISABLE_JIT="1").stderr.splitlines()
    assert "unset NUMBA_DISABLE_JIT" in line


def test_kernels_work_uncached_where_nothing_can_be_written(start, tmp_path):
    assert answer(start(NOWHERE_TO_WRITE))[0] == "2"
    assert not list(tmp_path.rglob("*.nb?"))


@pytest.mark.parametrize("game", ["quoridor", Nim(1000)], ids=["compiled", "plain"])
def test_ctrl_c_stops_a_kernel_that_would_run_for_years(game):
    state = sp.make_game(game).start()
    perft(state, 1)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        perft(state, 40)
    assert signal.signal(signal.SIGINT, handler) is signal.default_int_handler
    assert perft(state, 1) == len(state.moves())


def test_no_state_can_be_made_or_changed_from_outside():
    state = sp.make_game("quoridor").start()
    state.words[:] = 10**9
    assert len(state.moves()) == 131
    with pytest.raises(TypeError):
        sp.State()
    with pytest.raises(sp.InputError, match="seat must be from 0 to 3"):
        state.sample_hidden(9, 0)
