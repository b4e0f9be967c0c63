"""Game logs: reading, writing and replaying them."""

from socialpref.logs.record import GameRecord, Place, Reader, Skipped

__all__ = ["GameRecord", "Place", "Reader", "Skipped"]
