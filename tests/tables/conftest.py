import numpy as np
import pandas as pd
import pytest

import socialpref as sp
from socialpref.inference import read_choices


@pytest.fixture(scope="session")
def allocations():
    """Makes a long table: each player, with their θ over (self, other), picks among splits."""

    def make(thetas, decisions, seed=0, options=2):
        rng = np.random.default_rng(seed)
        player = np.repeat(np.arange(len(thetas)), decisions)
        payoffs = rng.integers(0, 11, (len(player), options, 2))
        utility = np.einsum("dom,dm->do", payoffs, np.asarray(thetas, dtype=float)[player])
        chosen = np.argmax(utility + rng.gumbel(size=utility.shape), axis=1)
        columns = {
            "decision": np.arange(len(player)).repeat(options),
            "player": np.char.add("p", player.astype(str)).repeat(options),
            "chosen": (chosen[:, None] == np.arange(options)).ravel().astype(int),
            "self": payoffs[..., 0].ravel(),
            "other": payoffs[..., 1].ravel(),
        }
        return pd.DataFrame(columns)

    return make


@pytest.fixture(scope="session")
def quoridor_games():
    """Ann and Ben are allies; Cy and Di are out for themselves."""
    rows = {"Ann": "self=1,Ben=1", "Ben": "self=1,Ann=1", "Cy": "self=1", "Di": "self=1"}
    agents = [f"sos:depth=1,precision=1,name={name},row=({row})" for name, row in rows.items()]
    return sp.play("quoridor:evaluation=lead,max_moves=60", agents, games=24, seed=1).records


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, name="t.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_choices(path, **options)

    return write_and_read
