"""The exact chance that an agent makes each move, for the agents that have one."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from cardnight.agents.agent import Agent
from cardnight.agents.bots import RULES, Bot
from cardnight.agents.crazy_eights.search import Search
from cardnight.agents.own import OwnAgent
from cardnight.agents.roster import ROSTERS
from cardnight.envs.compiled.arrays import Array, Floats, Masks
from cardnight.errors import AgentError, InputError, blamed_on

_ASKED_AGAIN = 16  # Of each batch of states, to find out an agent that answers by chance.
_ROUNDING = 1e-4


class Weighing(NamedTuple):
    name: str
    shares: Callable[..., Array]  # From `act_batch`'s arrays to rows in proportion to the chances.


def weighings(agent: Agent) -> list[Weighing]:
    """The agent as it plays, and then by its shares if it is a network that plays its best move."""
    if agent.remembers:
        raise _refusal(agent, "it keeps a state from move to move. Have it read a history instead")
    inner: Any = agent.player if isinstance(agent, OwnAgent) else agent
    if isinstance(inner, Search):
        raise _refusal(agent, "it chooses by random playouts. Try champion, which it starts from")
    if type(inner) is Bot and (tosses := ROSTERS[agent.game].tosses.get(RULES[inner.rule])):
        return [Weighing("coin tosses", partial(inner._narrowed, tosses))]
    played = partial(_repeatable, agent, _one_move)
    if getattr(inner, "has_shares", False):
        shares = Weighing("shares", partial(inner._by_action, inner.shares))
        return (
            [shares]
            if getattr(inner, "samples", False)
            else [Weighing("best move", played), shares]
        )
    if _prefers(inner):
        return [Weighing("preferences", partial(_repeatable, agent, _preferences))]
    return [Weighing("its move", played)]


def _prefers(player: object) -> bool:
    """Whether the player has preferences of its own. `Agent`'s are only a sample of its moves."""
    if not isinstance(player, Agent):
        return hasattr(player, "preferences")
    kind = type(player)
    if hasattr(player, "has_shares"):  # A model with Q-values.
        return False
    return kind.preferences is not Agent.preferences or kind.weigh is not Agent.weigh


def _preferences(agent: Agent, *seen: Array) -> Array:
    with blamed_on(agent.name):
        return agent._all_preferences(*seen)


def _one_move(agent: Agent, views: Floats, masks: Masks, *histories: Array) -> Array:
    with blamed_on(agent.name):
        moves = agent.game.checked_actions(agent.act_batch(views, masks, *histories), len(masks))
    return np.asarray(np.arange(masks.shape[1]) == moves[:, None])


def _repeatable(agent: Agent, ask: Callable[..., Array], *seen: Array) -> Array:
    shares, masks = ask(agent, *(each.copy() for each in seen)), seen[1]
    if (shares < 0).any() or not np.allclose((shares * masks).sum(axis=1), 1, atol=_ROUNDING):
        raise AgentError(f"{agent.name} chose an illegal move, or gave a move a negative share")
    again = ask(agent, *(each[:_ASKED_AGAIN] for each in seen))
    if not np.allclose(again, shares[:_ASKED_AGAIN], atol=_ROUNDING):
        raise _refusal(
            agent,
            "it gave two different answers to one observation. Give it a preferences method "
            "that returns the exact chance of each move",
        )
    return shares


def _refusal(agent: Agent, why: str) -> InputError:
    return InputError(f"{agent.name} cannot be weighed exactly: {why}")
