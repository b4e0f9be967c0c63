"""How often one player does something to another, beside how often they do it to everyone else."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator

from socialpref.base.arrays import Ints
from socialpref.inference.data.choices import Choices


def spot_rows(choices: Choices, decisions: Ints, toward: int) -> Iterator[list[str]]:
    """Yield a row for each deed that the game counts in some decisions of one player.

    The rate against the others is weighted to the kinds of spot that came up against this rival.
    """
    if choices.is_table or not len(decisions) or not _counts_spots(choices, decisions[0]):
        return
    # By deed, then by whether it was toward this rival: the spots of each kind, and those taken.
    counts: dict[str, dict[bool, tuple[Counter[Hashable], Counter[Hashable]]]]
    counts = defaultdict(lambda: {each: (Counter(), Counter()) for each in (True, False)})
    parties, codes = choices.parties[decisions], choices.code[decisions].tolist()
    for state, code, seated in zip(choices.states(decisions), codes, parties, strict=True):
        for spot in state.game._spots(state, code):
            offered, done = counts[spot.deed][toward in seated[[*spot.rivals]]]
            offered[spot.kind] += 1
            done[spot.kind] += spot.is_done
    player, rival = choices.players[choices.player[decisions[0]]], choices.players[toward]
    for deed, by_target in sorted(counts.items()):
        (offered, done), (usual_offered, usual_done) = by_target[True], by_target[False]
        if not offered:
            continue
        alike = {kind: offered[kind] for kind in offered if usual_offered[kind]}
        expected = sum(n * usual_done[kind] / usual_offered[kind] for kind, n in alike.items())
        spots = sum(usual_offered[kind] for kind in alike)
        yield [
            f"{player} {deed.format(rival)}",
            f"{done.total() / offered.total():.0%} ({done.total():,} of {offered.total():,})",
            f"{expected / sum(alike.values()):.0%} (of {spots:,})" if alike else "no like spot",
        ]


def _counts_spots(choices: Choices, decision: int) -> bool:
    """Every decision that touches a rival has a spot, in a game that counts any."""
    state = choices.state(decision)
    return any(state.game._spots(state, int(choices.code[decision])))
