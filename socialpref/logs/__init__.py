"""Game logs: reading, writing and replaying them."""

from socialpref.logs.reading import Logs, read_logs
from socialpref.logs.record import GameRecord, Place, Reader, Skipped
from socialpref.logs.writing import write_logs

__all__ = ["GameRecord", "Logs", "Place", "Reader", "Skipped", "read_logs", "write_logs"]
