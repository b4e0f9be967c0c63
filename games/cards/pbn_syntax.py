"""The syntax of Portable Bridge Notation: from lines to tags, and from tags to games."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from socialpref.base.errors import quote

from .boards import MAX_ENTRIES

NAME_TAGS = ("north", "east", "south", "west")
LABEL_TAGS = ("event", "date", "board", "room", "result")
SKIPPED_CALL, LEAD_OUT_OF_TURN = "^S", "^L"

_SECTIONS = ("auction", "play")
_VITAL_TAGS = {*NAME_TAGS, *_SECTIONS, "deal", "contract", "declarer"}
_EMPTY, _DATA, _FAULT, _OTHER = "empty", "data", "fault", "other"

_PLAIN_LINE = re.compile(r'\[(\w++) "([^"]*+)"\]\s*+|(\w[\w\s-]*+|[*-][\s-]*+)')
_PIECE = re.compile(
    r"""\[\s*+(?P<tag>\w++)\s*+(?:["“](?P<value>.*?)["”]\s*+|(?P<bare>[^"“”[\]]*+))\]
    |(?P<damaged>\[.*)
    |\{[^}]*+\}|(?P<unclosed>\{.*)|;.*
    |(?P<data>(?:[^[{;"]++|"[^"]*+"?)++)""",
    re.VERBOSE | re.DOTALL,
)
_START_OF_TAG = re.compile(r'\[\s*+(?:\w++\s*+(?:"[^"]*+"\s*+)?)?')
_WHOLE_TAG = re.compile(r'\[\s*+\w++\s*+"[^"]*+"\s*+\]')
_ESCAPE = re.compile(r'\\(["\\])')
# Notes, annotations, marks that leave the order of turns alone, and the end-of-file mark of DOS.
_ANNOTATION = re.compile(r"=\d++=|\$\d++|[!?\x1a]++|\^(?![SL])[A-Z]", re.IGNORECASE)
_SELF_TERMINATING = re.compile(r"\^[SL]|[*+]", re.IGNORECASE)


@dataclass
class Block:
    """One game's tags, and the entries that follow ``Auction`` and ``Play``."""

    line: int
    tags: dict[str, str] = field(default_factory=dict)
    entries: dict[str, list[str]] = field(default_factory=dict)
    fault: str | None = None

    def section(self, name: str) -> list[str]:
        return self.entries.get(name, [])

    def absorb(self, repeats: "Block | None") -> "Block":
        """A tag that has occurred is ignored. So are its entries, unless the first had none."""
        if repeats:
            self.tags = repeats.tags | self.tags
            for name, entries in repeats.entries.items():
                if not self.section(name):
                    self.tags[name], self.entries[name] = repeats.tags[name], entries
            self.fault = self.fault or repeats.fault
        return self


def blocks(lines: Iterable[str]) -> Iterator[Block]:
    """An empty line ends a game, but files that were joined may lack it.

    So the tags from a repeated one on are held, until a ``Deal`` or a ``Play`` shows whether they
    begin another game.
    """
    block = held = section = None
    for number, kind, text in _pieces(lines):
        if kind == _DATA:
            if section is not None and len(section) <= MAX_ENTRIES:
                section += text.split()
            continue
        section = None
        if kind == _EMPTY:
            if block:
                yield block.absorb(held)
            block = held = None
            continue
        block = block or Block(number)
        if kind == _OTHER:
            continue
        if held or (kind in block.tags and "deal" in block.tags):
            held = held or Block(number)
            section = _add(held, kind, text)
            if kind in ("deal", "play"):
                if _is_another_game(held, block):
                    yield block
                    block = held
                else:
                    block.absorb(held)
                held = None
        else:
            section = _add(block, kind, text)
    if block:
        yield block.absorb(held)


def _add(block: Block, kind: str, text: str) -> list[str] | None:
    """Note a tag, unless it has occurred. Returns the list for any entries that follow it."""
    if kind == _FAULT:
        block.fault = block.fault or text
    elif kind in _SECTIONS and not block.section(kind):
        block.tags[kind] = text.strip()
        return block.entries.setdefault(kind, [])
    elif kind not in block.tags:
        block.tags[kind] = _ESCAPE.sub(r"\1", text.strip()) if "\\" in text else text.strip()
    return None


def _is_another_game(held: Block, block: Block) -> bool:
    is_new_deal = held.tags.get("deal") not in (None, block.tags["deal"])
    if block.section("play"):
        return is_new_deal or not held.tags.keys() <= {"deal", *_SECTIONS}
    return is_new_deal and len(held.tags) > 1


def _pieces(lines: Iterable[str]) -> Iterator[tuple[int, str, str]]:
    """The file without its comments, as (line, kind, text). A tag's kind is its name, if used."""
    comment_start = tag_start = 0
    unfinished = ""
    for number, line in enumerate(lines, 1):
        if unfinished:  # A tag may break between its tokens.
            joined, start, unfinished = f"{unfinished} {line}", unfinished, ""
            if line.strip() and (_WHOLE_TAG.match(joined) or _START_OF_TAG.fullmatch(joined)):
                line = joined
            else:
                yield tag_start, *_damaged(start, tag_start)
        if comment_start:
            _, closed, line = line.partition("}")
            comment_start = 0 if closed else comment_start
        elif plain := _PLAIN_LINE.fullmatch(line):  # One tag, or only data: nearly every line.
            tag, value, data = plain.groups()
            yield (number, _DATA, data) if data else (number, _kind(tag), value)
            continue
        elif not line.strip():
            yield number, _EMPTY, ""
        elif line.startswith("%"):
            continue
        for piece in _PIECE.finditer(line):
            if piece["tag"]:
                yield number, _kind(piece["tag"]), piece["value"] or piece["bare"] or ""
            elif piece["data"]:
                yield number, _DATA, _tokens(piece["data"])
            elif piece["unclosed"]:
                comment_start = number
            elif piece["damaged"] and _START_OF_TAG.fullmatch(piece["damaged"]):
                tag_start, unfinished = number, piece["damaged"].strip()
            elif piece["damaged"]:
                yield number, *_damaged(piece["damaged"].strip(), number)
    if unfinished:
        yield tag_start, *_damaged(unfinished, tag_start)
    if comment_start:
        yield comment_start, _FAULT, f"the comment on line {comment_start} is never closed"


def _tokens(data: str) -> str:
    return _SELF_TERMINATING.sub(lambda mark: f" {mark[0].upper()} ", _ANNOTATION.sub(" ", data))


@lru_cache(maxsize=256)
def _kind(tag: str) -> str:
    return tag.lower() if tag.lower() in {*_VITAL_TAGS, *LABEL_TAGS} else _OTHER


def _damaged(text: str, line: int) -> tuple[str, str]:
    """A damaged tag spoils its game only if the play depends on it. A label is just unknown."""
    kind = _kind(re.split(r"\W", text[1:].lstrip(), maxsplit=1)[0])
    if kind in _VITAL_TAGS:
        return _FAULT, f'{quote(text)} on line {line} should read [Tag "value"]'
    return kind, ""
