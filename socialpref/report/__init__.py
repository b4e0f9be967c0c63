"""Pages and plots of fits, comparisons, tournaments and experiments."""

from socialpref.report.evidence import explain
from socialpref.report.exhibits import Evidence
from socialpref.report.output import draw, save_plot, save_report

__all__ = ["Evidence", "draw", "explain", "save_plot", "save_report"]
