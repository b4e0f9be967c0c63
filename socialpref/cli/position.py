"""The position that ``move`` and ``perft`` start from."""

import re
from typing import TYPE_CHECKING, Annotated, Any

import typer

from socialpref.base.errors import InputError

if TYPE_CHECKING:
    from socialpref.rules import State

Moves = Annotated[str, typer.Option(help='The moves made so far: "e2 b5 e3h".')]
Setup = Annotated[
    str | None, typer.Option(help="The deal, as a log holds it: JSON, or a JSON file.")
]
DealSeed = Annotated[int, typer.Option(min=0, help="Draws the deal, if none is given.")]

_JSON = re.compile(r'[{["]|(-?[\d.]+|true|false|null)$')  # Anything else is a file's name.


def position(game: str, moves: str, setup: str | None, seed: int) -> "State":
    from socialpref.logs.notation import split_moves
    from socialpref.rules import make_game

    state = make_game(game).start(None if setup is None else _read_setup(setup), seed=seed)
    for number, made in enumerate(split_moves(moves), start=1):
        try:
            state = state.play(made)
        except InputError as error:
            raise InputError(f"move {number}: {error}") from None
    return state


def _read_setup(text: str) -> Any:
    from socialpref.files import parse_json, read_json

    try:
        setup = parse_json(text) if _JSON.match(text.strip()) else read_json(text)
    except InputError as error:
        raise InputError(f"--setup: {error}") from None
    if setup is None:
        raise InputError("--setup is null; leave it out to draw a deal")
    return setup
