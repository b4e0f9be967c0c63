"""The fit behind the review desk, made in the background while games can already be searched."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from socialpref.base.errors import InputError
from socialpref.display.wording import counted, some
from socialpref.inference import Choices, Fit, make_estimator
from socialpref.inference.data.from_games import LoggedGame
from socialpref.inference.data.listing import View
from socialpref.inference.findings.screening import Screening
from socialpref.inference.results.figures import among_players
from socialpref.logs import GameRecord
from socialpref.report.case import Case
from socialpref.report.page import without_folder
from socialpref.web.shelves import LoggedGames

_CASES_TO_KEEP = 16


class Review:
    """Work in progress.

    Attributes:
        fit: The findings; at once, if they were saved.
        screening: The tests behind them, once the moves are weighed.
        numbers: For each of the screening's games, its number in the catalogue.
        failure: Why there will be no screening.
        notice: Why the saved fit was set aside.
    """

    def __init__(self, logged: LoggedGames, saved: Fit | None = None) -> None:
        if saved is not None:
            _check_usable(saved, logged)
        self.fit = saved
        self.screening: Screening | None = None
        self.numbers: list[int] = []
        self.failure = self.notice = ""
        self.stage, self.done, self.total = "Replaying games", 0, len(logged.catalogue)
        self.case = lru_cache(_CASES_TO_KEEP)(self._case)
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

    def _case(self, one: str, other: str) -> Case:
        assert self.fit is not None
        assert self.screening is not None
        return Case(self.fit, self.screening, one, other)

    def _run(self) -> None:
        try:
            self._work()
        except InputError as error:
            self.failure = str(error)
        except Exception as error:
            self.failure = f"{type(error).__name__}; the terminal has the details"
            raise

    def _work(self) -> None:
        records, saved = [*map(_without_folder, self._logged.records)], self.fit
        view: View = "auto" if saved is None else saved.view
        advance = self._stage("Valuing every move that could have been made", len(records))
        choices = Choices.from_logs(records, game=self._logged.game, view=view, progress=advance)
        self._stage("Fitting each player, and testing each pair")
        estimator = make_estimator(f"logit:view={view}").partial_fit(choices)
        screening = estimator.fitting_.screening
        if saved is not None and not _agrees(saved, screening):
            self.notice = (
                f"The saved fit, of {counted(saved.games, 'game')}, is not borne out by the "
                f"{choices.games:,} in these logs, so they were fitted anew."
            )
            self.fit = None
        if self.fit is None:
            skipped = (*self._logged.skipped, *choices.skipped)
            self.fit = replace(estimator.result_, skipped=skipped)
        numbers = {_identity(record): number for number, record in enumerate(records, 1)}
        games = (source for source in choices.sources if isinstance(source, LoggedGame))
        self.numbers = [numbers[_identity(game.record)] for game in games]
        self.screening = screening

    def _stage(self, name: str, total: int = 0) -> Callable[[int], None]:
        def advance(steps: int) -> None:
            self.done += steps

        self.stage, self.done, self.total = name, 0, total
        return advance


def _check_usable(saved: Fit, logged: LoggedGames) -> None:
    if not logged.records:
        raise InputError("--fit needs the logs that it was made from")
    if not among_players(saved) or not saved.adjusted_for:
        raise InputError("--fit: this fit holds no tests of who favours whom; leave it out")
    if strangers := [name for name in saved.players if name not in logged.catalogue.games_of]:
        raise InputError(f"--fit: these logs have no game of {some(strangers)}")


def _agrees(saved: Fit, screening: Screening) -> bool:
    """Whether the same tests of these games give the saved findings."""
    tests, names = screening.tests, screening.players
    z = {(names[s], names[t]): z for s, t, z in zip(*tests[:3], strict=True)}
    is_same = (abs(z.get((it.player, it.toward), 0) - it.z) < 0.01 for it in saved.findings)
    same_games = (saved.games, {*saved.players}) == (screening.problem.data.games, {*names})
    return same_games and all(is_same)


def _without_folder(record: GameRecord) -> GameRecord:
    return replace(record, place=without_folder(record.place))


def _identity(record: GameRecord) -> tuple[object, ...]:
    """One line of a file may hold several games, and two folders a file of one name."""
    return record.place, (*record.moves,), (*(record.players or ()),)
