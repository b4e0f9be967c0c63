"""Agents: a search, and a belief about the other players."""

from socialpref.agents.base import Agent
from socialpref.agents.registry import make_agent

__all__ = ["Agent", "make_agent"]
