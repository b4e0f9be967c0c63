"""``socialpref experiment``: re-create a published experiment."""

from pathlib import Path
from typing import Annotated

import typer

from socialpref.cli import console, options, pictures


def experiment(
    *,
    name: Annotated[str, typer.Argument(help="sos, spades or searches.")],
    quick: Annotated[bool, typer.Option("--quick", help="A small run, to see it work.")] = False,
    games: Annotated[int | None, typer.Option(min=1, help="Games in each match.")] = None,
    only: Annotated[str, typer.Option(help="Run just the groups whose name holds this.")] = "",
    seed: options.Seed = 0,
    out: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="A folder for the matches' logs.")
    ] = None,
    outputs: pictures.Outputs,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the logs in --out.")] = False,
    workers: options.Workers,
    as_json: options.Json = False,
) -> None:
    """Re-create a published experiment, and print its table."""
    from socialpref.arena.experiments import run_experiment

    wanted = pictures.Pictures(outputs, out, resume=resume)
    with console.resumable(out), console.progress("Playing") as advance:
        result = run_experiment(
            name,
            quick=quick,
            games=games,
            only=only,
            seed=seed,
            logs=out,
            overwrite=outputs.overwrite,
            resume=resume,
            progress=advance,
            **workers._asdict(),
        )
    if as_json:
        console.show_json(result.to_json())
    else:
        console.show(result.summary())
    wanted.save(result)
