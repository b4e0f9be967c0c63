"""Texts that read the same, though their characters differ."""

import re
import unicodedata
from collections.abc import Sequence

_FULL_WIDTH = {0xFF00 + code - 0x20: code for code in range(0x21, 0x7F)}
_SPACES = dict.fromkeys((0xA0, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000), ord(" "))
# Zero-width spaces, soft hyphens, fillers and marks of direction, none of which spells anything.
_INVISIBLE = re.compile(
    "[\xad\u034f\u061c\u200b\u200e\u200f\u202a-\u202c\u2060-\u206f\u3164\ufeff\uffa0]"
)
_LOOKALIKES = _FULL_WIDTH | _SPACES

# Joiners, variation selectors and tags are invisible too, but can change how their neighbours look.
_MODIFIERS = re.compile(
    "[\u180b-\u180f\u200c\u200d\ufe00-\ufe0f\U000e0020-\U000e007f\U000e0100-\U000e01ef]+"
)
_JOINERS = "\u200c\u200d"
_MODIFIABLE = re.compile(
    "[\u0600-\u0dff\u1000-\u109f\u1780-\u18af"  # Arabic to Sinhala, Myanmar, Khmer and Mongolian
    "\u203c-\u2bff\u3030-\u303d\u3297\u3299\U0001f000-\U0001faff"  # symbols and emoji
    "\u3400-\u9fff\U00020000-\U000323af]"  # Han, whose variants tell Japanese names apart
)
_VIRAMA = 9  # its combining class
_KEYCAP = "\u20e3"


def tidy(text: str) -> str:
    """Give one spelling to texts that read the same, whichever system or keyboard made them."""
    if text.isascii():
        return text.strip()
    visible = _INVISIBLE.sub("", text.translate(_LOOKALIKES))
    return unicodedata.normalize("NFC", _MODIFIERS.sub(_kept_modifiers, visible)).strip()


def _kept_modifiers(found: re.Match[str]) -> str:
    """Keep modifiers only where a script or an emoji is spelled with them."""
    before = found.string[max(found.start() - 1, 0) : found.start()]
    after = found.string[found.end() : found.end() + 1]
    if not (_MODIFIABLE.match(before) or after == _KEYCAP):
        return ""
    can_join = _MODIFIABLE.match(after) or (before and unicodedata.combining(before) == _VIRAMA)
    is_han = before >= "\u3400" and before.isalpha()
    return found[0] if can_join and not is_han else found[0].strip(_JOINERS)


class NameIndex:
    """Finds each name's place in a list, however the name is spelled.

    A saved fit may hold two names that look alike, so the exact spelling is tried first.
    """

    def __init__(self, names: Sequence[str]) -> None:
        exact = {name: place for place, name in enumerate(names)}
        self._places = {tidy(name): place for name, place in exact.items()} | exact

    def get(self, name: str, default: int) -> int:
        place = self._places.get(name)
        return self._places.get(tidy(str(name)), default) if place is None else place
