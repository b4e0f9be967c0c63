"""Agents: a search, a row that says what they want, and a belief about the other players."""

from socialpref.agents.base import Agent
from socialpref.agents.registry import make_agent
from socialpref.agents.search import Search, Viewpoint

__all__ = ["Agent", "Search", "Viewpoint", "make_agent"]
