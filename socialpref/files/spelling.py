"""Texts that read the same, though their characters differ."""

import unicodedata

# Full-width letters and digits, and the spaces that look like any other.
_LOOKALIKES = {0xFF00 + code - 0x20: code for code in range(0x21, 0x7F)} | dict.fromkeys(
    (0xA0, 0x2007, 0x202F, 0x3000), ord(" ")
)


def tidy(text: str) -> str:
    """One spelling for texts that read the same, whichever system or keyboard they came from."""
    return text if text.isascii() else unicodedata.normalize("NFC", text.translate(_LOOKALIKES))
