"""Whatever picks a move: rule bots, trained networks and search."""

from cardnight.agents.agent import Agent
from cardnight.agents.loading import agent_names, bot_names, load_agent

__all__ = ["Agent", "agent_names", "bot_names", "load_agent"]
