"""Reading and replaying a championship's bridge, against endplay only reading it."""

import contextlib
import tempfile
from pathlib import Path

from endplay.parsers import pbn

import socialpref as sp
from benchmarks.harness import best_seconds, data_folder, report
from socialpref.logs.replay import Replay, replay_all


def accepted_by_endplay(text: str) -> list[str]:
    """It gives up on a whole file at the first record that it cannot read."""
    accepted = []
    for record in text.split("\n\n"):
        with contextlib.suppress(Exception):
            # Alone, a record has no earlier value for # to repeat.
            if pbn.loads(plain := record.replace('"#"', '"?"')):
                accepted.append(plain)
    return accepted


def main() -> None:
    if not (folder := data_folder()):
        return
    path = folder / "bridge/european-2004.pbn"
    accepted = accepted_by_endplay(path.read_text("latin-1"))
    with tempfile.TemporaryDirectory() as scratch:
        theirs_to_read = Path(scratch, path.name)
        theirs_to_read.write_text("\n\n".join(accepted), "latin-1")
        theirs = best_seconds(lambda: pbn.loads(theirs_to_read.read_text("latin-1")), repeats=2)

    def replay() -> int:
        return sum(isinstance(outcome, Replay) for outcome in replay_all(sp.read_logs(path)))

    ours = best_seconds(replay, repeats=2)
    detail = (
        f"{ours:.2f} s for the whole file; endplay {theirs:.2f} s for {len(accepted):,} records"
    )
    work = "Reading and replaying european-2004.pbn, against endplay reading it"
    report(work, theirs / ours, at_least=2, detail=detail)


if __name__ == "__main__":
    main()
