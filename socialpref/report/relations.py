"""A fit's findings, arranged and worded for pages."""

from collections.abc import Iterable, Sequence

from socialpref.display.order import in_natural_order
from socialpref.display.wording import counted, some
from socialpref.inference.results.findings import Finding


def by_pair(findings: Iterable[Finding]) -> list[list[Finding]]:
    """The one or two findings of each pair: flagged pairs first, and else in the order given."""
    pairs: dict[frozenset[str], list[Finding]] = {}
    for finding in findings:
        pairs.setdefault(frozenset((finding.player, finding.toward)), []).append(finding)
    return sorted(pairs.values(), key=lambda ways: not is_flagged(ways))


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for ways in by_pair(findings) for finding in ways]


def is_flagged(ways: Sequence[Finding]) -> bool:
    """Whether a pair's members favour each other."""
    favours = {finding[:2] for finding in ways if finding.kind == "favours"}
    return any(way[::-1] in favours for way in favours)


def verdict(ways: Sequence[Finding]) -> str:
    """What was found of one pair."""
    if is_flagged(ways) and ways[1:]:
        return f"{some(in_natural_order(ways[0][:2]))} favour each other"
    return ", and ".join(way.claim for way in ways)


def pair_title(one: str, other: str) -> str:
    return f"Copies of {one}" if one == other else f"{one} and {other}"


def tally(pairs: Sequence[Sequence[Finding]]) -> str:
    flagged = sum(map(is_flagged, pairs))
    rest = f", and {counted(len(pairs) - flagged, 'other pair')} with a finding"
    return counted(flagged, "flagged pair") + (rest if len(pairs) > flagged else "")
