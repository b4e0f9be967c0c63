"""What compiling a game gains: the same search of the example game, written both ways."""

from functools import partial
from pathlib import Path

import socialpref as sp
from benchmarks.harness import best_seconds, report

EXAMPLES = Path(__file__).parent.parent / "examples"


def main() -> None:
    seconds, results = [], []
    # The compiled search takes milliseconds, so a few runs of it would mostly time the noise.
    for file, repeats in ("caravan.py", 5), ("caravan_compiled.py", 500):
        start = sp.make_game("python", **{"class": f"{EXAMPLES / file}.Caravan"}).start()
        search = partial(sp.make_agent("maxn:depth=8,pruning=none").analyse, start)
        seconds.append(best_seconds(search, repeats=repeats))
        result = search()
        results.append((result.move, result.value.tolist(), result.nodes))
    assert results[0] == results[1]
    detail = f"{result.nodes / seconds[1]:,.0f} nodes/s against {result.nodes / seconds[0]:,.0f}"
    report("Caravan as kernels, against plain Python", seconds[0] / seconds[1], detail=detail)


if __name__ == "__main__":
    main()
