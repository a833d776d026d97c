"""OpenSpiel's bots and policies as agents. Importing this registers both games with OpenSpiel."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cardnight.envs.compiled.arrays import Array
from cardnight.envs.engine import events
from cardnight.envs.engine.history import COLUMNS, MAX_HISTORY
from cardnight.errors import InputError, needing_packages
from cardnight.validation import whole_number

with needing_packages("openspiel"):
    import pyspiel
    from open_spiel.python.algorithms import ismcts as spiel_ismcts
    from open_spiel.python.algorithms.mcts import RandomRolloutEvaluator

from cardnight.integrations.spiel_game import SpielGame, SpielState, load_game, most_events

__all__ = ["BotAgent", "PolicyAgent", "ismcts", "load_game"]


class _SpielAgent:
    def __init__(self, game: SpielGame, seed: int | None) -> None:
        self._game, self._generator = game, np.random.default_rng(seed)
        self.history = min(most_events(game.rules), MAX_HISTORY)

    def _state(self, observation: Mapping[str, Any]) -> SpielState:
        """A determinization with the observer's true seat and past, if its history has them."""
        rows = np.reshape(observation.get("history", ()), (-1, COLUMNS))
        told, players = rows[rows[:, 0] != 0].tolist(), self._game.num_players()
        is_whole = bool(told) and told[0][0] == events.ROUND + 1
        seat = players - told[0][1] if is_whole else 0  # The last seat deals first.
        state = self._game.imagine(observation, seat, int(self._generator.integers(2**63)))
        state.log = tuple(events.packed_from(row, seat, players) for row in told)
        return state


class BotAgent(_SpielAgent):
    """Wraps an OpenSpiel `bot` for `game` as an agent. `seed` fixes the states that the bot gets.

    Each is a determinization of the observation, so no hidden card leaks. Its information state is
    the true one, if the observation has the history of the whole game.

    >>> game = load_game(crazy_eights_v0.env())
    >>> agent = BotAgent(game, pyspiel.make_uniform_random_bot(0, 1))
    """

    slow, needs_history = True, False

    def __init__(self, game: SpielGame, bot: Any, seed: int | None = None) -> None:
        super().__init__(game, seed)
        self._bot = bot

    def act(self, observation: Mapping[str, Any]) -> int:
        """The bot's move for an `observation`.

        >>> env = crazy_eights_v0.env()
        >>> env.reset()
        >>> env.step(agent.act(env.last()[0]))
        """
        state, bot = self._state(observation), self._bot
        # A bot that was made for one player fails as any other. A C++ bot does not say for which.
        if hasattr(bot, "player_id") or type(bot) is pyspiel.Bot:
            state.first_seat = state.current_player() - getattr(bot, "player_id", int)()
        return int(bot.step(state))


class PolicyAgent(_SpielAgent):
    """Wraps an OpenSpiel `policy` for `game` as an agent, whose moves it samples with `seed`.

    >>> env = crazy_eights_v0.env(**crazy_eights_v0.RULE_SETS["tiny"], history=48)
    >>> game = load_game(env)
    >>> agent = PolicyAgent(game, pyspiel.UniformRandomPolicy(game))
    """

    def __init__(self, game: SpielGame, policy: Any, seed: int | None = None) -> None:
        super().__init__(game, seed)
        self._policy = policy

    def preferences(self, observation: Mapping[str, Any]) -> Array:
        """The policy's probability of each action, for an `observation` with a history.

        >>> env.reset()
        >>> shares = agent.preferences(env.last()[0])
        """
        if len(observation.get("history", ())) < self.history:
            raise InputError(f"a policy reads a history: give it one of history={self.history}")
        chances = self._policy.action_probabilities(self._state(observation))
        return np.bincount([*chances], [*chances.values()], self._game.num_distinct_actions())

    def act(self, observation: Mapping[str, Any]) -> int:
        """A move sampled from the policy, for an `observation` with a history.

        >>> env.step(agent.act(env.last()[0]))
        """
        shares = self.preferences(observation)
        return int(self._generator.choice(len(shares), p=shares / shares.sum()))


def ismcts(env: Any, simulations: str | int = 100, seed: int | None = None) -> BotAgent:
    """OpenSpiel's ISMCTS as an agent for `env`: `simulations` random playouts a move, from `seed`.

    >>> agent = ismcts(crazy_eights_v0.env(), 20, seed=0)
    """
    count = int(simulations) if str(simulations).isdecimal() else simulations
    game, chance = load_game(env), np.random.RandomState(seed)
    evaluator = RandomRolloutEvaluator(1, chance)
    count = whole_number("the number of simulations", count, 2, 1_000_000)
    bot = spiel_ismcts.ISMCTSBot(game, evaluator, 2**0.5, count, random_state=chance)
    bot.set_resampler(lambda state, player: state.resample_from_infostate(player, chance.rand))
    agent = BotAgent(game, bot, seed)
    agent.history = 0  # It looks only ahead, and past events would slow its search.
    return agent
