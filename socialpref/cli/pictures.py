"""The ``--report`` and ``--plot`` options, which several commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from socialpref.base.errors import SpecError
from socialpref.cli import console


class Outputs(NamedTuple):
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Write one self-contained page here.")
    ] = None
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a .png or .svg here.")
    ] = None
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace output files that exist.")
    ] = False


class Pictures:
    """The pictures that were asked for. Make this before any long work: it checks their paths."""

    def __init__(self, outputs: Outputs, out: Path | None, *, resume: bool = False) -> None:
        report, plot, overwrite = outputs.report, outputs.plot, outputs.overwrite or resume
        self._report, self._plot, self._overwrite = report, plot, overwrite
        if not self:
            return
        from socialpref.report.output import PAGE_SUFFIXES, PLOT_SUFFIXES, check_target

        for path, suffixes in ((report, PAGE_SUFFIXES), (plot, PLOT_SUFFIXES)):
            if path is not None:
                check_target(path, suffixes, overwrite=overwrite)
                if out is not None and path.resolve() == out.resolve():
                    raise SpecError(f"{path} is also --out; give each output a file of its own")

    def __bool__(self) -> bool:
        return self._report is not None or self._plot is not None

    def save(self, result: object, files: Sequence[str] = ()) -> None:
        if not self:
            return
        from socialpref.report import save_plot, save_report
        from socialpref.report.output import Sourced

        for path, save in ((self._report, save_report), (self._plot, save_plot)):
            if path is not None:
                with console.progress("Drawing"):
                    save(Sourced(result, files), path, overwrite=self._overwrite)
                console.say(f"Wrote {path}.", style="dim")
