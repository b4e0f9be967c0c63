"""``socialpref design``: what an experiment's menus identify, and its power for N people."""

from typing import Annotated

import typer

from socialpref.base.errors import SpecError, quote
from socialpref.cli import console, inputs, options
from socialpref.files import json_line


def design(
    *,
    file: Annotated[str, typer.Argument(help="The menus that one person faces, without answers.")],
    estimator: Annotated[str, typer.Option(help="The planned logit.")] = "logit",
    assume: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="True parameters: alpha=0.5,beta=0.3,sigma=1."),
    ] = None,
    spread: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=SD", help="How much they differ between people."),
    ] = None,
    people: Annotated[str, typer.Option(metavar="N,N", help="Sizes of study to try.")] = "50",
    test: inputs.Tests = None,
    trials: Annotated[int, typer.Option(min=1, help="Simulated studies of each size.")] = 200,
    seed: Annotated[int, typer.Option(min=0, help="For the simulated people.")] = 0,
    flags: inputs.TableFlags,
    encoding: inputs.Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Before collecting data, see what an experiment identifies, and how many people it needs."""
    from socialpref.inference import check_design

    if not all(each.strip().isdecimal() for each in people.split(",")):
        raise SpecError(f"--people takes whole numbers such as 50,100; not {quote(people)}")
    keywords = flags.keywords()
    if keywords.pop("votes"):
        raise SpecError("--votes reads votes that were cast, so it does not go with design")
    sizes = [*map(int, people.split(","))]
    with console.progress("Simulating studies", trials * len(sizes)) as advance:
        check = check_design(
            file,
            estimator,
            assume=_numbers("--assume", assume),
            spread=_numbers("--spread", spread),
            people=sizes,
            tests=test or (),
            trials=trials,
            seed=seed,
            progress=advance,
            encoding=encoding,
            **keywords,
        )
    if as_json:
        console.write(json_line(check.to_json()))
    else:
        console.show(check.summary())


def _numbers(flag: str, given: list[str] | None) -> dict[str, float]:
    numbers = {}
    for item in filter(None, ",".join(given or ()).split(",")):
        name, _, value = item.rpartition("=")
        try:
            numbers[name.strip()] = float(value)
        except ValueError:
            raise SpecError(f"{flag} takes pairs such as alpha=0.5, not {quote(item)}") from None
    return numbers
