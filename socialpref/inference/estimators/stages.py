"""From the keys that estimators share to the stages of a fit."""

from socialpref.base.limits import MAX_DEPTH
from socialpref.base.specs import check_range
from socialpref.inference.fitting.lookahead import LookAhead
from socialpref.inference.fitting.mix import LearnMix, Mix
from socialpref.inference.fitting.reciprocity import LearnReciprocity
from socialpref.inference.fitting.stage import Stage


def stages_for(
    name: str,
    mix: Mix,
    *,
    reciprocity: bool = False,
    depth: int | None = 1,
    solver_searches: bool = False,
) -> list[Stage]:
    """The mix comes first, since favours, harms and searches are all in terms of the scores."""
    check_range(f"{name}: depth", depth, 1, MAX_DEPTH)
    stages: list[Stage] = []
    if mix != "default":
        stages.append(LearnMix(was_asked_for=mix == "learn", depth=depth))
    if reciprocity:
        stages.append(LearnReciprocity())
    if depth and depth > 1 and not solver_searches:
        stages.append(LookAhead(depth))
    return stages
