"""What can happen in Old Maid. A card that is dealt, raised or taken is secret."""

from cardnight.envs.engine.events import COMMON_KINDS, EventKinds

KINDS = EventKinds(COMMON_KINDS)
PAIR = KINDS.add("pair", "{seat} lays down {card}")
SAFE = KINDS.add("safe", "{seat} is safe")
OFFER = KINDS.add("offer", "{seat} offers to {other}")
RAISE = KINDS.add("raise", "{seat} raises {card} at position {number}")
NO_RAISE = KINDS.add("no_raise", "{seat} raises no card")
TAKE = KINDS.add("take", "{seat} takes {card} from {other} at position {number}")
LOSE = KINDS.add("lose", "{seat} is left with the Old Maid")
