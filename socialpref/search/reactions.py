"""How a player's weights follow what the others do to them. Play-outs and inference share this.

A move is a *favour* to a player if it leaves them better off than the mover's average legal move
would, and a *harm* if worse. The mover's *standing* with that player starts at 0. A harm takes it
some share of the way to −1, a favour to 1, and any other move back to 0: these are the three
*rates*. The player's weight on the mover is a fixed part, plus a *strength* times the standing.
"""

from typing import Any

from socialpref.rules.jit import helper

HARM, NEUTRAL, FAVOUR = RATES = range(3)
_ROUNDING = 1e-9


@helper
def deed(after: Any, usual: Any) -> Any:
    """−1, 0 or 1, from a score after the move and its mean over the options. Also for arrays."""
    rounding = _ROUNDING * (abs(after) + abs(usual))
    return 1 * (after - usual > rounding) - 1 * (usual - after > rounding)


@helper
def standing_after(standing: Any, done: int, rates: Any) -> Any:
    """``rates`` is indexed first by the kind of deed."""
    return standing + rates[NEUTRAL + done] * (done - standing)
