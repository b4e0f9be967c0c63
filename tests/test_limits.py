"""Past a limit, the refusal is one line, within little memory and processor time."""

import gzip
import json
import os
import subprocess
import sys

import pytest

from socialpref.base import limits

resource = pytest.importorskip("resource")

MEMORY, SECONDS = 3 * 2**30, 60
RECORD = {"game": "quoridor", "moves": ["e2"]}
HEADER = b"decision,chosen,self\n"


def bomb(start, filling):
    """Gzip members that unpack to 4 GiB."""
    return gzip.compress(start) + gzip.compress(filling * (2**24 // len(filling))) * 256


def record(**fields):
    return json.dumps(RECORD | fields).encode()


FILES = {
    "line.jsonl": (lambda: b"x" * (limits.MAX_LINE_LENGTH + 1), "longer than"),
    "blank.jsonl.gz": (lambda: bomb(b"", b"\n"), "unpacks to"),
    "rows.csv.gz": (lambda: bomb(HEADER, b"1,0,1\n"), "unpacks to"),
    "broken.jsonl": (lambda: b"1\n" * (limits.MAX_BROKEN_RECORDS + 1), "broken records"),
    "nested.jsonl": (lambda: b'{"moves": ' + b"[" * 10**6, "nested more than"),
    "moves.jsonl": (lambda: record(moves=["e2"] * 10**6), "more than 100,000 moves"),
    "seats.jsonl": (lambda: record(options={"players": 10**6}), "players must be"),
    "board.jsonl": (lambda: record(options={"size": 10**6}), "size must be"),
    "options.csv": (
        lambda: HEADER + b"1,1,0\n" + b"1,0,1\n" * limits.MAX_OPTIONS,
        "100,000 options",
    ),
    "columns.csv": (lambda: HEADER.strip() + b",x" * 10**5 + b"\n1,1,0\n", "20,000"),
}
COMMANDS = {
    "depth must be": ["move", "quoridor", "--agent=maxn:depth=1000000"],
    "--depth must be": ["perft", "quoridor", "--depth=1000000"],
    "not enough memory": ["move", "quoridor", "--agent=maxn:depth=9,table=16000"],
    "levels of nesting": ["move", "quoridor", f"--agent=sos:belief={'(' * 10**4}"],
}


def refusal(*arguments):
    def confine():
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))

    # Each thread of a numerical library reserves address space.
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-m", "socialpref", *arguments]
    ended = subprocess.run(
        command, capture_output=True, text=True, preexec_fn=confine, env=one_thread, check=False
    )
    assert ended.returncode in (1, 2), ended.stderr
    assert "Traceback" not in ended.stderr
    return ended.stderr.splitlines()[-1]


@pytest.mark.parametrize("name", FILES)
def test_a_file_past_a_limit(tmp_path, name):
    make, cause = FILES[name]
    (tmp_path / name).write_bytes(make())
    assert cause in refusal("fit", tmp_path / name, "--jobs=1")


@pytest.mark.parametrize("cause", COMMANDS)
def test_a_setting_past_a_limit(cause):
    assert cause in refusal(*COMMANDS[cause])
