"""What the benchmarks share. Each compares two ways of doing one job, in the same run."""

import math
import os
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path


def best_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The fastest of some runs, after one that is not timed because it may compile."""
    work()
    best = math.inf
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        best = min(best, time.perf_counter() - started)
    return best


def report(
    work: str, ratio: float, *, at_least: float = 0, at_most: float = math.inf, detail: str = ""
) -> None:
    """Print a ratio beside its target."""
    target = f"≥ {at_least:,g}" if at_least else f"≤ {at_most:g}" if at_most < math.inf else ""
    verdict = "" if not target else "met" if at_least <= ratio <= at_most else "MISSED"
    print(f"{work:<68}{ratio:>10,.2f}×  {target:<9}{verdict:<8}{detail}".rstrip(), flush=True)


def share(rate: float, count: int) -> str:
    """With Wilson's 95% interval."""
    from scipy.stats import binomtest

    low, high = binomtest(round(rate * count), count).proportion_ci(method="wilson")
    return f"{rate:.1%} ({100 * low:.1f} to {100 * high:.1f})"


def data_folder() -> Path | None:
    folder = os.environ.get("SOCIALPREF_DATA")
    if not folder:
        print("skipped: set SOCIALPREF_DATA to the folder of public data")
    return Path(folder) if folder else None


def run_parts(*parts: Callable[[Path], object]) -> None:
    """Give the folder of public data to the parts that the command line names, or to them all."""
    from socialpref import SocialprefWarning

    warnings.simplefilter("ignore", SocialprefWarning)
    by_name = {part.__name__: part for part in parts}
    if folder := data_folder():
        for name in sys.argv[1:] or by_name:
            by_name[name](folder)
