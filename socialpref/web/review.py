"""The fit behind the review desk, made in the background while games can already be searched."""

import threading
import time
from collections.abc import Callable

from socialpref.base.errors import InputError
from socialpref.inference import Choices, Fit, make_estimator
from socialpref.report.study import Study
from socialpref.web.shelves import LoggedGames


class Review:
    """Work in progress.

    Attributes:
        fit: The findings; at once, if they were saved.
        study: The findings with the moves behind them, once those are weighed.
        failure: Why there will be no study.
    """

    def __init__(self, logged: LoggedGames, saved: Fit | None = None) -> None:
        self.fit = saved
        self.study: Study | None = None
        self.failure = ""
        self.stage, self.done, self.total = "Replaying games", 0, len(logged.catalogue)
        self._logged, self._began = logged, time.monotonic()
        # As a daemon, it does not hold up Ctrl-C.
        self._thread = threading.Thread(target=self._run, daemon=True)

    @property
    def seconds(self) -> int:
        return round(time.monotonic() - self._began)

    def start(self) -> None:
        self._thread.start()

    def wait(self, seconds: float) -> None:
        self._thread.join(seconds)

    def _run(self) -> None:
        try:
            self._work()
        except InputError as error:
            self.failure = str(error)
        except Exception as error:
            self.failure = f"{type(error).__name__}; the terminal has the details"
            raise

    def _work(self) -> None:
        records, game = self._logged.records, self._logged.game
        advance = self._stage("Valuing every move that could have been made", len(records))
        choices = Choices.from_logs(records, game=game, progress=advance)
        self._stage("Fitting each player, and testing each pair")
        estimator = make_estimator("logit").partial_fit(choices)
        self.fit = self.fit or estimator.result_
        self.study = Study(self.fit, estimator)

    def _stage(self, name: str, total: int = 0) -> Callable[[int], None]:
        def advance(steps: int) -> None:
            self.done += steps

        self.stage, self.done, self.total = name, 0, total
        return advance
