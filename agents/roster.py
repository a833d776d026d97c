"""The rule bots of each game."""

from typing import NamedTuple

from cardnight.agents import bots
from cardnight.agents.crazy_eights import baselines
from cardnight.agents.old_maid import tells
from cardnight.envs.crazy_eights import CRAZY_EIGHTS
from cardnight.envs.old_maid import OLD_MAID


class Roster(NamedTuple):
    bots: tuple[bots.Rule, ...]  # Each goes by the name of its function.


ROSTERS = {
    CRAZY_EIGHTS: Roster(bots=(bots.random, baselines.greedy, baselines.heuristic)),
    OLD_MAID: Roster(bots=(bots.random, tells.hopeful, tells.wary, tells.bluffer, tells.sly)),
}
