"""Both games in OpenSpiel, and its bots as agents. Importing this registers the games."""

from collections.abc import Callable, Mapping
from functools import cache, partialmethod
from typing import Any

import numpy as np

from cardnight.agents.roster import ROSTERS
from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.arrays import Array
from cardnight.envs.engine import events
from cardnight.envs.engine.episode import PLAYING
from cardnight.envs.engine.game import Game
from cardnight.envs.engine.kernels import ILLEGAL, PAID
from cardnight.envs.engine.seeds import Purpose
from cardnight.envs.engine.tables import Tables
from cardnight.envs.games import GAMES, Rules
from cardnight.envs.in_words import text
from cardnight.validation import whole_number

try:
    import pyspiel
    from open_spiel.python.algorithms import ismcts as spiel_ismcts
    from open_spiel.python.algorithms.mcts import RandomRolloutEvaluator
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f'{error}. This needs OpenSpiel: pip install ".[openspiel]" in the checkout',
        name=error.name,
    ) from error

__all__ = ["BotAgent", "ismcts", "load_game"]

# A game begins with a chance node for each byte of the seed that fixes all its shuffles.
_SEED_BYTES = 6
_ANY_BYTE = [(byte, 1 / 256) for byte in range(256)]
_MOST_POINTS_REWARD = 10_000.0


def _short_name(game: Game) -> str:
    return f"cardnight_{game.name.replace('-', '_')}"


def _parameters(game: Game, values: Mapping[str, Any]) -> dict[str, Any]:
    """OpenSpiel's parameters have no sets or `None`: each special rule is a flag, and 0 is None.

    In a game's name, OpenSpiel splits at "=" and takes digits for a number. So powers are written
    as "Q:skip", and text that is all digits ends in a space.
    """
    parameters: dict[str, Any] = {}
    for name, spec in game.options.specs().items():
        value = values[name]
        if spec.kind is set:
            parameters |= {name: False, **{choice: choice in value for choice in spec.choices}}
        elif spec.kind is dict:
            parameters[name] = " ".join(f"{key}:{each}" for key, each in value.items()) or "none"
        else:
            padded = f"{value} " if spec.kind is str and value.isdigit() else value
            parameters[name] = 0 if value is None else padded
    return parameters


def _rules(game: Game, parameters: Mapping[str, Any]) -> Rules:
    values = {}
    for name, spec in game.options.specs().items():
        value = parameters[name]
        if spec.kind is set:
            value = value or [choice for choice in spec.choices if parameters[choice]]
        values[name] = None if value == 0 and spec.needs and spec.kind is int else value
    return Rules(game, game.options_from(values))


def _defaults(game: Game) -> dict[str, Any]:
    return _parameters(game, vars(game.options()))


def _game_type(game: Game) -> Any:
    kind, players = pyspiel.GameType, game.options.specs()["players"]
    return kind(
        short_name=_short_name(game),
        long_name=f"cardnight {game.title}",
        dynamics=kind.Dynamics.SEQUENTIAL,
        chance_mode=kind.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kind.Information.IMPERFECT_INFORMATION,
        utility=kind.Utility.ZERO_SUM,
        reward_model=kind.RewardModel.TERMINAL,
        max_num_players=int(players.high),
        min_num_players=int(players.low),
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=_defaults(game),
    )


class SpielGame(pyspiel.Game):  # type: ignore[misc]
    def __init__(self, game: Game, parameters: Mapping[str, Any] | None = None) -> None:
        self.rules = _rules(game, _defaults(game) | dict(parameters or {}))
        options = self.rules.options
        most = _MOST_POINTS_REWARD if getattr(options, "reward", "") == "points" else 1.0
        rounds = options.players * getattr(options, "points_to_win", 0) or 1
        info = pyspiel.GameInfo(
            num_distinct_actions=game.actions,
            max_chance_outcomes=len(_ANY_BYTE),
            num_players=options.players,
            min_utility=-most,
            max_utility=most,
            utility_sum=0.0,
            max_game_length=min(options.max_steps * rounds, 2**29),
        )
        plain, specs = _parameters(game, vars(options)), game.options.specs()
        given = {
            name: plain[name] if name in specs and specs[name].read else value
            for name, value in (parameters or {}).items()
        }
        super().__init__(_game_type(game), info, given)

    def __reduce__(self) -> tuple[Any, ...]:
        return load_game, (self.rules,)

    def new_initial_state(self) -> "SpielState":
        return SpielState(self)

    def max_chance_nodes_in_history(self) -> int:
        return _SEED_BYTES

    def make_py_observer(self, kind: Any = None, _parameters: Any = None) -> "_Observer":
        return _Observer(self.rules, bool(getattr(kind, "perfect_recall", False)))

    def imagine(self, observation: Mapping[str, Any], seat: int, seed: int) -> "SpielState":
        """A determinization of `observation`, which is that of `seat`, the seat to act."""
        rng = np.array([seed], np.uint64)
        seen = observation["observation"], observation["action_mask"]
        tables = ROSTERS[self.rules.game].determinizer(*seen, rng, False, seat).tables(1)
        tables.listen()
        tables.structs["max_steps"] = self.rules.options.max_steps
        state = self.new_initial_state()
        state.structs = tables.structs
        return state


class SpielState(pyspiel.State):  # type: ignore[misc]
    """OpenSpiel clones and serialises a state by its attributes, so they hold all of it."""

    def __init__(self, game: SpielGame) -> None:
        super().__init__(game)
        self.rules, self.seed = game.rules, b""
        self.structs: Any = None  # A one-row array with the table's struct, once dealt.
        self.log: tuple[int, ...] = ()  # Packed events.
        self.earned = np.zeros(game.num_players())

    def current_player(self) -> int:
        if self.structs is None:
            return int(pyspiel.PlayerId.CHANCE)
        over = self.is_terminal()
        return int(pyspiel.PlayerId.TERMINAL if over else self.structs["seat"].item())

    def is_terminal(self) -> bool:
        return self.structs is not None and self.structs["status"].item() != PLAYING

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return _ANY_BYTE[:]

    def _legal_actions(self, _player: int) -> list[int]:
        return bitset.members_of(self.structs["legal"].item())

    def _apply_action(self, action: int) -> None:
        game, before = self.rules.game, 0
        if self.structs is None:
            self.seed += bytes([action])
            if len(self.seed) < _SEED_BYTES:
                return
            tables = Tables(game, [self.rules.options], 1)
            tables.listen()
            tables.seed(int.from_bytes(self.seed), Purpose.DEALS)
            tables.start(tables.all)
            self.structs = tables.structs
        else:
            before, room = self.structs["reported"].item(), _room(self.rules)
            seat, result = game.step_one(self.structs, int(action), *room)
            if result == ILLEGAL:
                raise game.illegal_move(action, self.structs["legal"].item(), f"for player_{seat}")
            if result == PAID:
                self.earned += self.structs["rewards"][0, : len(self.earned)]
        span = np.arange(before, self.structs["reported"].item())
        self.log += tuple(self.structs["events"][0].take(span, mode="wrap").tolist())

    def _action_to_string(self, player: int, action: int) -> str:
        return f"seed byte {action}" if player < 0 else self.rules.game.action_names[action]

    def returns(self) -> list[float]:
        return (self.earned * self.is_terminal()).tolist()  # type: ignore[no-any-return]

    def seen_by(self, player: int) -> dict[str, Array]:
        view, mask = _room(self.rules)
        self.rules.game.kernels.observe_one(self.structs, player, view, mask)
        return {"observation": view, "action_mask": mask}

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "SpielState":
        """Redeal the cards hidden from `player`, who is to act, and blank them in the log."""
        state = self.get_game().imagine(self.seen_by(player), player, int(sampler() * 2**53))
        for name in ("round_steps", "episode_steps", "rounds"):
            state.structs[name] = self.structs[name]
        state.log = tuple(events.without_unseen_card(packed, player) for packed in self.log)
        state.earned = self.earned.copy()
        return state  # type: ignore[no-any-return]

    def __str__(self) -> str:
        game = self.rules.game
        return self.seed.hex() if self.structs is None else str(game.describe(self.structs[0]))


def _room(rules: Rules) -> tuple[Array, Array]:
    size, actions = _sizes(rules)
    return np.empty(size, np.float32), np.empty(actions, np.int8)


@cache
def _sizes(rules: Rules) -> tuple[int, int]:
    return rules.game.sizes(False, rules.options.shows_rules)


class _Observer:
    """With perfect recall, gives the information state: the player's hand and event history."""

    def __init__(self, rules: Rules, recalls: bool) -> None:
        self._game, self._recalls = rules.game, recalls
        self._cards = tuple(rules.game.card_names(rules.options))
        self.tensor = None if recalls else np.zeros(_sizes(rules)[0], np.float32)
        self.dict = {} if recalls else {"observation": self.tensor}

    def set_from(self, state: SpielState, player: int) -> None:
        if self.tensor is not None:
            self.tensor[:] = 0 if state.structs is None else state.seen_by(player)["observation"]

    def string_from(self, state: SpielState, player: int) -> str:
        if state.structs is None:
            return ""
        if not self._recalls:
            return text(self._game, state.seen_by(player))
        held = state.seen_by(player)["observation"][: len(self._cards)].astype(int)
        told = (_sentence(self._game, self._cards, packed, player) for packed in state.log)
        return "\n".join([*told, f"player_{player} holds {' '.join(np.repeat(self._cards, held))}"])


@cache
def _sentence(game: Game, cards: tuple[str, ...], packed: int, player: int) -> str:
    return game.events.sentence(events.unpack(packed, player, tuple(game.events), cards))


def load_game(env: Any) -> SpielGame:
    """The OpenSpiel game with the same game and options as `env`, which is any env or batch.

    >>> state = load_game(crazy_eights_v0.env(players=3)).new_initial_state()
    """
    rules = Rules.of(env)
    parameters, stored = _parameters(rules.game, vars(rules.options)), rules.options.as_dict()
    unchanged = [
        name
        for name, spec in rules.game.options.specs().items()
        if spec.optional and name not in stored
    ]
    return SpielGame(
        rules.game, {name: parameters[name] for name in parameters if name not in unchanged}
    )


class BotAgent:
    """Wraps an OpenSpiel `bot` for `game` as an agent. `seed` fixes the states that the bot gets.

    Each is a determinization of the observation, with the bot as player 0: no hidden card leaks.

    >>> game = load_game(crazy_eights_v0.env())
    >>> agent = BotAgent(game, pyspiel.make_uniform_random_bot(0, 1))
    """

    slow = True

    def __init__(self, game: SpielGame, bot: Any, seed: int | None = None) -> None:
        self._game, self._bot, self._generator = game, bot, np.random.default_rng(seed)

    def act(self, observation: Mapping[str, Any]) -> int:
        """The bot's move for an `observation`.

        >>> env = crazy_eights_v0.env()
        >>> env.reset()
        >>> env.step(agent.act(env.last()[0]))
        """
        state = self._game.imagine(observation, 0, int(self._generator.integers(2**63)))
        return int(self._bot.step(state))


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
    return BotAgent(game, bot, seed)


for _game in GAMES.values():
    # Register a class: OpenSpiel frees any other factory after Python has exited, and crashes.
    _members = {"__init__": partialmethod(SpielGame.__init__, _game)}
    pyspiel.register_game(_game_type(_game), type(_short_name(_game), (SpielGame,), _members))
