"""Game-tree searches, one to a file. Agents are the public way to run them."""

from socialpref.search.result import SearchResult

__all__ = ["SearchResult"]
