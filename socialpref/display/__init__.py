"""Showing plain figures: in words, in text tables and as HTML for notebooks."""
