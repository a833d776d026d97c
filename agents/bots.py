"""Rule bots: a compiled function picks one move."""

from collections.abc import Callable
from functools import cache

from cardnight.agents.agent import Agent
from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.arrays import Array, Floats, Ints, Masks
from cardnight.envs.compiled.compiling import compiled
from cardnight.envs.compiled.policies import CompiledPolicy, address_of
from cardnight.envs.compiled.rng import pick
from cardnight.envs.engine.game import Game

# Takes an observation, two or more legal moves as a bit set, and the bot's generator.
Rule = Callable[[Floats, int, Array], int]
RULES: dict[str, Rule] = {}  # Every game's, by name. The roster adds them.
DRAWS: dict[Rule, int] = {}  # See `CompiledPolicy.draws`. The roster adds these too.


class Bot(Agent):
    def __init__(self, name: str, game: Game, seed: int | None) -> None:
        super().__init__(name, game, seed)
        self.rule = name

    @property
    def compiled_policy(self) -> CompiledPolicy:
        return _policy_of(RULES[self.rule])

    def choose(self, observations: Floats, masks: Masks) -> Ints:
        return self.compiled_policy.choose(observations, masks, self.rng)


@cache
def _policy_of(rule: Rule) -> CompiledPolicy:
    def decide(observation: Floats, legal: int, rng: Array, _parameters: Floats) -> int:
        return bitset.lowest(legal) if bitset.size(legal) == 1 else rule(observation, legal, rng)

    return CompiledPolicy(address_of(decide, rule.__name__), draws=DRAWS.get(rule))


@compiled
def random(_observation: Floats, legal: int, rng: Array) -> int:
    return pick(rng, legal)


@compiled
def keep_best(best: int, best_score: float, move: int, score: float) -> tuple[int, float]:
    """Update `best`, the bit set of the top-scoring moves so far, and its score with `move`."""
    if best == bitset.EMPTY or score > best_score:
        return bitset.only(move), score
    return best | bitset.only(move) if score == best_score else best, best_score
