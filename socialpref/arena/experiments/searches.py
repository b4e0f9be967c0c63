"""Every search against the others, with the same work for each move."""

from collections.abc import Iterator

from socialpref.arena.experiments.lab import ExperimentResult, Lab, WinRate
from socialpref.rules import Game, make_game

_GAMES_EACH = 200
_QUICK_SHARE = 20
# A game, and the nodes for a move in it. Hands are open, so that exact searches may enter.
ARENAS = {
    "quoridor": ("quoridor:evaluation=lead", 20_000),
    "chinese-checkers": ("chinese-checkers:pieces=6,evaluation=distance,max_moves=300", 10_000),
    "hearts": ("hearts:hands=open,evaluation=banked,passing=none", 10_000),
    "spades": ("spades:players=3,cards=10,hands=open,evaluation=banked,objective=points", 10_000),
    "bridge": ("bridge:hands=open,evaluation=banked", 10_000),
    "pig": ("pig:target=50", 2_000),
}
_SEARCHES = {
    "maxn": "maxn:",
    "paranoid": "paranoid:",
    "sos": "sos:belief=bayes,",
    "brs": "brs:",
    "brs+": "brs:plus=true,",
    "mp-mix": "mp-mix:",
    "soft-maxn": "soft-maxn:belief=bayes,types=4,",
    "prob-maxn": "prob-maxn:belief=bayes,types=4,",
    "mcts": "mcts:",
    "planner": "planner:belief=bayes,",
}


def run(lab: Lab) -> ExperimentResult:
    rows = [row for name in ARENAS if lab.wants(name) for row in _league(lab, name)]
    notes = [
        "Each round draws its table from all the searches, and plays one deal in every rotation.",
        "Every search is selfish itself. Those with a belief learn it with bayes, within the game.",
        "A node is a position scored, or a move simulated: "
        + ", ".join(f"{nodes:,} a move in {name}" for name, (_, nodes) in ARENAS.items())
        + ". Equal nodes are not equal time.",
        "Both partners win at bridge, so half of the seats do.",
    ]
    return ExperimentResult("searches", "The searches against each other", rows, notes)


def _league(lab: Lab, name: str) -> Iterator[WinRate]:
    spec, nodes = ARENAS[name]
    game = make_game(spec)
    nodes //= _QUICK_SHARE if lab.quick else 1
    agents = [
        f"{start}nodes={nodes},name={label}"
        for label, start in _SEARCHES.items()
        if _suits(label, game)
    ]
    games = lab.size(_GAMES_EACH * len(agents) // game.players, quick=2 * game.players)
    standings = lab.play(name, game, agents, games).standings
    for standing in sorted((row for row in standings if row.games), key=lambda row: -row.rate):
        yield WinRate.of(name, standing.agent, standing)


def _suits(search: str, game: Game) -> bool:
    return search != "brs" or bool(game.kernels.give_turn)
