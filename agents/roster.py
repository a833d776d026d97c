"""Each game's agents: its rule bots, and how its networks see and play."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from cardnight.agents import bots
from cardnight.agents.agent import Guard
from cardnight.agents.crazy_eights import baselines
from cardnight.agents.crazy_eights import mistakes as eights_mistakes
from cardnight.agents.crazy_eights.determinization import Determinizer
from cardnight.agents.crazy_eights.expert import expert, expert_moves
from cardnight.agents.crazy_eights.foresight import FORESIGHT
from cardnight.agents.crazy_eights.peek import peek
from cardnight.agents.crazy_eights.search import Search
from cardnight.agents.crazy_eights.stalling import without_stalling
from cardnight.agents.old_maid import mistakes as maid_mistakes
from cardnight.agents.old_maid import tells
from cardnight.agents.old_maid.determinization import OldMaidDeterminizer
from cardnight.envs.compiled.arrays import Array, Floats
from cardnight.envs.compiled.compiling import compiled
from cardnight.envs.crazy_eights import CRAZY_EIGHTS
from cardnight.envs.layouts.features import Features
from cardnight.envs.old_maid import OLD_MAID


@compiled
def _all(_observation: Floats, legal: int, _rng: Array) -> int:
    return legal


class Roster(NamedTuple):
    bots: tuple[bots.Rule, ...]  # The weakest first. Each goes by the name of its function.
    sparring: tuple[str, ...]  # A run's default opponents, for training and for measuring progress.
    features: Features
    mistakes: Mapping[str, Callable[[Any, int, int], bool]]  # The kinds that a review tells apart.
    bluffs: bool  # Whether networks sample from their policy, instead of taking the best move.
    peek: Callable[..., Floats] | None = None  # The hidden cards, for a critic in training.
    search: type[Search] | None = None
    determinizer: Any = None  # Deals the cards that a seat cannot see.
    without_stalling: Guard = _all  # Narrows the moves of an agent that does not sample.
    foresight: Features | None = None  # `features` and more, which a menu does not have.
    champions: tuple[str, ...] = ("champion",)  # The names of its one shipped network.
    tosses: Mapping[bots.Rule, Guard] = {}  # For a bot, the moves among which it tosses a coin.


ROSTERS = {
    CRAZY_EIGHTS: Roster(
        bots=(bots.random, baselines.greedy, baselines.heuristic, expert),
        sparring=("heuristic",),
        features=CRAZY_EIGHTS.menu.features,
        mistakes=eights_mistakes.MISTAKES,
        bluffs=False,
        peek=peek,
        search=Search,
        determinizer=Determinizer,
        without_stalling=without_stalling,
        foresight=FORESIGHT,
        champions=("generalist", "champion"),
        tosses={
            bots.random: _all,
            baselines.greedy: baselines.greedy_moves,
            baselines.heuristic: baselines.heuristic_moves,
            expert: expert_moves,
        },
    ),
    OLD_MAID: Roster(
        bots=(bots.random, tells.hopeful, tells.wary, tells.bluffer, tells.sly),
        sparring=("hopeful", "wary", "bluffer", "sly"),
        features=OLD_MAID.menu.features,
        mistakes=maid_mistakes.MISTAKES,
        bluffs=True,
        determinizer=OldMaidDeterminizer,
    ),
}
bots.RULES |= {rule.__name__: rule for roster in ROSTERS.values() for rule in roster.bots}
bots.DRAWS |= dict.fromkeys([bots.random, baselines.greedy, baselines.heuristic], 1)
bots.DRAWS |= dict.fromkeys([tells.hopeful, tells.wary, tells.bluffer, tells.sly], 2)
