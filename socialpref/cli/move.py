"""``socialpref move``: analyse a position."""

from typing import Annotated

import typer

from socialpref.cli import console, options
from socialpref.cli.position import DealSeed, Moves, Setup, position


def move(
    game: options.Game,
    agent: Annotated[str, typer.Option(help="The agent, such as sos:depth=3.")] = "maxn",
    moves: Moves = "",
    setup: Setup = None,
    seed: DealSeed = 0,
    as_json: options.Json = False,
) -> None:
    """Find an agent's move in a position, and the scores that it expects."""
    from socialpref.agents import make_agent

    player = make_agent(agent)
    state = position(game, moves, setup, seed)
    found = player.analyse(state)
    if as_json:
        console.show_json(vars(found))
        return
    counts = {"depth": found.depth, "nodes": found.nodes, **found.statistics}
    console.show(f"{state}\n")
    console.show(f"move: {found.move}")
    console.show(f"value: {' '.join(f'{score:g}' for score in found.value)}")
    console.show("\n".join(f"{name}: {count:,}" for name, count in counts.items()))
