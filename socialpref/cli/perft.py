"""``socialpref perft``: count move sequences."""

from typing import Annotated

import typer

from socialpref.cli import console, options
from socialpref.cli.position import DealSeed, Moves, Setup, position


def perft(
    game: options.Game,
    depth: Annotated[int, typer.Option(help="Moves in each sequence.")],
    moves: Moves = "",
    setup: Setup = None,
    seed: DealSeed = 0,
    as_json: options.Json = False,
) -> None:
    """Count the sequences of legal moves of a given length, to check a game's rules."""
    from socialpref.base.limits import MAX_DEPTH
    from socialpref.base.specs import check_range
    from socialpref.rules.perft import perft as count_from

    check_range("--depth", depth, 0, MAX_DEPTH)
    state = position(game, moves, setup, seed)
    first_moves = state.moves()
    count = int(depth == 0)
    with console.progress("Counting", len(first_moves)) as advance:
        for move in first_moves if depth else ():
            count += count_from(state.play(move), depth - 1)
            advance(1)
    if as_json:
        console.show_json({"count": count, "depth": depth})
    else:
        console.show(str(count))
