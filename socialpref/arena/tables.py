"""Win rates as rows of text under a header, for the terminal and for pages alike."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from socialpref.display.wording import percent

if TYPE_CHECKING:
    from socialpref.arena.experiments.lab import Finding
    from socialpref.arena.standings import Standing


def standings_table(standings: Iterable["Standing"]) -> list[list[str]]:
    return [["agent", "games", "wins", "win rate", "95% interval"]] + [
        [row.agent, f"{row.games:,}", f"{row.wins:,}", *_rate(row)] for row in standings
    ]


def findings_table(findings: Sequence["Finding"]) -> list[list[str]]:
    """A row begins with its group and its label."""
    more = further_columns(findings)
    header = ["", "", "games", "wins", "95% interval", *(key.replace("_", " ") for key in more)]
    return [header] + [
        [row.group, row.label, f"{row.games:,}", *_rate(row), *map(_cell, map(row.more.get, more))]
        for row in findings
    ]


def further_columns(findings: Iterable["Finding"]) -> list[str]:
    return list(dict.fromkeys(key for row in findings for key in row.more))


def _rate(row: "Standing | Finding") -> tuple[str, str]:
    return percent(row.rate), f"{percent(row.low)} to {percent(row.high)}" if row.games else ""


def _cell(value: float | str | None) -> str:
    return percent(value) if isinstance(value, float) else value or ""
