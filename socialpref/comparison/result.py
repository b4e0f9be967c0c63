"""What a comparison of estimators found."""

import csv
import io
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from socialpref.base.errors import SpecError, quote
from socialpref.base.text import inert_cell
from socialpref.comparison.advice import advice
from socialpref.comparison.figures import (
    METRICS,
    ClaimRate,
    Difference,
    Figure,
    Metric,
    Performance,
    flat,
)
from socialpref.comparison.summary import (
    FigureTable,
    claims_table,
    curve_table,
    failures,
    paragraphs,
    prediction_table,
    recovery_table,
    sides_table,
)
from socialpref.display import notebook
from socialpref.files import PathLike, check_can_write, json_line, write_text
from socialpref.logs import Skipped

if TYPE_CHECKING:
    import pandas as pd

_FORMATS = (".csv", ".json", ".txt")


@dataclass(frozen=True, repr=False, kw_only=True)
class Comparison:
    """Estimators side by side.

    Attributes:
        description: What they were compared on, as a sentence.
        scenario: The simulation's name; None for a user's data.
        games: Games in all, held-out ones included; 0 for a table without any.
        decisions: The held-out moves that were scored, so no forced ones.
        estimators: One for each, in the order given.
        baselines: ``uniform`` and ``selfish``.
        differences: For each metric, every pair of those once.
        notes: Sentences on how to read the figures.
        claims: For ``honest`` and ``allied``, which have these in place of predictions and angles.
    """

    description: str
    scenario: str | None
    seed: int
    games: int
    decisions: int
    estimators: tuple[Performance, ...]
    baselines: tuple[Performance, ...]
    differences: tuple[Difference, ...]
    notes: tuple[str, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    claims: tuple[ClaimRate, ...] = ()

    @property
    def rows(self) -> tuple[Performance, ...]:
        """The estimators, then the baselines."""
        return self.estimators + self.baselines

    def best(self, metric: Metric = "loglik") -> Performance | None:
        """The estimator with the highest ``loglik`` or ``accuracy``, or the lowest ``angle``."""
        sign = -1 if metric == "angle" else 1
        measured = [row for row in self.estimators if getattr(row, metric) is not None]
        return max(measured, key=lambda row: sign * getattr(row, metric).value, default=None)

    def difference(self, metric: Metric, estimator: str, other: str) -> Figure | None:
        """``estimator`` minus ``other``, in either order; None unless both have the figure."""
        for each in self.differences:
            if (each.metric, each.estimator, each.other) == (metric, estimator, other):
                return each.difference
            if (each.metric, each.estimator, each.other) == (metric, other, estimator):
                return each.difference.negated()
        return None

    def against_best(self, metric: Metric, estimator: str) -> Figure | None:
        """``estimator`` minus the :meth:`best`; None for the best itself."""
        best = self.best(metric)
        return None if best is None else self.difference(metric, estimator, best.estimator)

    def summary(self) -> str:
        """Which estimator suits which purpose, and then the figures as text tables."""
        tables = (table.lines() for table in self.tables())
        return paragraphs(
            [self.description],
            advice(self.estimators, self),
            *tables,
            failures(self.rows),
            self.notes,
        )

    __str__ = summary

    def tables(self) -> list[FigureTable]:
        """The tables of :meth:`summary`, as cells."""
        return [
            *claims_table(self.claims),
            *(prediction_table(self.rows, self, self.decisions) if self.baselines else ()),
            *sides_table(self.estimators),
            *recovery_table(self.rows, self),
            *curve_table(self.estimators),
        ]

    def _repr_html_(self) -> str:
        tables = (
            notebook.sentences([table.heading]) + notebook.table(table.rows)
            for table in self.tables()
        )
        return notebook.notebook(
            notebook.sentences([self.description, *advice(self.estimators, self)]),
            *tables,
            notebook.sentences([*failures(self.rows), *self.notes]),
        )

    def __repr__(self) -> str:
        return f"<Comparison: {', '.join(row.estimator for row in self.estimators)}>"

    def to_json(self) -> dict[str, Any]:
        """Plain JSON values, with None for a figure that is missing."""

        def with_curve(row: Performance) -> dict[str, Any]:
            curve = [{"moves": moves, **flat("angle", angle)} for moves, angle in row.curve]
            bins = row.sides.calibration if row.sides else ()
            calibration = [at._asdict() | flat("right", at.right) for at in bins]
            return {**self._record(row), "curve": curve, "calibration": calibration}

        return vars(self) | {
            "estimators": [with_curve(row) for row in self.estimators],
            "baselines": [with_curve(row) for row in self.baselines],
            "differences": [
                vars(each) | flat("difference", each.difference) for each in self.differences
            ],
            "claims": [rate.to_json() for rate in self.claims],
            "notes": list(self.notes),
            "skipped": [entry.to_json() for entry in self.skipped],
        }

    def to_frame(self) -> "pd.DataFrame":
        """A row for each estimator and baseline, or for each of any ``claims``."""
        import pandas as pd

        return pd.DataFrame(self._records())

    def to_csv(self) -> str:
        records = self._records()
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(records[0])
        writer.writerows(
            [inert_cell(cell) if isinstance(cell, str) else cell for cell in record.values()]
            for record in records
        )
        return text.getvalue()

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write ``.csv``, ``.json``, or the summary as ``.txt``."""
        suffix = check_output(path, overwrite=overwrite)
        if suffix == ".json":
            write_text(path, json_line(self.to_json()))
        else:
            write_text(path, self.to_csv() if suffix == ".csv" else f"{self}\n")

    def _records(self) -> list[dict[str, Any]]:
        return [rate.to_json() for rate in self.claims] or [self._record(row) for row in self.rows]

    def _record(self, row: Performance) -> dict[str, Any]:
        record: dict[str, Any] = {"estimator": row.estimator}
        for name in (*METRICS, "coverage"):
            record |= flat(name, getattr(row, name))
        record |= {"width": row.width, "seconds": row.seconds}
        for metric in METRICS:
            record |= flat(f"{metric}_vs_best", self.against_best(metric, row.estimator))
        if scores := [each.sides for each in self.rows if each.sides]:
            record |= row.sides.figures() if row.sides else dict.fromkeys(scores[0].figures())
        return record | {"error": row.error}


def check_output(path: PathLike, *, overwrite: bool) -> str:
    """Refuse a path that a comparison cannot be saved to. Returns its format."""
    suffix = Path(path).suffix.lower()
    if suffix not in _FORMATS:
        raise SpecError(f"{quote(str(path))} must end in one of {', '.join(_FORMATS)}")
    check_can_write(path, overwrite=overwrite)
    return suffix
