"""From a name, a path or an object to an agent."""

import os
import re
from typing import Any

from cardnight.agents.agent import Agent
from cardnight.agents.bots import Bot
from cardnight.agents.own import OwnAgent
from cardnight.agents.roster import ROSTERS
from cardnight.envs.game import Game, Rules
from cardnight.errors import InputError, unknown

_FACTORY = re.compile(r"[\w.]+:[^\W\d]\w*")


def bot_names(game: Game) -> list[str]:
    return [rule.__name__ for rule in ROSTERS[game].bots]


def agent_names(game: Game) -> list[str]:
    """Every agent that comes with the package, the weakest first."""
    return bot_names(game)


def load_agent(agent: Any, env: Any, seed: int | None = None) -> Agent:
    """An agent for the game and options of `env`, which may be any env or batch of this package.

    `agent` is a name, a run folder, a weights file, `"module:factory"`, or an object with an
    `act` or `act_batch` method. No file is ever unpickled.
    """
    rules = Rules.of(env)
    if not isinstance(agent, str | os.PathLike):
        return _adopt(agent, rules, seed)
    name, game = os.fspath(agent), rules.game
    for rule in ROSTERS[game].bots:
        if name == rule.__name__:
            return Bot(name, game, seed, rule)
    if _FACTORY.fullmatch(name):
        return OwnAgent(name, rules, seed)
    raise unknown(f"{game.title} agent", name, agent_names(game))


def _adopt(player: Any, rules: Rules, seed: int | None) -> Agent:
    if player is None:
        raise InputError("None is not an agent")
    if not isinstance(player, Agent):
        name = getattr(player, "name", None) or getattr(player, "__name__", type(player).__name__)
        return OwnAgent(str(name), rules, seed, player)
    if player.game is not rules.game:
        raise InputError(f"{player.name} plays {player.game.title}, not {rules.game.title}")
    if seed is not None:
        player.reseed(seed)
    return player
