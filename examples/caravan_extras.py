"""An evaluation and an agent of one's own. Both work on any game."""


def lead(state):
    """Each score, less the mean of them all."""
    scores = state.scores()
    return scores - scores.mean()


class Leveller:
    """Makes the move that leaves the scores closest together."""

    def choose(self, state):
        moves, scores = state.options()
        return moves[scores.std(axis=1).argmin()]
