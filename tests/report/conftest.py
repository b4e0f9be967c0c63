import pytest

import socialpref as sp

ROWS = {
    "Ann": "(self=1,Cy=0.8,others=-0.6)",
    "Ben": "(self=1)",
    "Cy": "(self=1,Ann=0.8,others=-0.6)",
    "Di": "(self=1,Ann=-1.2)",
}


@pytest.fixture(scope="session")
def log(tmp_path_factory):
    """Ann and Cy are allies, Di has it in for Ann, and Ben minds his own business."""
    path = tmp_path_factory.mktemp("report") / "games.jsonl"
    agents = [f"sos:depth=1,noise=0.1,name={name},row={row}" for name, row in ROWS.items()]
    sp.play("quoridor", agents, 20, out=path)
    return path


@pytest.fixture(scope="session")
def fitted(log):
    return sp.make_estimator("logit").partial_fit(log)
