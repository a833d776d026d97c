"""The `Agent` base class."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, Self

import numpy as np

from cardnight import migration
from cardnight.envs.compiled.arrays import Array, Floats, Ints, Masks
from cardnight.envs.compiled.policies import CompiledPolicy, address_of
from cardnight.envs.engine.game import Game
from cardnight.envs.engine.history import COLUMNS
from cardnight.envs.engine.observations import arrays_of, checked_views
from cardnight.envs.engine.seeds import Purpose, generators
from cardnight.envs.games import Rules
from cardnight.envs.layouts.menu import moves_at
from cardnight.errors import InputError
from cardnight.pickling import Pickled

KEYS = ("observation", "action_mask", "history")

# Takes an observation, its legal moves as a bit set and a generator. Gives some of those moves.
Guard = Callable[[Floats, int, Array], int]


class Agent(Pickled):
    """Picks moves from a seat's observation and mask, and from nothing else.

    Get one from `load_agent`. A subclass passes on `name`, `game` and `seed`, and defines `choose`.

    >>> batch = crazy_eights_v0.batch(8, seed=0)
    >>> agent = load_agent("heuristic", batch)
    >>> seen = {"observation": batch.observations[0], "action_mask": batch.masks[0]}
    """

    slow = False  # Takes a noticeable part of a second over each move.
    menu = False  # `choose` and `weigh` are given menus, and their actions are menu indices.
    history = 0  # If above 0, `choose` and `weigh` also get `histories` of this many events.
    needs_history = True  # If not, it takes a history of any length, or none.
    remembers = False  # Keeps state, so each seat of each game needs its own `new_game()`.
    trained_under: Rules | None = None  # The rules of its training, if they are known.
    _also_reads_menus = False
    _tries = 256

    def __init__(self, name: str, game: Game, seed: int | None) -> None:
        self.name = name
        self.game = game
        self.reseed(seed)

    def __repr__(self) -> str:
        return f"<Agent {self.name}>"

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(migration.agent_state(self, state))
        # A copy needs a generator of its own, and Ray hands arrays over read-only.
        self.rng: Array = self.rng.copy()

    def reseed(self, seed: int | None) -> None:
        """Restart the agent's random number generator from `seed`.

        >>> agent.reseed(1)
        """
        self.rng = generators(seed, Purpose.AGENTS, np.zeros(1))[0]

    def repeatable(self) -> Self:
        """This agent, or a copy of it, whose moves do not depend on the machine's speed.

        >>> agent = agent.repeatable()
        """
        return self

    @property
    def compiled_policy(self) -> CompiledPolicy | None:
        """`choose` in a form that a kernel can call, if it has one."""
        return None

    def new_game(self) -> "Agent":
        """The player object for one seat of one game. A stateless agent returns itself.

        >>> action = agent.new_game().act(seen)
        """
        return self

    def ask_players(self, players: Sequence["Agent"], *seen: Array) -> Ints:
        """One move from each of `players`. `seen` is `act_batch`'s arrays, with a row per player.

        >>> actions = agent.ask_players([agent.new_game()] * 8, batch.observations, batch.masks)
        """
        rows = zip(players, *(each[:, None] for each in seen), strict=True)
        return np.concatenate([player.act_batch(*row) for player, *row in rows])

    def act(self, observation: Mapping[str, Array]) -> int:
        """The action for an `observation`: a dict of "observation", "action_mask", maybe "history".

        >>> action = agent.act(seen)
        """
        return int(self._guarded_move(*self._checked_one(observation))[0])

    def act_batch(self, observations: Any, masks: Any, histories: Any = None) -> Ints:
        """An action for each row of `observations` and `masks`. Some agents also read `histories`.

        >>> batch.step(agent.act_batch(batch.observations, batch.masks))
        """
        if isinstance(observations, Mapping):  # As a vector env gives them.
            observations, histories = observations.get("observation"), observations.get("history")
        return self._guarded_move(*self._checked(observations, masks, histories))

    def _guard(self) -> Guard | None:
        """What narrows the masks, if `choose` might make a round endless."""
        return None

    def _guarded_move(self, observations: Floats, masks: Masks, *histories: Array) -> Ints:
        if (guard := self._guard()) and observations.shape[1] != self.game.menu.size:
            masks = self._narrowed(guard, observations, masks)
        return self._move(observations, masks, *histories)

    def _narrowed(self, guard: Guard, observations: Floats, masks: Masks) -> Masks:
        allowed = _policy_of(guard).choose(observations, masks, self.rng)
        return (allowed[:, None] >> np.arange(self.game.actions) & 1).astype(np.int8)

    def _move(self, observations: Floats, masks: Masks, *histories: Array) -> Ints:
        if not self._needs_a_menu(observations):
            return self.choose(observations, masks, *histories)
        places = self.choose(*self.game.menu.offer(observations, masks), *histories)
        return self._off_the_menu(np.asarray(places, np.int64), masks)

    def _off_the_menu(self, places: Ints, masks: Masks) -> Ints:
        self.game.require_in_space(places, menu=True)
        return moves_at(masks @ (1 << np.arange(self.game.actions)), places)

    def _require_a_player(self) -> None:
        if self.remembers:
            raise InputError(f"{self.name} remembers: ask its new_game(), one for each seat")

    def require_game(self, game: Game) -> None:
        """Raise an `InputError` unless the agent plays `game`.

        >>> agent.require_game(crazy_eights_v0.GAME)
        """
        if self.game is not game:
            raise InputError(f"{self.name} plays {self.game.title}, not {game.title}")

    def _needs_a_menu(self, observations: Floats) -> bool:
        return self.menu and observations.shape[1] != self.game.menu.size

    def preferences(self, observation: Mapping[str, Array]) -> Floats:
        """The agent's preference for each action given an `observation`, as probabilities.

        >>> favourite = agent.preferences(seen).argmax()
        """
        seen = self._checked_one(observation)
        shares: Floats = self._by_action(lambda *row: self.weigh(*row)[None], *seen)[0]
        return shares

    def _all_preferences(self, *seen: Array) -> Floats:
        """`preferences` for each row of `act_batch`'s arrays."""
        rows = zip(*seen, strict=True)
        return np.array([self.preferences(dict(zip(KEYS, row, strict=False))) for row in rows])

    def _by_action(
        self, weigh: Callable[..., Floats], views: Floats, masks: Masks, *histories: Array
    ) -> Floats:
        """`weigh` these rows, on the menu if the agent needs one."""
        if not self._needs_a_menu(views):
            return weigh(views, masks, *histories)
        menus, marks = self.game.menu.offer(views, masks)
        shares = np.zeros(masks.shape, np.float32)
        shares[masks != 0] = weigh(menus, marks, *histories)[marks != 0]
        return shares

    def choose(self, observations: Floats, masks: Masks) -> Ints:
        """An action for each row. `act_batch` calls this once it has validated the arrays."""
        raise NotImplementedError

    def weigh(self, observations: Floats, masks: Masks, *histories: Array) -> Floats:
        """`preferences` for one validated row. By default, how often `choose` picks each action."""
        picks = self.choose(*self._repeated(observations, masks, *histories))
        picks = picks % masks.sum() if self.menu else picks
        return (np.bincount(picks, minlength=masks.shape[1]) / self._tries).astype(np.float32)

    def _repeated(self, *seen: Array) -> list[Array]:
        return [each.repeat(self._tries, axis=0) for each in seen]

    def _checked_one(self, observation: Mapping[str, Array]) -> Any:
        arrays_of(observation)
        return self._checked(*([observation[key]] for key in KEYS if key in observation))

    def _checked(self, observations: Any, masks: Any, histories: Any = None) -> Any:
        seen = checked_views(self.game, observations, masks, self.menu or self._also_reads_menus)
        if not self.history:
            return seen
        shape = (len(seen[0]), 0, COLUMNS) if histories is None else np.shape(histories)
        if not self.needs_history:
            if shape[::2] != (len(seen[0]), COLUMNS):
                raise InputError(f"histories have the shape (n, events, {COLUMNS}), not {shape}")
            return *seen, np.array(histories if shape[1] else np.zeros(shape), np.int64)
        if shape[::2] != (len(seen[0]), COLUMNS) or shape[1] < self.history:
            raise InputError(f"{self.name} reads a history: give it one of history={self.history}")
        return *seen, np.asarray(histories, np.int32)[:, -self.history :]


@cache
def _policy_of(guard: Guard) -> CompiledPolicy:
    def narrow(observation: Floats, legal: int, rng: Array, _parameters: Floats) -> int:
        return guard(observation, legal, rng)

    return CompiledPolicy(address_of(narrow, guard.__name__))
