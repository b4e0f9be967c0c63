"""Work out how much each player cares about the others' scores, and play better for it."""

from lazy_loader import attach_stub

# The names in __init__.pyi are imported on first use, so that `--help` loads no numba.
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
