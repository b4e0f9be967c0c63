"""What ``--actions`` and ``prior=population`` cost at a study's usual size, and at ten times that.

Each case runs in a process of its own, for its peak memory. Times are CPU seconds, after a warm-up.
"""

import resource
import subprocess
import sys
import time
import warnings

import numpy as np
import pandas as pd

from benchmarks import table_coverage
from socialpref import InputError, SocialprefWarning
from socialpref.inference import make_estimator, read_choices


def actions(rows, high=100):
    """Gifts at four prices, in a file with ten further columns."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.random((rows, 10))).add_prefix("note ")
    table["player"], table["price"] = np.arange(rows) // 50, rng.choice([0.5, 1, 2, 3], rows)
    table["choice"] = rng.binomial(100, 0.3, rows)
    define = ["self=100-action", "other=price*action"]
    return lambda: make_estimator("logit:pool=true,utility=fehr-schmidt").fit(
        read_choices(table, actions=f"0..{high}", define=define)
    )


def population(study, *size):
    choices, spec, *_ = study(np.random.default_rng(0), *size)
    return lambda: make_estimator(f"logit:prior=population,{spec}").fit(choices)


CASES = {
    "--actions 0..100, 10,000 rows": lambda: actions(10_000),
    "--actions 0..100, 100,000 rows": lambda: actions(100_000),
    "--actions 0..10000, 100,000 rows": lambda: actions(100_000, 10_000),
    "160 people, 117 choices each": lambda: population(table_coverage.people, 160, 117),
    "1,600 people, 117 choices each": lambda: population(table_coverage.people, 1600, 117),
    "93 named people, 8,556 pairs": lambda: population(table_coverage.gifts, 93),
    "293 named people, 85,556 pairs": lambda: population(table_coverage.gifts, 293),
}


def measure(case):
    warnings.simplefilter("ignore", SocialprefWarning)
    small = population(table_coverage.gifts, 10) if "named" in case else actions(100)
    _ = small().estimate_
    work, started, outcome = CASES[case](), time.process_time(), ""
    try:
        _ = work().estimate_
    except InputError as error:
        outcome = f"refused: {error}"
    seconds, peak = time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF)
    print(f"{case:<36}{seconds:>7.1f} s{peak.ru_maxrss / 2**20:>6.1f} GiB  {outcome}".rstrip())


def main():
    if sys.argv[1:]:
        measure(sys.argv[1])
        return
    for case in CASES:
        subprocess.run([sys.executable, "-m", "benchmarks.study_sizes", case], check=True)


if __name__ == "__main__":
    main()
