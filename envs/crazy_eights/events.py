"""What can happen in Crazy Eights. Only a card that is dealt or drawn is secret."""

from cardnight.envs.engine.events import COMMON_KINDS, EventKinds

KINDS = EventKinds(COMMON_KINDS)
STARTER = KINDS.add("starter", "{card} is turned up")
BURY = KINDS.add("bury", "{card} goes under the stock")
PLAY = KINDS.add("play", "{seat} plays {card}")
NAME = KINDS.add("name", "{seat} names {suit}")
DRAW = KINDS.add("draw", "{seat} draws {card}")
PASS = KINDS.add("pass", "{seat} passes")
SHUFFLE = KINDS.add("shuffle", "{number} discards become the stock")
REVERSE = KINDS.add("reverse", "{seat} turns the direction")
SKIP = KINDS.add("skip", "{seat} misses a turn")
OWE = KINDS.add("owe", "{seat} faces a penalty of {number}")
PENALTY = KINDS.add("penalty", "{seat} takes a penalty of {number}")
CALL = KINDS.add("call", "{seat} calls the last card")
FORGET = KINDS.add("forget", "{seat} forgets to call")
CATCH = KINDS.add("catch", "{seat} catches {other}")
MISS = KINDS.add("miss", "{seat} fails to catch {other}")
UNNOTICED = KINDS.add("unnoticed", "{seat} gets away with it")
WIN = KINDS.add("win", "{seat} wins the round and scores {number}")
