"""What holds for the command as a whole."""

import os
import subprocess
import sys

import pytest


def run(*arguments, **environment):
    command = [sys.executable, *arguments]
    return subprocess.run(command, capture_output=True, check=True, env=os.environ | environment)


def test_help_loads_nothing_heavy():
    lines = run("-X", "importtime", "-m", "socialpref", "--help").stderr.decode().splitlines()
    loaded = {line.rpartition("|")[2].strip() for line in lines}
    assert "typer" in loaded
    assert not loaded & {"numba", "pandas", "sklearn", "matplotlib"}


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
@pytest.mark.parametrize("arguments", [["fit", "--help"], ["move", "bridge", "--agent=random"]])
def test_output_survives_an_encoding_that_lacks_its_characters(encoding, arguments):
    assert run("-m", "socialpref", *arguments, PYTHONIOENCODING=encoding).stdout


def test_workers_started_by_spawn_give_the_one_worker_result(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        """
import multiprocessing
import socialpref as sp

def moves(game, agent, jobs=1):
    return [record.moves for record in sp.play(game, [agent] * 4, 8, jobs=jobs).records]

if __name__ == "__main__":
    multiprocessing.set_start_method("spawn")
    game, agent = sp.make_game("quoridor:size=5"), sp.make_agent("maxn:depth=2")
    agent.choose(game.start())  # Both now hold addresses, which no worker may be sent.
    with multiprocessing.Pool(1) as pool:
        print(moves(game, agent) == pool.apply(moves, (game, agent)) == moves(game, agent, 2))
"""
    )
    assert run(script).stdout.strip() == b"True"
