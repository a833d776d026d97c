"""The agents, which pick moves: rule bots, trained networks and search."""

from cardnight.agents.agent import Agent
from cardnight.agents.loading import agent_names, bot_names, load_agent, rules_of
from cardnight.agents.weights_file import find_runs
from cardnight.agents.worlds import sample_worlds

__all__ = [
    "Agent",
    "agent_names",
    "bot_names",
    "find_runs",
    "load_agent",
    "rules_of",
    "sample_worlds",
]
