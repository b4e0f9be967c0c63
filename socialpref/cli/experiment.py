"""``socialpref experiment``: re-create a published experiment."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from socialpref.cli import console, options, pictures

if TYPE_CHECKING:
    from socialpref.arena.experiments import Findings


def experiment(
    name: Annotated[str, typer.Argument(help="sos, spades or searches.")],
    quick: Annotated[bool, typer.Option("--quick", help="A small run, to see it work.")] = False,
    games: Annotated[int | None, typer.Option(min=1, help="Games in each match.")] = None,
    only: Annotated[str, typer.Option(help="Run just the groups whose name holds this.")] = "",
    seed: options.Seed = 0,
    out: Annotated[Path | None, typer.Option(help="A folder for the matches' logs.")] = None,
    report: pictures.Report = None,
    plot: pictures.Plot = None,
    overwrite: options.Overwrite = False,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the logs in --out.")] = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    as_json: options.Json = False,
) -> None:
    """Re-create a published experiment, and print its table."""
    from socialpref.arena.experiments import run_experiment

    wanted = pictures.Pictures(report, plot, out, overwrite=overwrite or resume)
    with console.progress("Playing") as advance:
        findings = run_experiment(
            name,
            quick=quick,
            games=games,
            only=only,
            seed=seed,
            logs=out,
            overwrite=overwrite,
            resume=resume,
            jobs=jobs,
            scheduler=scheduler,
            progress=advance,
        )
    if as_json:
        console.show_json(findings.to_json())
    else:
        _show(findings)
    wanted.save(findings)


def _show(findings: "Findings") -> None:
    more = list(dict.fromkeys(key for row in findings.rows for key in row.more))
    headers = ["", "", "games", "wins", "95% interval", *(key.replace("_", " ") for key in more)]
    rows = [
        [row.group, row.label, row.games, _cell(row.rate), f"{row.low:.1%} to {row.high:.1%}"]
        + [_cell(row.more.get(key)) for key in more]
        for row in findings.rows
    ]
    console.show(f"{findings.title}\n")
    console.show_table(headers, rows, labels=2)
    console.show("".join(f"\n- {note}" for note in findings.notes))


def _cell(value: float | str | None) -> str:
    return f"{value:.1%}" if isinstance(value, float) else str(value or "")
