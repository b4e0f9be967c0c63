"""``socialpref compare``: estimators side by side."""

from contextlib import nullcontext
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from socialpref.base.errors import InputError, SpecError
from socialpref.cli import console, inputs, options, pictures


class Split(StrEnum):
    RANDOM = "random"
    FORWARD = "forward"


def compare(
    *,
    files: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="FILE…",
            help="Game logs or choice tables. Without any, players are simulated.",
        ),
    ] = None,
    estimator: Annotated[
        list[str] | None,
        typer.Option(help="One for each to compare.", show_default="those that suit the data"),
    ] = None,
    scenario: Annotated[
        str | None,
        typer.Option(
            help="The simulated players: greedy, soft, noisy, deep, wrong-evaluation, teams, "
            "switch, betrayal or grudges; honest or allied, to count false and true findings.",
            show_default="greedy",
        ),
    ] = None,
    game: Annotated[
        str | None, typer.Option(help="The game to simulate, or that of logs that do not name it.")
    ] = None,
    games: Annotated[
        int | None, typer.Option(min=1, help="Games seen at each simulated table.")
    ] = None,
    trials: Annotated[
        int | None, typer.Option(min=1, help="Tables to simulate. More give narrower intervals.")
    ] = None,
    by: inputs.Player = inputs.By.NAME,
    folds: Annotated[
        int | None, typer.Option(min=2, help="Parts to hold out in turn.", show_default="5")
    ] = None,
    split: Annotated[
        Split,
        typer.Option(
            metavar="random|forward",
            case_sensitive=False,
            help="forward predicts games only from earlier ones.",
        ),
    ] = Split.RANDOM,
    flags: inputs.TableFlags,
    encoding: inputs.Encoding = None,
    strict: inputs.Strict = False,
    seed: options.Seed = 0,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the result: .csv, .json or .txt.")
    ] = None,
    outputs: pictures.Outputs,
    workers: options.Workers,
    cache: options.Cache = None,
    as_json: options.Json = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
) -> None:
    """Run estimators side by side, on your own data or on simulated players."""
    from socialpref import comparison
    from socialpref.comparison.result import check_output
    from socialpref.inference import make_estimator

    if as_json and as_csv:
        raise SpecError("choose one of --json and --csv; --out can save the other")
    estimators = [make_estimator(spec) for spec in estimator or ()]
    if out is not None:
        check_output(out, overwrite=outputs.overwrite)
    wanted = pictures.Pictures(outputs, out)
    if flags.given and not files:
        raise SpecError(f"{flags.given}: only for tables, so name a file")
    source = inputs.Source(files or [], by, game, flags, encoding, strict, workers, cache)

    with (
        source.opened() if files else nullcontext() as data,
        console.progress("Comparing, %", 100) as advance,
    ):
        result = comparison.compare(
            data,
            estimators,
            scenario=scenario,
            game=game,
            games=games,
            trials=trials,
            by="seat" if by == inputs.By.SEAT else "name",
            folds=folds,
            split="forward" if split == Split.FORWARD else "random",
            strict=strict,
            seed=seed,
            cache=cache,
            progress=advance,
            **workers._asdict(),
        )
    if as_json:
        console.show_json(result.to_json())
    else:
        console.show(result.to_csv().rstrip("\n") if as_csv else result.summary())
    if out is not None:
        result.save(out, overwrite=outputs.overwrite)
    if all(row.error for row in result.estimators):
        raise InputError("no estimator could be fitted")
    wanted.save(result, files or ())
