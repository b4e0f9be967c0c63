"""Pages and plots of fits, comparisons, tournaments and experiments."""

from socialpref.report.evidence import explain
from socialpref.report.exhibits import Evidence
from socialpref.report.output import draw, save_plot, save_report
from socialpref.report.position import draw_game

__all__ = ["Evidence", "draw", "draw_game", "explain", "save_plot", "save_report"]
