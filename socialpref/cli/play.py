"""``socialpref play``: a tournament."""

from pathlib import Path
from typing import Annotated

import typer

from socialpref.cli import console, options, pictures


def play(
    *,
    game: options.Game,
    agent: Annotated[
        list[str],
        typer.Option(help="An agent, such as sos:depth=2. One for each seat, or more in a league."),
    ],
    games: Annotated[int, typer.Option(min=1, help="Games to play.")] = 100,
    seed: options.Seed = 0,
    instead: Annotated[
        list[str] | None,
        typer.Option(help="An agent to play the same games again in the first agent's place."),
    ] = None,
    stop_early: Annotated[
        bool,
        typer.Option(
            "--stop-early", help="Stop once the first agent and its rival clearly differ."
        ),
    ] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Log each game here as it ends.")
    ] = None,
    outputs: pictures.Outputs,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with the match in --out.")
    ] = False,
    workers: options.Workers,
    as_json: options.Json = False,
) -> None:
    """Play agents against each other, with seats rotated, and give their win rates."""
    from socialpref import arena

    wanted = pictures.Pictures(outputs, out, resume=resume)
    total = games * (1 + len(instead or ()))
    with console.resumable(out), console.progress("Playing", total) as advance:
        result = arena.play(
            game,
            agent,
            games,
            seed=seed,
            instead=instead or (),
            stop_early=stop_early,
            out=out,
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
