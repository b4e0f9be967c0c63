"""OpenSpiel's games in our contract, its bots as our agents, and our agents as its bots."""

from socialpref.base.errors import needs_extra

with needs_extra("openspiel", "OpenSpiel"):
    from socialpref.openspiel.bots import AgentBot, OpenSpielAgent
    from socialpref.openspiel.game import OpenSpielGame

__all__ = ["AgentBot", "OpenSpielAgent", "OpenSpielGame"]
