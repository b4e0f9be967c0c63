"""Names that programs import from ``socialpref.arena``, though they live elsewhere."""

from socialpref.comparison import Comparison, compare

__all__ = ["Comparison", "compare"]
