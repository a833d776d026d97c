"""Old Maid bots with habits ("tells"): one in what they raise, and one in what they take."""

from cardnight.envs.compiled import bitset
from cardnight.envs.compiled.arrays import Array, Floats
from cardnight.envs.compiled.compiling import compiled
from cardnight.envs.compiled.rng import pick, uniform
from cardnight.envs.old_maid.table import RAISE_NONE, RAISING
from cardnight.envs.old_maid.view import as_view

# Two bots that always followed their tells could pass the Old Maid round for ever.
TELL_RATE = 4 / 5


@compiled
def hopeful(observation: Floats, legal: int, rng: Array) -> int:
    """Raises the Old Maid, and grabs a raised card."""
    return _follow_tells(observation, legal, rng, False, True)


@compiled
def wary(observation: Floats, legal: int, rng: Array) -> int:
    """Raises the Old Maid, and shuns a raised card."""
    return _follow_tells(observation, legal, rng, False, False)


@compiled
def bluffer(observation: Floats, legal: int, rng: Array) -> int:
    """Raises a decoy, and grabs a raised card."""
    return _follow_tells(observation, legal, rng, True, True)


@compiled
def sly(observation: Floats, legal: int, rng: Array) -> int:
    """Raises a decoy, and shuns a raised card."""
    return _follow_tells(observation, legal, rng, True, False)


@compiled
def _follow_tells(observation: Floats, legal: int, rng: Array, decoys: bool, grabs: bool) -> int:
    view = as_view(observation)
    if view.phase[RAISING]:
        old_maid, none = bitset.marked(view.old_maid_at), bitset.only(RAISE_NONE)
        wanted = ~old_maid & ~none if decoys else old_maid or none
    else:
        raised = bitset.marked(view.raised_at)
        wanted = raised if grabs else ~raised
    follows = uniform(rng) < TELL_RATE
    return pick(rng, legal & wanted if follows and legal & wanted else legal)
