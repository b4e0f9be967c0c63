"""Matches between agents, and experiments."""

from lazy_loader import attach_stub

# The names in __init__.pyi are imported on first use, so that a match loads no scikit-learn.
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
