"""Game logs: reading, writing and replaying them."""

from socialpref.files.places import Place, Skipped
from socialpref.logs.reading import Logs, read_logs
from socialpref.logs.record import GameRecord, Reader
from socialpref.logs.writing import write_logs

__all__ = ["GameRecord", "Logs", "Place", "Reader", "Skipped", "read_logs", "write_logs"]
