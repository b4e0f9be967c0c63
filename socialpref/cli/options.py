"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, NamedTuple

import typer

Game = Annotated[str, typer.Argument(help="The game, such as quoridor:players=2.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Seed = Annotated[int, typer.Option(min=0, help="All randomness comes from this.")]
Cache = Annotated[
    Path | None,
    typer.Option(metavar="FOLDER", help="Keep the work on logs here, and redo only what is new."),
]


class Workers(NamedTuple):
    jobs: Annotated[
        int | None,
        typer.Option(
            help="Processes to use. Results do not depend on it.", show_default="every core"
        ),
    ] = None
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster at this address.")
    ] = None
