"""The fit behind the review desk, made in the background while games can already be searched."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import numpy as np

from socialpref.base.errors import InputError
from socialpref.display.wording import counted, some
from socialpref.inference import Choices, Fit, make_estimator
from socialpref.inference.data.from_games import LoggedGame
from socialpref.inference.data.listing import View
from socialpref.inference.data.shards import InMemory, Shards
from socialpref.inference.findings.screening import Screening
from socialpref.inference.results.figures import among_players
from socialpref.inference.results.findings import Finding
from socialpref.logs import GameRecord
from socialpref.report import in_short
from socialpref.report.case import Case
from socialpref.report.favours import Test, look_up_test
from socialpref.report.study import Study
from socialpref.web.logged import LoggedGames

_CASES_TO_KEEP = 16


class Review:
    """Work in progress.

    Attributes:
        fit: The findings; at once, if they were saved.
        screening: The tests behind them, once the moves are weighed.
        numbers: For each of the screening's games, its number in the catalogue.
        partners: Sentences on which of the pairs are partners by the rules.
        failure: Why there will be no screening.
        notice: Why the saved fit was set aside.
    """

    def __init__(self, logged: LoggedGames, saved: Fit | None = None) -> None:
        if saved is not None:
            _check_usable(saved, logged)
        self.fit = saved
        self.screening: Screening | None = None
        self.partners: list[str] = []
        self.numbers = logged.stored_numbers
        self.failure = self.notice = ""
        self.stage, self.done, self.total = "Replaying games", 0, len(logged.catalogue)
        self.case = lru_cache(_CASES_TO_KEEP)(self._case)
        self._logged, self._began = logged, time.monotonic()
        # As a daemon, it does not hold up Ctrl-C.
        self._thread = threading.Thread(target=self._run, daemon=True)

    @property
    def seconds(self) -> int:
        return round(time.monotonic() - self._began)

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.fit.findings if self.fit else ()

    def tests(self, one: str, other: str) -> dict[tuple[str, str], Test]:
        """Those of a pair, by who made the moves and toward whom."""
        return {
            way: test
            for way in ((one, other), (other, one))
            if self.screening and (test := look_up_test(self.screening, *way))
        }

    def start(self) -> None:
        self._thread.start()

    def wait(self, seconds: float) -> None:
        self._thread.join(seconds)

    def _case(self, one: str, other: str) -> Case:
        assert self.fit is not None
        assert self.screening is not None
        return Case(self.fit, self.screening, one, other, title_of=self._title_of)

    def _title_of(self, game: int) -> str:
        listing = self._logged.catalogue[self.numbers[game]]
        return "" if listing.title == listing.place else listing.title

    def _run(self) -> None:
        try:
            self._work()
        except InputError as error:
            self.failure = str(error)
        except Exception as error:
            self.failure = f"{type(error).__name__}; the terminal has the details"
            raise

    def _work(self) -> None:
        saved, view, data = self.fit, view_for(self.fit), self._logged.stored
        valued = self._value_records(view) if data is None else data
        self._stage("Fitting each player, and testing each pair")
        estimator = make_estimator(f"logit:view={view}").partial_fit(valued)
        screening = estimator.fitting_.screening
        if saved is not None and not _agrees(saved, screening):
            self.notice = (
                f"The saved fit, of {counted(saved.games, 'game')}, is not borne out by the "
                f"{valued.games:,} in these logs, so they were fitted anew."
            )
            self.fit = None
        if (fit := self.fit) is None:
            fit = estimator.result_
            fit = replace(fit, skipped=(*self._logged.skipped, *fit.skipped))
        self.partners = [*in_short.of_partners(Study(fit, estimator))]
        self.fit, self.screening = fit, screening

    def _value_records(self, view: View) -> Shards:
        records = self._logged.records
        advance = self._stage("Valuing every move that could have been made", len(records))
        choices = Choices.from_logs(records, game=self._logged.game, view=view, progress=advance)
        numbers = {_identity(record): number for number, record in enumerate(records, 1)}
        games = (source for source in choices.sources if isinstance(source, LoggedGame))
        self.numbers = np.array([numbers[_identity(game.record)] for game in games])
        return InMemory(choices)

    def _stage(self, name: str, total: int = 0) -> Callable[[int], None]:
        def advance(steps: int) -> None:
            self.done += steps

        self.stage, self.done, self.total = name, 0, total
        return advance


def view_for(saved: Fit | None) -> View:
    """A plain fit left the view open, and its cache serves only a desk that does so too."""
    return "auto" if saved is None or saved.estimator == "logit" else saved.view


def _check_usable(saved: Fit, logged: LoggedGames) -> None:
    if not len(logged.catalogue):
        raise InputError("--fit needs the logs that it was made from")
    if not among_players(saved) or not saved.adjusted_for:
        raise InputError("--fit: this fit holds no tests of who favours whom; leave it out")
    if strangers := [name for name in saved.players if name not in logged.catalogue.number_of]:
        raise InputError(f"--fit: these logs have no game of {some(strangers)}")


def _agrees(saved: Fit, screening: Screening) -> bool:
    """Whether the same tests of these games give the saved findings."""
    if (saved.games, {*saved.players}) != (screening.problem.data.games, {*screening.players}):
        return False
    tests = ((it.z, look_up_test(screening, it.player, it.toward)) for it in saved.findings)
    return all(test and abs(test.z - z) < 0.01 for z, test in tests)


def _identity(record: GameRecord) -> tuple[object, ...]:
    """One line of a file may hold several games."""
    return record.place, (*record.moves,), (*(record.players or ()),)
