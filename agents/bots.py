"""Rule bots: a compiled function picks one move, and one loop runs it over many rows."""

from collections.abc import Callable
from functools import cache

import numpy as np

from cardnight.agents.agent import Agent, legal_set
from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.arrays import Array, Floats, Ints, Masks
from cardnight.envs.compiled.compiling import compiled, kernel
from cardnight.envs.compiled.rng import pick
from cardnight.envs.engine.game import Game

# Takes an observation, two or more legal moves as a bit set, and the bot's generator.
Rule = Callable[[Floats, int, Array], int]


class Bot(Agent):
    def __init__(self, name: str, game: Game, seed: int | None, rule: Rule) -> None:
        super().__init__(name, game, seed)
        self._rule = rule

    def choose(self, observations: Floats, masks: Masks) -> Ints:
        actions = np.empty(len(masks), np.int64)
        _loop_over(self._rule)(observations, masks, self.rng, actions)
        return actions


@cache
def _loop_over(rule: Rule) -> Callable[..., None]:
    def choose(observations: Floats, masks: Masks, rng: Array, actions: Ints) -> None:
        for row in range(len(actions)):
            legal = legal_set(masks[row])
            forced = bitset.size(legal) == 1
            actions[row] = bitset.lowest(legal) if forced else rule(observations[row], legal, rng)

    return kernel(choose, rule.__name__)


@compiled
def random(_observation: Floats, legal: int, rng: Array) -> int:
    return pick(rng, legal)


@compiled
def keep_best(best: int, best_score: float, move: int, score: float) -> tuple[int, float]:
    """Add a move to the running set of those with the highest score."""
    if best == bitset.EMPTY or score > best_score:
        return bitset.only(move), score
    return best | bitset.only(move) if score == best_score else best, best_score
