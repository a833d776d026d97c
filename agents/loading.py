"""Loads an agent from a name, a path or an object."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from cardnight.agents.agent import Agent
from cardnight.agents.bots import Bot
from cardnight.agents.factories import BOT_FILE, MODULE_FACTORY, bot_in, file_named, is_a_module
from cardnight.agents.network import Network
from cardnight.agents.own import OwnAgent, as_agent_if_a_model, has_a_state
from cardnight.agents.program import CMD, Program
from cardnight.agents.roster import ROSTERS
from cardnight.agents.sweeps import SWEEP_FILE
from cardnight.agents.weights_file import PICKLED, WEIGHTS_FILE, Trained, load_weights
from cardnight.envs.engine.game import Game
from cardnight.envs.games import GAMES, Rules
from cardnight.errors import InputError, needing_packages, unknown
from cardnight.storage import typed_path
from cardnight.validation import meant, real_number

CHAMPION, SEARCH = "champion", "search"
_OF_WEIGHTS = (".safetensors", *PICKLED)
SHIPPED_WEIGHTS = Path(__file__).with_name("weights")

OTHER_FORMS = (
    f"a run folder, a weights file, a Python file, a folder with a {BOT_FILE}, cmd:COMMAND, "
    "sb3:PATH or module:factory"
)
SB3 = "sb3:"


def bot_names(game: Game) -> list[str]:
    """The rule bots of a `game`, the weakest first.

    >>> bot_names(crazy_eights_v0.GAME)
    ['random', 'greedy', 'heuristic', 'expert']
    """
    return [rule.__name__ for rule in ROSTERS[game].bots]


def agent_names(game: Game) -> list[str]:
    """Every agent that comes with a `game`, the weakest first.

    >>> agent_names(crazy_eights_v0.GAME)[-2:]
    ['champion', 'search']
    """
    roster = ROSTERS[game]
    return [*bot_names(game), *roster.champions, *([SEARCH] if roster.search else [])]


def load_agent(agent: Any, env: Any, seed: int | None = None) -> Agent:
    """An agent for the game and options of `env`, which may be any env or batch of this package.

    `agent` is a name, a run folder, a weights file, a Python file, a folder with a `bot.py`,
    `"cmd:COMMAND"`, `"module:factory"`, `"module:factory:TEXT"`, `"sb3:PATH"`, a Stable-Baselines3
    model, or an object with an `act` or `act_batch` method. Only `"sb3:PATH"` unpickles a file.
    A `seed` fixes the agent's random choices.

    >>> load_agent("champion", crazy_eights_v0.env(players=3), seed=0)
    <Agent champion>
    """
    rules = Rules.of(env)
    if not isinstance(agent, str | os.PathLike):
        return _adopt(agent, rules, seed)
    name, game = os.fspath(agent), rules.game
    if is_stored(agent):
        return _adopt(_network(name, seed, _stored(name)), rules, None)
    if name.startswith(CMD):
        return Program(name, rules, seed)
    if name.startswith(SB3):
        return _adopt(_saved_model(name, seed), rules, None)
    name = meant(name, agent_names(game)) or name
    if name in bot_names(game):
        return Bot(name, game, seed)
    if name in ROSTERS[game].champions:
        return _network(name, seed, _shipped(game.name))
    if names_a_factory(name):
        own = OwnAgent(name, rules, seed)
        own.name = name_of(name)
        return own
    if name.partition(":")[0] == SEARCH and (search := ROSTERS[game].search):
        return search(name, seed, load_agent(CHAMPION, rules, seed), _seconds_in(name))
    error = unknown(f"{game.title} agent", name, agent_names(game))
    raise InputError(f"{error}; or give {OTHER_FORMS}")


def name_of(agent: str) -> str:
    """An agent's name is as it was typed, except that a folder with a bot goes by its last part."""
    bot = names_a_factory(agent) and bot_in(agent)
    return Path(os.path.abspath(bot)).parent.name if bot else agent  # noqa: PTH100


def names_a_factory(name: str) -> bool:
    """Whether loading it runs a user's own code."""
    if name.startswith(SB3) or _is_built_in(name) or is_stored(name):
        return False
    if name.startswith(CMD) or file_named(name) or bot_in(name):
        return True
    head = name.partition(":")[0]
    return bool(MODULE_FACTORY.fullmatch(name)) and (not _is_built_in(head) or is_a_module(head))


def names_a_saved_agent(name: str) -> bool:
    """Whether there is a file or folder to load, however damaged."""
    return bool(name) and os.path.exists(typed_path(name.removeprefix(SB3)))  # noqa: PTH110


def is_stored(agent: str | os.PathLike[str]) -> bool:
    """Whether `agent` names a run folder or a weights file. A built-in name takes precedence."""
    name = os.fspath(agent)
    if name.startswith(CMD) or file_named(name):
        return False
    if (bot := bot_in(name)) and not bot.with_name(WEIGHTS_FILE).exists():
        return False
    if not isinstance(agent, str):
        return True
    if not agent or _is_built_in(agent):
        return False
    path = typed_path(agent)
    if agent.startswith(SB3) or MODULE_FACTORY.fullmatch(agent):
        return os.path.exists(agent)  # noqa: PTH110  # `Path` raises on an overlong name.
    return path.exists() or path.name != agent or path.suffix.lower() in _OF_WEIGHTS


def _is_built_in(name: str) -> bool:
    return any(name in agent_names(game) for game in GAMES.values())


def rules_of(agent: str | os.PathLike[str]) -> Rules | None:
    """The rules that a saved `agent` was trained under, or `None` if it is not a folder or file.

    >>> rules_of("heuristic") is None
    True
    """
    if is_stored(agent):
        return _stored(os.fspath(agent)).rules
    name = os.fspath(agent)
    return _saved_model(name, 0).rules if name.startswith(SB3) else None


def _stored(name: str) -> Trained:
    path = typed_path(name)
    if bot := bot_in(name):
        raise InputError(f"{path} holds two agents: name {bot} or {path / WEIGHTS_FILE}")
    if (path / SWEEP_FILE).is_file():
        raise InputError(f"{path} is a sweep, and one agent is needed: name one of its runs")
    if path.is_dir() and not (path / WEIGHTS_FILE).exists():
        raise InputError(f"there is no weights file, {WEIGHTS_FILE}, and no {BOT_FILE} in {path}")
    if path.is_file() and path.suffix.lower() not in _OF_WEIGHTS and not _has_a_header(path):
        raise InputError(
            f"{path} is neither a Python file nor a weights file. If it is a program, give the "
            f'command that runs it, such as "cmd:{"node " * (path.suffix == ".js")}{path}"'
        )
    return load_weights(path)


def _has_a_header(weights: Path) -> bool:
    with weights.open("rb") as file:
        return file.read(10)[8:] == b'{"'


def _network(name: str, seed: int | None, trained: Trained) -> Network:
    network = Network(name, trained.rules.game, seed, trained.weights)
    network.trained_under = trained.rules
    return network


def _saved_model(name: str, seed: int | None) -> Any:
    with needing_packages():  # Imported late, since it needs torch.
        from cardnight.integrations import sb3_models

    return sb3_models.load(name, name.removeprefix(SB3), seed)


def _seconds_in(name: str) -> float | None:
    """The budget for a move in a name such as `search:0.1`."""
    if name == SEARCH:
        return None
    given: object = name.partition(":")[2]
    with suppress(ValueError):
        given = float(str(given))
    return real_number("the seconds in search:SECONDS", given, low=0.001, high=3600)


@cache
def _shipped(name: str) -> Trained:
    return load_weights(SHIPPED_WEIGHTS / f"{name}.safetensors")


def _adopt(player: Any, rules: Rules, seed: int | None) -> Agent:
    if player is None:
        raise InputError("None is not an agent")
    name = getattr(player, "name", None) or getattr(player, "__name__", type(player).__name__)
    player = as_agent_if_a_model(str(name), player, seed)
    if not isinstance(player, Agent) or (has_a_state(player) and not player.remembers):
        return OwnAgent(str(name), rules, seed, player)
    player.require_game(rules.game)
    if seed is not None:
        player.reseed(seed)
    return player
