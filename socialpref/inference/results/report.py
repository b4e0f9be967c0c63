"""What a solver, a stage or an analysis adds to a fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from socialpref.inference.results.figures import Figures
from socialpref.inference.results.notice import Notice
from socialpref.inference.results.parameters import Parameters
from socialpref.inference.results.sections import Sections

AnyFit = TypeVar("AnyFit", bound=Figures)


@dataclass(frozen=True)
class Report:
    """Additions to a fit. ``a | b`` holds those of both.

    Attributes:
        shared: Parameters of all the players together. They are listed before the players' own.
        hides_own: Whether the players' own parameters follow from those, and so are left out.
        loglik, teams, columns_used: Each takes the place of the fit's, unless it is None.
    """

    notices: Sequence[Notice] = ()
    sections: Sections = field(default_factory=Sections)
    shared: Sequence[Parameters] = ()
    hides_own: bool = False
    loglik: float | None = None
    teams: tuple[tuple[str, ...], ...] | None = None
    columns_used: Mapping[str, str] | None = None

    def __or__(self, other: "Report") -> "Report":
        return Report(
            (*self.notices, *other.notices),
            self.sections | other.sections,
            (*self.shared, *other.shared),
            self.hides_own or other.hides_own,
            self.loglik if other.loglik is None else other.loglik,
            self.teams if other.teams is None else other.teams,
            self.columns_used if other.columns_used is None else other.columns_used,
        )


def amended(fit: AnyFit, report: Report) -> AnyFit:
    """Return the fit with a report's additions."""
    shared = {label: each for part in report.shared for label, each in part.table.items()}
    blocks = tuple(block for part in report.shared for block in part.blocks)
    return replace(
        fit,
        notices=(*fit.notices, *(notice for notice in report.notices if notice.lines)),
        sections=fit.sections | report.sections,
        parameter_table=shared if report.hides_own else {**shared, **fit.parameter_table},
        covariance=blocks if report.hides_own else (*blocks, *fit.covariance),
        loglik=fit.loglik if report.loglik is None else report.loglik,
        teams=fit.teams if report.teams is None else report.teams,
        columns_used=fit.columns_used if report.columns_used is None else report.columns_used,
    )
