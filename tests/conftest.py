import json
import os
import signal
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from socialpref.base.parallel import collect_rarely
from socialpref.cli import main

# A shell starts background jobs with Ctrl-C ignored, and the tests of it would then never end.
signal.signal(signal.SIGINT, signal.default_int_handler)

collect_rarely()

# No deadline: the first example may have to compile.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[*HealthCheck]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public data, which is not part of the repository."""
    folder = os.environ.get("SOCIALPREF_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set SOCIALPREF_DATA to the folder of public data")
    return Path(folder).resolve()


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Run a command in this process: ``cli("fit", path, "--json").json``."""

    def run(*arguments):
        capsys.readouterr()
        try:
            main([str(argument) for argument in arguments])
            code = 0
        except SystemExit as stop:
            code = stop.code or 0
        return Outcome(code, *capsys.readouterr())

    return run
