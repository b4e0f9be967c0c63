"""What experiments share: how their matches are run, and the table that they end in."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from socialpref.arena.standings import Standing, Tournament, rate_cells
from socialpref.arena.tournament import play
from socialpref.display.wording import aligned, percent


@dataclass(frozen=True)
class WinRate:
    """One line of an experiment's table: a win rate with its 95% interval.

    Attributes:
        group: The lines that belong side by side.
        more: Further columns, such as a rival's win rate or a published one. A float is a share.
    """

    group: str
    label: str
    games: int
    rate: float
    low: float
    high: float
    more: Mapping[str, float | str | None] = field(default_factory=dict)

    @classmethod
    def of(
        cls, group: str, label: str, standing: Standing, **more: float | str | None
    ) -> "WinRate":
        return cls(group, label, standing.games, standing.rate, standing.low, standing.high, more)

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "more"} | {**self.more}


@dataclass(frozen=True)
class ExperimentResult:
    """An experiment's table.

    Attributes:
        rows: Each has a ``group``, a ``label``, its ``games``, and a win ``rate`` with the ends
            of its 95% interval, ``low`` and ``high``.
        notes: What stands in for details that were not published.
    """

    name: str
    title: str
    rows: list[WinRate]
    notes: list[str]

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "rows": [row.to_json() for row in self.rows]}

    def summary(self) -> str:
        table = aligned(rates_table(self.rows), labels=2)
        return "\n".join([self.title, "", *table, "", *(f"- {note}" for note in self.notes)])

    __str__ = summary


def rates_table(rows: Sequence[WinRate]) -> list[list[str]]:
    """Rows of text under a header. A row begins with its group and its label."""
    more = further_columns(rows)
    table = [["", "", "games", "wins", "95% interval", *(key.replace("_", " ") for key in more)]]
    for row in rows:
        rate = rate_cells(row.games, row.rate, row.low, row.high)
        further = (_cell(row.more.get(key)) for key in more)
        table.append([row.group, row.label, f"{row.games:,}", *rate, *further])
    return table


def further_columns(rows: Iterable[WinRate]) -> list[str]:
    return list(dict.fromkeys(key for row in rows for key in row.more))


def _cell(value: float | str | None) -> str:
    return percent(value) if isinstance(value, float) else value or ""


@dataclass(frozen=True)
class Lab:
    """The settings of one run of an experiment.

    Attributes:
        quick: Run a small version, which shows that it works and no more.
        games: Games in a match, in place of the experiment's own number.
        only: Run just the groups whose name holds this text.
        logs: A folder for the matches' logs.
    """

    quick: bool = False
    games: int | None = None
    only: str = ""
    seed: int = 0
    logs: Path | None = None
    overwrite: bool = False
    resume: bool = False
    jobs: int | None = 1
    scheduler: str | None = None
    progress: Callable[[int], None] | None = None

    def wants(self, group: str) -> bool:
        return self.only.casefold() in group.casefold()

    def size(self, full: int, quick: int) -> int:
        return self.games or (quick if self.quick else full)

    def play(
        self, label: str, game: Any, agents: Sequence[Any], games: int, **options: Any
    ) -> Tournament:
        """Play a match, which is logged under ``label``."""
        name = re.sub(r"[^a-z0-9]+", "-", label.lower()).strip("-")
        settings: dict[str, Any] = {
            "seed": self.seed,
            "out": self.logs and self.logs / f"{name}.jsonl",
            "overwrite": self.overwrite,
            "resume": self.resume,
            "jobs": self.jobs,
            "scheduler": self.scheduler,
            "progress": self.progress,
        }
        return play(game, agents, games, **settings | options)
