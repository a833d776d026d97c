"""What every agent offers, and the checks on what it is given."""

from collections.abc import Mapping
from functools import cache
from typing import Any, Self

import numpy as np

from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.arrays import Array, Floats, Ints, Masks
from cardnight.envs.compiled.compiling import compiled, kernel
from cardnight.envs.engine.game import Game
from cardnight.envs.engine.seeds import Purpose, generators
from cardnight.errors import InputError

_PLAIN: Any = ("C_CONTIGUOUS", "ALIGNED", "WRITEABLE", "ENSUREARRAY")


class Agent:
    """Picks moves from a seat's observation and mask, and from nothing else.

    `load_agent` makes one. A subclass passes on its `name`, `game` and `seed`, and writes `choose`.

    >>> batch = crazy_eights_v0.batch(8, seed=0)
    >>> agent = load_agent("heuristic", batch)
    >>> seen = {"observation": batch.observations[0], "action_mask": batch.masks[0]}
    """

    slow = False  # Takes a noticeable part of a second over each move.

    def __init__(self, name: str, game: Game, seed: int | None) -> None:
        self.name = name
        self.game = game
        self.reseed(seed)

    def __repr__(self) -> str:
        return f"<Agent {self.name}>"

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        # A copy needs a generator of its own, and Ray hands arrays over read-only.
        self.rng = vars(self).pop("luck" if "luck" in state else "rng").copy()

    # The generator's name in 0.1.0.
    luck = property(lambda self: self.rng, lambda self, rng: setattr(self, "rng", rng))

    def reseed(self, seed: int | None) -> None:
        """Start the agent's random choices afresh from `seed`.

        >>> agent.reseed(1)
        """
        self.rng = generators(seed, Purpose.AGENTS, np.zeros(1))[0]

    def repeatable(self) -> Self:
        """This agent, or a copy of it, whose moves do not depend on the machine's speed.

        >>> agent = agent.repeatable()
        """
        return self

    def act(self, observation: Mapping[str, Array]) -> int:
        """The move for an `observation`: a dict with "observation" and "action_mask".

        >>> action = agent.act(seen)
        """
        return int(self.choose(*self._checked_one(observation))[0])

    def act_batch(self, observations: Any, masks: Any) -> Ints:
        """One move for each row of `observations` and `masks`.

        >>> batch.step(agent.act_batch(batch.observations, batch.masks))
        """
        return self.choose(*self._checked(observations, masks))

    def preferences(self, observation: Mapping[str, Array]) -> Floats:
        """How much it likes each action, given an `observation`: shares that sum to one.

        >>> favourite = agent.preferences(seen).argmax()
        """
        return self.weigh(*self._checked_one(observation))

    def choose(self, observations: Floats, masks: Masks) -> Ints:
        """`act_batch` for arrays that have been checked."""
        raise NotImplementedError

    def weigh(self, observations: Floats, masks: Masks) -> Floats:
        """`preferences` for one checked row. By default, how often it picks each move."""
        tries = 256
        picks = self.choose(observations.repeat(tries, axis=0), masks.repeat(tries, axis=0))
        return (np.bincount(picks, minlength=self.game.actions) / tries).astype(np.float32)

    def _checked_one(self, observation: Mapping[str, Array]) -> tuple[Floats, Masks]:
        if not isinstance(observation, Mapping) or {"observation", "action_mask"} - {*observation}:
            raise InputError("an observation is a dict with 'observation' and 'action_mask'")
        return self._checked([observation["observation"]], [observation["action_mask"]])

    def _checked(self, observations: Any, masks: Any) -> tuple[Floats, Masks]:
        return checked_views(self.game, observations, masks)


def checked_views(game: Game, observations: Any, masks: Any) -> tuple[Floats, Masks]:
    """The arrays in the form that compiled code takes, which checks no bounds of its own."""
    try:
        views = np.require(observations, np.float32, _PLAIN)
        legal = np.require(np.asarray(masks, np.float32) != 0, np.int8, _PLAIN)
    except (TypeError, ValueError) as error:
        raise InputError(f"observations and masks must be arrays of numbers: {error}") from None
    rows = views.shape[:1]
    if views.shape != (*rows, game.view.size) or legal.shape != (*rows, game.actions):
        raise InputError(
            f"{game.title} needs observations of shape (n, {game.view.size}) and masks of "
            f"shape (n, {game.actions}), not {views.shape} and {legal.shape}"
        )
    row = _first_unusable(views, legal, *_bounds(game))
    if row >= 0 and not legal[row].any():
        raise InputError(f"mask {row} allows no move: ask an agent only on its own turn")
    if row >= 0:
        raise InputError(f"observation {row} has a value outside {game.title}'s observation space")
    return views, legal


@cache
def _bounds(game: Game) -> tuple[Array, Array]:
    space = game.view.space()
    return space.low, space.high


@compiled
def legal_set(mask: Masks) -> int:
    moves = bitset.EMPTY
    for action in range(len(mask)):
        moves |= int(mask[action] != 0) << action
    return moves


@kernel
def _first_unusable(views: Floats, masks: Masks, low: Floats, high: Floats) -> int:
    for row in range(len(views)):
        view, inside = views[row], True
        for index in range(len(view)):
            inside &= (low[index] <= view[index]) & (view[index] <= high[index])
        if not inside or legal_set(masks[row]) == bitset.EMPTY:
            return row
    return -1
