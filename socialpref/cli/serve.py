"""``socialpref serve``: the browser game and the review desk."""

from pathlib import Path
from typing import Annotated, Any

import typer

from socialpref.base.errors import SpecError, needs_extra
from socialpref.cli import console, options
from socialpref.cli.inputs import Encoding, Header, Separator, TableName

_MOST_SECONDS = 10


def serve(
    logs: Annotated[
        list[str] | None,
        typer.Argument(metavar="FILE…", help="Logs to review.", show_default=False),
    ] = None,
    game: Annotated[
        str | None, typer.Option(help="The game of logs that cannot name their own.")
    ] = None,
    encoding: Encoding = None,
    table: TableName = None,
    separator: Separator = None,
    header: Header = None,
    fit: Annotated[
        Path | None, typer.Option(help="A saved fit of these logs, to show its findings at once.")
    ] = None,
    cache: options.Cache = None,
    folder: Annotated[Path, typer.Option(help="Where games are saved.")] = Path("socialpref-games"),
    estimator: Annotated[
        str, typer.Option(help="What the agents learn with, and the matrix shows.")
    ] = "bayes",
    sides: Annotated[
        str | None,
        typer.Option(help="What reads a logged game's sides, such as sides:sizes=1+3."),
    ] = None,
    seconds: Annotated[
        float, typer.Option(help=f"An agent's time to search for a move; at most {_MOST_SECONDS}.")
    ] = 0.4,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
) -> None:
    """Play Quoridor against the agents in a browser, or review logs for collusion."""
    with needs_extra("web", "serve"):
        from socialpref.web import server
    from socialpref.base.specs import check_range

    check_range("--seconds", seconds, 0, _MOST_SECONDS)
    if cache and not logs:
        raise SpecError("--cache keeps the work on logs, so name some")
    with server.listen(host, port) as listener:
        from socialpref.inference import load_fit
        from socialpref.logs import read_logs
        from socialpref.web.app import create_app
        from socialpref.web.logged import LoggedGames
        from socialpref.web.playing import rehearse
        from socialpref.web.review import view_for
        from socialpref.web.shelves import SavedGames

        saved = None if fit is None else load_fit(fit)
        with console.progress("Reading the logs") as advance:
            layout: dict[str, Any] = {"table": table, "separator": separator, "header": header}
            opened = read_logs(logs, game=game, encoding=encoding, **layout) if logs else None
            played = SavedGames(folder)
            logged = LoggedGames(
                opened, view=view_for(saved), cache=cache, jobs=None, progress=advance
            )
        rehearse(estimator)
        token = server.token_for(listener)
        keys: dict[str, Any] = {"fit": saved, "sides": sides, "token": token}
        app = create_app(played, logged, estimator=estimator, seconds=seconds, host=host, **keys)
        if token:
            console.say("warning: the traffic is not encrypted; keep the token secret", "yellow")
        purpose = "for the findings" if logs else "to play"
        print(f"Open {server.address_of(listener, token)} {purpose}. Ctrl-C stops.", flush=True)
        server.make_server(app).run([listener])
